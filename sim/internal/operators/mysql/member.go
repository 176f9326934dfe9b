package mysql

import (
	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// gates are the readiness gates of a server's pod.
// The pod is not Ready until the operator sets these conditions, even if all its containers are ready.
var gates = [2]corev1.PodConditionType{"mysql.oracle.com/configured", "mysql.oracle.com/ready"}

func isServer(pod *object.Object) bool {
	return pod.Labels["component"] == "mysqld" && pod.Labels[labelCluster] != ""
}

// reconcileMember adds a server to its replication group when the server runs.
// A finalizer keeps a deleted pod until the operator has removed the server from the group.
func reconcileMember(c *loop.Context, key loop.Key) (loop.Result, error) {
	stored := c.Get(object.ResourceOf[corev1.Pod](), key.Namespace, key.Name)
	if stored == nil || !isServer(stored) {
		return loop.Result{}, nil
	}
	pod := object.As[corev1.Pod](stored)
	changed, err := kit.SetFinalizer(c, pod, "mysql.oracle.com/membership", !stored.Deleting)
	if changed || stored.Deleting {
		return loop.Result{}, err
	}
	running := podstate.Condition(pod, corev1.ContainersReady)
	if running == nil || running.Status != corev1.ConditionTrue {
		return loop.Result{}, nil
	}
	next := pod.DeepCopy()
	for _, gate := range gates {
		podstate.SetCondition(next, corev1.PodCondition{Type: gate, Status: corev1.ConditionTrue}, c.Timestamp())
	}
	return loop.Result{}, c.UpdateStatus(pod, next)
}
