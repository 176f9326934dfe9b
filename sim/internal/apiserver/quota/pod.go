package quota

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/kubectl/pkg/util/qos"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
)

const (
	requestsPrefix = corev1.DefaultResourceRequestsPrefix
	limitsPrefix   = "limits."
)

var computeResources = []corev1.ResourceName{
	corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage,
}

// podMeter follows podEvaluator.
type podMeter struct{}

func (podMeter) decode(stored *object.Object) runtime.Object { return object.As[corev1.Pod](stored) }

func (podMeter) tracks(name corev1.ResourceName) bool {
	if limited, isLimit := strings.CutPrefix(string(name), limitsPrefix); isLimit {
		return slices.Contains(computeResources, corev1.ResourceName(limited))
	}
	requested, isRequest := strings.CutPrefix(string(name), requestsPrefix)
	return name == corev1.ResourcePods || isNative(corev1.ResourceName(requested)) || isRequest && isExtended(requested)
}

// isNative reports whether a quota can limit the requests for a resource under the resource's own name.
func isNative(name corev1.ResourceName) bool {
	return slices.Contains(computeResources, name) || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func isExtended(name string) bool {
	return strings.HasPrefix(name, resourcev1.ResourceDeviceClassPrefix) ||
		strings.Contains(name, "/") && !strings.Contains(name, corev1.ResourceDefaultNamespacePrefix)
}

func (podMeter) usage(obj runtime.Object, now time.Time) corev1.ResourceList {
	pod := obj.(*corev1.Pod)
	if end, ends := ChargedUntil(pod); podstate.Finished(pod) || ends && !now.Before(end) {
		return nil
	}
	options := resourcehelper.PodResourcesOptions{UseStatusResources: true}
	usage := computeUsage(resourcehelper.PodRequests(pod, options), resourcehelper.PodLimits(pod, options))
	usage[corev1.ResourcePods] = number(1)
	return usage
}

// ChargedUntil returns when a pod that is stuck in deletion stops using its quota. It reports false for a pod that is
// not being deleted. It follows QuotaV1Pod.
func ChargedUntil(pod *corev1.Pod) (time.Time, bool) {
	if pod.DeletionTimestamp == nil || pod.DeletionGracePeriodSeconds == nil {
		return time.Time{}, false
	}
	return pod.DeletionTimestamp.Add(time.Duration(*pod.DeletionGracePeriodSeconds) * time.Second), true
}

// computeUsage lists requests and limits under the names that a quota has for them.
func computeUsage(requests, limits corev1.ResourceList) corev1.ResourceList {
	usage := corev1.ResourceList{}
	for name, amount := range requests {
		if isNative(name) {
			usage[name] = amount
		}
		if isNative(name) || isExtended(string(name)) {
			usage[requestsPrefix+name] = amount
		}
	}
	for _, name := range computeResources {
		if amount, limited := limits[name]; limited {
			usage[limitsPrefix+name] = amount
		}
	}
	return usage
}

// mandatory lists, in alphabetical order, what every container must specify if a quota limits it.
var mandatory = []corev1.ResourceName{
	corev1.ResourceCPU, corev1.ResourceLimitsCPU, corev1.ResourceLimitsMemory,
	corev1.ResourceMemory, corev1.ResourceRequestsCPU, corev1.ResourceRequestsMemory,
}

// requireResources follows podEvaluator.Constraints.
func requireResources(pod *corev1.Pod, limited []corev1.ResourceName) error {
	if resourcehelper.IsPodLevelResourcesSet(pod) {
		return nil
	}
	var missing []string
	for _, name := range mandatory {
		if !slices.Contains(limited, name) {
			continue
		}
		var containers []string
		for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			if _, specified := computeUsage(c.Resources.Requests, c.Resources.Limits)[name]; !specified {
				containers = append(containers, c.Name)
			}
		}
		if len(containers) > 0 {
			slices.Sort(containers)
			missing = append(missing, fmt.Sprintf("%s for: %s", name, strings.Join(containers, ",")))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("must specify %s", strings.Join(missing, "; "))
}

func (podMeter) inScope(obj runtime.Object, s scope) bool {
	pod := obj.(*corev1.Pod)
	switch s.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return hasDeadline(pod)
	case corev1.ResourceQuotaScopeNotTerminating:
		return !hasDeadline(pod)
	case corev1.ResourceQuotaScopeBestEffort:
		return qos.GetPodQOS(pod) == corev1.PodQOSBestEffort
	case corev1.ResourceQuotaScopeNotBestEffort:
		return qos.GetPodQOS(pod) != corev1.PodQOSBestEffort
	case corev1.ResourceQuotaScopePriorityClass:
		return selects(s, pod.Spec.PriorityClassName)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return slices.ContainsFunc(affinityTerms(pod.Spec.Affinity), func(term corev1.PodAffinityTerm) bool {
			return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
		})
	}
	return false
}

// hasDeadline is what the scope Terminating means. It has nothing to do with deletion.
func hasDeadline(pod *corev1.Pod) bool { return pod.Spec.ActiveDeadlineSeconds != nil }

func affinityTerms(affinity *corev1.Affinity) (terms []corev1.PodAffinityTerm) {
	if affinity == nil {
		return nil
	}
	for _, rules := range []*corev1.PodAffinity{affinity.PodAffinity, (*corev1.PodAffinity)(affinity.PodAntiAffinity)} {
		if rules == nil {
			continue
		}
		terms = append(terms, rules.RequiredDuringSchedulingIgnoredDuringExecution...)
		for _, weighted := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
			terms = append(terms, weighted.PodAffinityTerm)
		}
	}
	return terms
}

// grows is true for a resize, and for an update that moves the pod into another scope.
func (podMeter) grows(update admission.Attributes) bool {
	if update.GetSubresource() != "" {
		return update.GetSubresource() == "resize"
	}
	return hasDeadline(update.GetObject().(*corev1.Pod)) != hasDeadline(update.GetOldObject().(*corev1.Pod))
}
