package builtin

import (
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

func replicationController() *loop.Controller {
	return &loop.Controller{
		Name:      "replicationcontroller",
		Reconcile: reconcileReplication,
		For:       object.ResourceOf[corev1.ReplicationController](),
		Owns:      []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
		Watches:   []loop.Watch{watchOrphans[corev1.ReplicationController, corev1.Pod](replicationSelector)},
	}
}

func replicationSelector(rc *corev1.ReplicationController) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: rc.Spec.Selector}
}

// reconcileReplication treats a ReplicationController as a ReplicaSet, as upstream's ReplicationManager does.
func reconcileReplication(c *loop.Context, key loop.Key) (loop.Result, error) {
	rc := object.Get[corev1.ReplicationController](c, key.Namespace, key.Name)
	if rc == nil {
		return done, nil
	}
	spec := &appsv1.ReplicaSetSpec{
		Replicas:        rc.Spec.Replicas,
		MinReadySeconds: rc.Spec.MinReadySeconds,
		Selector:        replicationSelector(rc),
		Template:        *rc.Spec.Template,
	}
	pods, err := adopt[corev1.Pod](c, rc, spec.Selector)
	if err != nil {
		return done, err
	}
	status, result, err := manageReplicas(c, rc, spec, pods)

	next := rc.DeepCopy()
	next.Status = corev1.ReplicationControllerStatus{
		ObservedGeneration:   status.ObservedGeneration,
		Replicas:             status.Replicas,
		FullyLabeledReplicas: status.FullyLabeledReplicas,
		ReadyReplicas:        status.ReadyReplicas,
		AvailableReplicas:    status.AvailableReplicas,
	}
	for _, failure := range status.Conditions {
		next.Status.Conditions = []corev1.ReplicationControllerCondition{{
			Type:               corev1.ReplicationControllerReplicaFailure,
			Status:             failure.Status,
			LastTransitionTime: failure.LastTransitionTime,
			Reason:             failure.Reason,
			Message:            failure.Message,
		}}
	}
	if err != nil && len(rc.Status.Conditions) > 0 {
		next.Status.Conditions = rc.Status.Conditions // The condition describes the first failure.
	}
	return result, errors.Join(err, c.UpdateStatus(rc, next))
}
