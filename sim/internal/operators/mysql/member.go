package mysql

import (
	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// gates hold a server's pod back from Ready, however well its containers run, until the operator opens them.
var gates = [2]corev1.PodConditionType{"mysql.oracle.com/configured", "mysql.oracle.com/ready"}

func isServer(pod *object.Object) bool {
	return pod.Labels["component"] == "mysqld" && pod.Labels[labelCluster] != ""
}

// reconcileMember joins a server to its group once it runs, and takes it out before its pod may go.
func reconcileMember(c *loop.Context, key loop.Key) (loop.Result, error) {
	stored := c.Get(object.ResourceOf[corev1.Pod](), key.Namespace, key.Name)
	if stored == nil || !isServer(stored) {
		return loop.Result{}, nil
	}
	pod := object.As[corev1.Pod](stored)
	if changed, err := kit.SetFinalizer(c, pod, "mysql.oracle.com/membership", !stored.Deleting); changed || stored.Deleting {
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
