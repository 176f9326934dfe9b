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

// filterNode returns why a pod does not fit on a node, or "" if it fits. The messages and their order are those of
// upstream's filter plugins. The argument placed holds the pods that are already on the node.
func filterNode(
	cluster object.Reader,
	pod *corev1.Pod,
	claims []*corev1.PersistentVolumeClaim,
	node *corev1.Node,
	placed []*corev1.Pod,
) string {
	if node.Spec.Unschedulable && !toleratesAll(pod, cordonTaint) {
		return "node(s) were unschedulable"
	}
	if !toleratesAll(pod, node.Spec.Taints...) {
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
		pv := object.Get[corev1.PersistentVolume](cluster, "", claim.Spec.VolumeName)
		if pv != nil && volume.CheckNodeAffinity(pv, node.Labels) != nil {
			return "node(s) didn't match PersistentVolume's node affinity"
		}
		selected := claim.Annotations[volume.AnnSelectedNode]
		if claim.Spec.VolumeName == "" && selected != "" && selected != node.Name {
			return "node(s) didn't find available persistent volumes to bind"
		}
	}
	for _, term := range antiAffinity(pod).RequiredDuringSchedulingIgnoredDuringExecution {
		if slices.ContainsFunc(placed, func(other *corev1.Pod) bool { return avoids(term, pod, other) }) {
			return "node(s) didn't match pod anti-affinity rules"
		}
	}
	return ""
}

// toleratesAll reports whether a pod may be scheduled on a node that has the given taints.
func toleratesAll(pod *corev1.Pod, taints ...corev1.Taint) bool {
	for _, taint := range taints {
		if taint.Effect == corev1.TaintEffectPreferNoSchedule {
			continue
		}
		if !scheduling.TolerationsTolerateTaint(klog.Background(), pod.Spec.Tolerations, &taint, false) {
			return false
		}
	}
	return true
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

// spreadPenalty counts the placed pods that a pod should preferably not share a node with. Those are the pods that have
// the same owner, and the pods that its preferred anti-affinity selects.
func spreadPenalty(pod *corev1.Pod, placed []*corev1.Pod) int32 {
	owner := metav1.GetControllerOf(pod)
	isOwner := func(ref metav1.OwnerReference) bool { return owner != nil && ref.UID == owner.UID }
	preferred := antiAffinity(pod).PreferredDuringSchedulingIgnoredDuringExecution
	return countFunc(placed, func(other *corev1.Pod) bool {
		if other.DeletionTimestamp == nil && slices.ContainsFunc(other.OwnerReferences, isOwner) {
			return true
		}
		return slices.ContainsFunc(preferred, func(term corev1.WeightedPodAffinityTerm) bool {
			return avoids(term.PodAffinityTerm, pod, other)
		})
	})
}

func antiAffinity(pod *corev1.Pod) corev1.PodAntiAffinity {
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.PodAntiAffinity == nil {
		return corev1.PodAntiAffinity{}
	}
	return *pod.Spec.Affinity.PodAntiAffinity
}

// avoids reports whether an anti-affinity term of pod selects other.
// The only topology key that it supports is the host name, because the nodes here have no zones or regions.
func avoids(term corev1.PodAffinityTerm, pod, other *corev1.Pod) bool {
	return term.TopologyKey == corev1.LabelHostname &&
		other.Namespace == pod.Namespace &&
		object.Selects(term.LabelSelector, other.Labels)
}
