package builtin

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/scheduler"
)

// rejectionTime passes before a kubelet rejects a pod. The pod's owner replaces it at once, again and again, so this
// time sets the pace of that loop.
const rejectionTime = time.Second

// rejectMisfit fails a pod that has bypassed the scheduler, and does not fit on its node. It reports whether the pod
// is such a pod. It follows rejectPod.
func rejectMisfit(c *loop.Context, pod *corev1.Pod) (misfit bool, result loop.Result, err error) {
	_, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	isChecked := pod.Status.StartTime != nil || podstate.Condition(pod, corev1.PodScheduled) != nil
	if isMirror || isChecked || !podstate.Active(pod) {
		return false, done, nil
	}
	reason, message := scheduler.Admit(c, c.Stored(pod), object.Get[corev1.Node](c, "", pod.Spec.NodeName))
	if reason == "" {
		return false, done, nil
	}
	if wait := pod.CreationTimestamp.Add(rejectionTime).Sub(c.Now()); wait > 0 {
		return true, loop.Result{RequeueAfter: wait}, nil
	}
	c.Warn(pod, reason, "%s", message)
	next := pod.DeepCopy()
	next.Status.Phase = corev1.PodFailed
	next.Status.Reason = reason
	next.Status.Message = "Pod was rejected: " + message
	return true, done, c.UpdateStatus(pod, next)
}
