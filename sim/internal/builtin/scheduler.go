package builtin

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/component-helpers/storage/volume"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/scheduler"
)

func schedulerController() *loop.Controller {
	return &loop.Controller{
		Name:      "scheduler",
		Reconcile: schedule,
		For:       object.ResourceOf[corev1.Pod](),
		Component: corev1.DefaultSchedulerName,
		Agent:     "kube-scheduler",
		User:      &user.DefaultInfo{Name: user.KubeScheduler, Groups: []string{user.AllAuthenticated}},
		Watches: []loop.Watch{
			loop.Watching[corev1.Node](waitingPods),
			loop.Watching[corev1.Namespace](waitingPods),
			loop.Watching[corev1.PersistentVolumeClaim](podsWaitingForVolumes),
			loop.Watching[corev1.PersistentVolume](podsWaitingForVolumes),
			loop.Watching[storagev1.StorageClass](podsWaitingForVolumes),
			loop.Watching[corev1.Pod](podsHelpedBy),
		},
	}
}

// waitingKeys returns the keys of the pods that have no node and that keep accepts, in the order of their priority.
func waitingKeys(cluster object.Reader, keep func(*scheduler.Pod) bool) (keys []loop.Key) {
	for _, pod := range scheduler.Waiting(cluster) {
		if keep(pod) {
			keys = append(keys, loop.KeyOf(pod.Object))
		}
	}
	return keys
}

func waitingPods(cluster object.Reader, _ *object.Object) []loop.Key {
	return waitingKeys(cluster, func(*scheduler.Pod) bool { return true })
}

func podsWaitingForVolumes(cluster object.Reader, changed *object.Object) []loop.Key {
	return waitingKeys(cluster, func(pod *scheduler.Pod) bool {
		return changed.Namespace == "" && pod.HasClaims() || pod.Uses(changed.Namespace, changed.Name)
	})
}

// podsHelpedBy returns the waiting pods that might fit after a change to another pod.
func podsHelpedBy(cluster object.Reader, changed *object.Object) []loop.Key {
	current := cluster.Get(changed.Resource, changed.Namespace, changed.Name)
	isOld := changed != current
	if isOld && scheduler.GaveWay(changed, current) {
		return waitingPods(cluster, changed)
	}
	if !isOld && changed.Node != "" && (changed.Deleting || scheduler.PodOf(changed).IsNew()) {
		return waitingKeys(cluster, (*scheduler.Pod).NeedsOthers)
	}
	return nil
}

// schedule binds a pod to a node. A pod is scheduled only once, and never moves. It follows scheduleOne.
func schedule(c *loop.Context, key loop.Key) (loop.Result, error) {
	stored := c.Get(object.ResourceOf[corev1.Pod](), key.Namespace, key.Name)
	if stored == nil || stored.Node != "" {
		return done, nil
	}
	pod := object.As[corev1.Pod](stored)
	if !podstate.Active(pod) || pod.Spec.SchedulerName != corev1.DefaultSchedulerName {
		return done, nil
	}
	if len(pod.Spec.SchedulingGates) > 0 {
		return done, nil
	}

	result := scheduler.Schedule(c, stored, c.Chance())
	if result.Node == "" {
		if err := leavePending(c, pod, result); err != nil {
			return done, err
		}
		return done, preempt(c, pod, result)
	}
	if len(result.Unbound) > 0 {
		return done, requestVolumes(c, pod, result) // Binding the claims triggers another pass.
	}
	binding := &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name},
		Target:     corev1.ObjectReference{Kind: "Node", Name: result.Node},
	}
	if err := c.Post(pod, "binding", binding); err != nil {
		return done, err
	}
	c.Event(pod, "Scheduled", "Successfully assigned %s/%s to %s", pod.Namespace, pod.Name, result.Node)
	return done, nil
}

// leavePending reports that no node can take a pod, unless the pod's status already says the same.
func leavePending(c *loop.Context, pod *corev1.Pod, result scheduler.Result) error {
	if current := podstate.Condition(pod, corev1.PodScheduled); current == nil || current.Message != result.Message {
		c.Warn(pod, "FailedScheduling", "%s", result.Message)
		if result.Nominated == "" {
			c.RecordProblem(pod, "no node", "stays Pending: no node can take it")
		}
	}
	next := pod.DeepCopy()
	next.Status.NominatedNodeName = result.Nominated
	podstate.SetCondition(next, corev1.PodCondition{
		Type:    corev1.PodScheduled,
		Status:  corev1.ConditionFalse,
		Reason:  corev1.PodReasonUnschedulable,
		Message: result.Message,
	}, c.Timestamp())
	return c.UpdateStatus(pod, next)
}

// preempt deletes the pods that must make room for another pod. It follows PreemptPod.
func preempt(c *loop.Context, pod *corev1.Pod, result scheduler.Result) error {
	for _, chosen := range result.Victims {
		victim := object.As[corev1.Pod](chosen.Object)
		if victim.DeletionTimestamp != nil {
			continue
		}
		message := pod.Spec.SchedulerName + ": preempting to accommodate a higher priority pod"
		if err := markDisrupted(c, victim, corev1.PodReasonPreemptionByScheduler, message); err != nil {
			return err
		}
		if err := c.Delete(victim); err != nil {
			return err
		}
		c.Event(victim, "Preempted", "Preempted by pod %s on node %s", pod.UID, result.Nominated)
	}
	return nil
}

// requestVolumes starts the binding of a pod's claims on the chosen node. It nominates that node, so that the node
// keeps room for the pod meanwhile. It follows BindPodVolumes.
func requestVolumes(c *loop.Context, pod *corev1.Pod, result scheduler.Result) error {
	nominated := pod.DeepCopy()
	nominated.Status.NominatedNodeName = result.Node
	if err := c.UpdateStatus(pod, nominated); err != nil {
		return err
	}
	for _, unbound := range result.Unbound {
		if unbound.Volume != nil {
			if err := reserve(c, unbound.Volume, unbound.Claim); err != nil {
				return err
			}
			continue
		}
		claim := unbound.Claim.DeepCopy()
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnSelectedNode, result.Node)
		if err := c.Patch(unbound.Claim, claim); err != nil {
			return err
		}
	}
	return nil
}
