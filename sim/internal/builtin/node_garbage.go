package builtin

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

// Upstream looks for pods without a Node at an interval, and then waits in case the Node comes back.
// So such a pod is removed after 40 to 60 seconds.
const (
	podSweepInterval = 20 * time.Second
	nodeQuarantine   = 40 * time.Second
)

// podGarbageCollector removes the pods that no kubelet will ever remove. Its keys name nodes, which may not exist.
func podGarbageCollector() *loop.Controller {
	lostNodeOf := func(cluster object.Reader, pod *object.Object) []loop.Key {
		if pod.Node == "" {
			return nil
		}
		if node := object.Get[corev1.Node](cluster, "", pod.Node); node != nil && !isOutOfService(node) {
			return nil
		}
		return []loop.Key{{Name: pod.Node}}
	}
	return &loop.Controller{
		Name:      "pod-garbage-collector",
		Reconcile: collectPods,
		For:       object.ResourceOf[corev1.Node](),
		Watches:   []loop.Watch{loop.Watching[corev1.Pod](lostNodeOf)},
	}
}

// isOutOfService reports whether an administrator has confirmed, with a taint, that a node has shut down.
func isOutOfService(node *corev1.Node) bool {
	ready := nodeCondition(node, corev1.NodeReady)
	confirms := func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeOutOfService }
	return (ready == nil || ready.Status != corev1.ConditionTrue) && slices.ContainsFunc(node.Spec.Taints, confirms)
}

// collectPods follows gcOrphaned and gcTerminating.
func collectPods(c *loop.Context, key loop.Key) (loop.Result, error) {
	node := object.Get[corev1.Node](c, "", key.Name)
	if node != nil && !isOutOfService(node) {
		return done, nil
	}
	pods := podsOn(c, key.Name)
	if node != nil {
		pods = filter(pods, func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	} else if len(pods) > 0 {
		nextSweep := missingSince(c, key.Name, pods).Truncate(podSweepInterval).Add(podSweepInterval)
		if wait := nextSweep.Add(nodeQuarantine).Sub(c.Now()); wait > 0 {
			return loop.Result{RequeueAfter: wait}, nil
		}
	}
	for _, pod := range pods {
		if err := failAndRemove(c, pod, node == nil); err != nil {
			return done, err
		}
	}
	return done, nil
}

// missingSince returns when some pods were first without their Node. The only record of a Node's deletion is the node
// controller's Event.
func missingSince(cluster object.Reader, node string, pods []*corev1.Pod) time.Time {
	oldest := slices.MinFunc(pods, func(a, b *corev1.Pod) int { return boundSince(a).Compare(boundSince(b)) })
	since := boundSince(oldest)
	mayBeAboutNode := func(o *object.Object) bool { return strings.HasPrefix(o.Name, node+".") }
	for _, event := range object.Where[corev1.Event](cluster, metav1.NamespaceDefault, mayBeAboutNode) {
		if event.Reason == reasonRemovingNode && event.InvolvedObject.Name == node {
			since = latest(since, event.LastTimestamp.Time)
		}
	}
	return since
}

// failAndRemove follows markFailedAndDeletePodWithCondition.
func failAndRemove(c *loop.Context, pod *corev1.Pod, nodeIsGone bool) error {
	if !podstate.Finished(pod) {
		failed := pod.DeepCopy()
		failed.Status.Phase = corev1.PodFailed
		if nodeIsGone {
			setDisrupted(failed, "DeletionByPodGC", "PodGC: node no longer exists", c.Timestamp())
		}
		if err := c.Patch(pod, failed, "status"); err != nil {
			return err
		}
	}
	return c.DeleteWith(pod, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
}
