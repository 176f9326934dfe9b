package scheduler

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"oplab/internal/cluster/object"
)

// Admit is the check that a kubelet makes before it starts a pod. It matters for a pod that names its own node, and so
// has bypassed the scheduler. It returns a reason and a message if the pod does not fit. It follows AdmissionCheck.
func Admit(cluster object.Reader, stored *object.Object, on *corev1.Node) (reason, message string) {
	pod, capacity := PodOf(stored), resourcesOf(on.Status.Allocatable)
	used, portTaken := resources{}, false
	for _, o := range cluster.List(object.ResourceOf[corev1.Pod](), "") {
		other := PodOf(o)
		if other.Node != on.Name || other.IsNew() || other.finished || o.UID == stored.UID {
			continue
		}
		used[corev1.ResourcePods]++
		for name, amount := range other.requests {
			used[name] += amount
		}
		portTaken = portTaken || pod.sharesPort(other)
	}

	requested := resources{corev1.ResourcePods: 1}
	maps.Copy(requested, pod.requests)
	first := []corev1.ResourceName{corev1.ResourcePods, corev1.ResourceCPU, corev1.ResourceMemory}
	for _, name := range append(first, slices.Sorted(maps.Keys(requested))...) {
		if amount := requested[name]; amount > 0 && amount > capacity[name]-used[name] {
			const format = "Node didn't have enough resource: %s, requested: %d, used: %d, capacity: %d"
			return "OutOf" + string(name), fmt.Sprintf(format, name, amount, used[name], capacity[name])
		}
	}
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(object.As[corev1.Pod](stored)).Match(on); !matches {
		return "NodeAffinity", "Predicate NodeAffinity failed: " + reasonNodeAffinity
	}
	if portTaken {
		return "NodePorts", "Predicate NodePorts failed: " + reasonPorts
	}
	return "", ""
}
