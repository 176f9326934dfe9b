package builtin

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/klog/v2"

	"oplab/internal/cluster/object"
)

var cordonTaint = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

// misfit returns why a node cannot take a pod, in the words and order of the scheduler's filters, or "".
func misfit(cluster object.Reader, pod *corev1.Pod, claims []*corev1.PersistentVolumeClaim, node *corev1.Node, placed []*corev1.Pod) string {
	if node.Spec.Unschedulable && repels(pod)(cordonTaint) {
		return "node(s) were unschedulable"
	}
	if slices.ContainsFunc(node.Spec.Taints, repels(pod)) {
		return "node(s) had untolerated taint(s)"
	}
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); !matches {
		return "node(s) didn't match Pod's node affinity/selector"
	}
	if int64(len(placed)) >= node.Status.Allocatable.Pods().Value() {
		return "Too many pods"
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if !hasRoom(name, pod, node, placed) {
			return "Insufficient " + string(name)
		}
	}
	for _, claim := range claims {
		if pv := object.Get[corev1.PersistentVolume](cluster, "", claim.Spec.VolumeName); pv != nil && volume.CheckNodeAffinity(pv, node.Labels) != nil {
			return "node(s) didn't match PersistentVolume's node affinity"
		}
		if selected := claim.Annotations[volume.AnnSelectedNode]; claim.Spec.VolumeName == "" && selected != "" && selected != node.Name {
			return "node(s) didn't find available persistent volumes to bind"
		}
	}
	if avoid := antiAffinity(pod); slices.ContainsFunc(avoid.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
		return slices.ContainsFunc(placed, func(other *corev1.Pod) bool { return avoids(term, pod, other) })
	}) {
		return "node(s) didn't match pod anti-affinity rules"
	}
	return ""
}

// repels returns a test for the taints that keep a pod off a node.
func repels(pod *corev1.Pod) func(corev1.Taint) bool {
	return func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule &&
			!scheduling.TolerationsTolerateTaint(klog.Background(), pod.Spec.Tolerations, &taint, false)
	}
}

func hasRoom(name corev1.ResourceName, pod *corev1.Pod, node *corev1.Node, placed []*corev1.Pod) bool {
	needed := resource.PodRequests(pod, resource.PodResourcesOptions{})[name]
	if needed.IsZero() {
		return true
	}
	for _, other := range placed {
		needed.Add(resource.PodRequests(other, resource.PodResourcesOptions{})[name])
	}
	return needed.Cmp(node.Status.Allocatable[name]) <= 0
}

// crowding counts the pods on a node that pod would rather not be with: its siblings,
// and those that its preferred anti-affinity names.
func crowding(pod *corev1.Pod, placed []*corev1.Pod) int {
	owner, preferred := metav1.GetControllerOf(pod), antiAffinity(pod).PreferredDuringSchedulingIgnoredDuringExecution
	return len(keep(placed, func(other *corev1.Pod) bool {
		sibling := owner != nil && other.DeletionTimestamp == nil &&
			slices.ContainsFunc(other.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == owner.UID })
		return sibling || slices.ContainsFunc(preferred, func(w corev1.WeightedPodAffinityTerm) bool { return avoids(w.PodAffinityTerm, pod, other) })
	}))
}

func antiAffinity(pod *corev1.Pod) corev1.PodAntiAffinity {
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.PodAntiAffinity == nil {
		return corev1.PodAntiAffinity{}
	}
	return *pod.Spec.Affinity.PodAntiAffinity
}

// avoids knows one topology, since each node here is its own: the host name.
func avoids(term corev1.PodAffinityTerm, pod, other *corev1.Pod) bool {
	return term.TopologyKey == corev1.LabelHostname && other.Namespace == pod.Namespace && object.Selects(term.LabelSelector, other.Labels)
}
