package scheduler

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// maxAmount is the largest amount of a resource, so that no sum over a cluster's pods overflows.
const maxAmount = 1 << 52

// resources holds CPU in thousandths of a core, and every other resource in its own unit.
type resources map[corev1.ResourceName]int64

func amountOf(name corev1.ResourceName, quantity resource.Quantity) int64 {
	var scale resource.Scale
	if name == corev1.ResourceCPU {
		scale = resource.Milli
	}
	if quantity.Cmp(*resource.NewScaledQuantity(maxAmount, scale)) > 0 {
		return maxAmount
	}
	return quantity.ScaledValue(scale)
}

// resourcesOf leaves out the resources whose amount is zero.
func resourcesOf(list corev1.ResourceList) (amounts resources) {
	for name, quantity := range list {
		if quantity.Sign() <= 0 {
			continue
		}
		if amounts == nil {
			amounts = resources{}
		}
		amounts[name] = amountOf(name, quantity)
	}
	return amounts
}

func requestsOf(pod *corev1.Pod) resources {
	return resourcesOf(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
}

// usage is an amount of the two resources that the scores look at.
type usage struct{ cpu, memory int64 }

func (u usage) plus(other usage) usage { return usage{u.cpu + other.cpu, u.memory + other.memory} }

func (r resources) usage() usage { return usage{r[corev1.ResourceCPU], r[corev1.ResourceMemory]} }

// scoredUsage counts a default amount for each container that has no request, so that such pods spread out too.
func scoredUsage(pod *corev1.Pod) usage {
	defaults := corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(100, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(200<<20, resource.BinarySI),
	}
	options := resourcehelper.PodResourcesOptions{NonMissingContainerRequests: defaults}
	return resourcesOf(resourcehelper.PodRequests(pod, options)).usage()
}
