package quota

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	upstream "k8s.io/apiserver/pkg/quota/v1"

	"oplab/internal/cluster/object"
)

// deviceMeter counts the devices of each class that a ResourceClaim asks for. It follows claimEvaluator.
type deviceMeter struct{}

func (deviceMeter) decode(stored *object.Object) runtime.Object {
	return object.As[resourcev1.ResourceClaim](stored)
}

func (deviceMeter) tracks(name corev1.ResourceName) bool {
	return strings.HasSuffix(string(name), corev1.ResourceClaimsPerClass)
}

// usage charges for the worst case, because nobody knows yet which of a request's alternatives will be allocated.
func (deviceMeter) usage(obj runtime.Object, _ time.Time) corev1.ResourceList {
	usage := corev1.ResourceList{}
	for _, request := range obj.(*resourcev1.ResourceClaim).Spec.Devices.Requests {
		var most corev1.ResourceList
		if exact := request.Exactly; exact != nil {
			most = devices(exact.DeviceClassName, exact.AllocationMode, exact.Count)
		}
		for _, choice := range request.FirstAvailable {
			most = upstream.Max(most, devices(choice.DeviceClassName, choice.AllocationMode, choice.Count))
		}
		usage = upstream.Add(usage, most)
	}
	return usage
}

func devices(class string, mode resourcev1.DeviceAllocationMode, count int64) corev1.ResourceList {
	if mode == resourcev1.DeviceAllocationModeAll {
		count = resourcev1.AllocationResultsMaxSize
	}
	name := corev1.ResourceName(class + corev1.ResourceClaimsPerClass)
	return corev1.ResourceList{name: *resource.NewQuantity(count, resource.DecimalSI)}
}

func (deviceMeter) inScope(runtime.Object, scope) bool { return false }

// grows is always false, because a claim's spec cannot change.
func (deviceMeter) grows(admission.Attributes) bool { return false }
