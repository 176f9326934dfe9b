package builtin

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

func taintEvictionController() *loop.Controller {
	taintedNodeOf := func(cluster object.Reader, pod *object.Object) []loop.Key {
		if len(evictingTaints(object.Get[corev1.Node](cluster, "", pod.Node))) == 0 {
			return nil
		}
		return []loop.Key{{Name: pod.Node}}
	}
	return &loop.Controller{
		Name:      "taint-eviction",
		Component: "taint-eviction-controller",
		Reconcile: evictFromTaintedNode,
		For:       object.ResourceOf[corev1.Node](),
		Watches:   []loop.Watch{loop.Watching[corev1.Pod](taintedNodeOf)},
	}
}

// evictingTaints returns a node's taints that have the effect NoExecute. The node may be nil.
func evictingTaints(node *corev1.Node) []corev1.Taint {
	if node == nil {
		return nil
	}
	return filter(node.Spec.Taints, func(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectNoExecute })
}

// evictFromTaintedNode deletes the pods that do not tolerate a node's NoExecute taints, or have tolerated them for
// long enough. A PodDisruptionBudget does not protect those pods. It follows processPodOnNode.
func evictFromTaintedNode(c *loop.Context, key loop.Key) (result loop.Result, err error) {
	node := object.Get[corev1.Node](c, "", key.Name)
	taints := evictingTaints(node)
	if len(taints) == 0 {
		return done, nil
	}
	tainted := taintedSince(node, taints)
	for _, pod := range podsOn(c, node.Name) {
		patience, limited := tolerationTime(pod, taints)
		if !limited || pod.DeletionTimestamp != nil {
			continue
		}
		wait := latest(tainted, boundSince(pod)).Add(patience).Sub(c.Now())
		if patience > 0 && wait > 0 {
			result.RequeueAfter = sooner(result.RequeueAfter, wait)
			continue
		}
		c.Event(pod, "TaintManagerEviction", "Marking for deletion Pod %s/%s", pod.Namespace, pod.Name)
		const message = "Taint manager: deleting due to NoExecute taint"
		if err := markDisrupted(c, pod, "DeletionByTaintManager", message); err != nil {
			return done, err
		}
		if err := c.Delete(pod); err != nil {
			return done, err
		}
	}
	return result, nil
}

// taintedSince returns when a node got the first of some taints. The node controller records that time in its taints,
// but kubectl does not.
func taintedSince(node *corev1.Node, taints []corev1.Taint) time.Time {
	since := lastWritten(node, "taints")
	for _, taint := range taints {
		if taint.TimeAdded != nil && taint.TimeAdded.Time.Before(since) {
			since = taint.TimeAdded.Time
		}
	}
	return since
}

// boundSince returns when a pod came to its node.
func boundSince(pod *corev1.Pod) time.Time {
	if scheduled := podstate.Condition(pod, corev1.PodScheduled); scheduled != nil {
		return scheduled.LastTransitionTime.Time
	}
	return pod.CreationTimestamp.Time
}

// tolerationTime returns for how long a pod may stay on a node that has some taints. It reports false if there is no
// limit. It follows getMinTolerationTime.
func tolerationTime(pod *corev1.Pod, taints []corev1.Taint) (shortest time.Duration, limited bool) {
	for _, taint := range taints {
		i := slices.IndexFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
			return t.ToleratesTaint(klog.Background(), &taint, false)
		})
		if i < 0 {
			return 0, true
		}
		if limit := pod.Spec.Tolerations[i].TolerationSeconds; limit != nil {
			if patience := seconds(max(0, *limit)); !limited || patience < shortest {
				shortest, limited = patience, true
			}
		}
	}
	return shortest, limited
}
