package builtin

import (
	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

func nodeController() *loop.Controller {
	return &loop.Controller{Name: "node", Reconcile: taintCordoned, For: object.ResourceOf[corev1.Node]()}
}

// taintCordoned mirrors spec.unschedulable as a taint. It follows doNoScheduleTaintingPass.
func taintCordoned(c *loop.Context, key loop.Key) (loop.Result, error) {
	node := object.Get[corev1.Node](c, "", key.Name)
	if node == nil {
		return done, nil
	}
	next := node.DeepCopy()
	next.Spec.Taints = keep(node.Spec.Taints, func(t corev1.Taint) bool { return !t.MatchTaint(&cordonTaint) })
	if tainted := len(next.Spec.Taints) < len(node.Spec.Taints); tainted == node.Spec.Unschedulable {
		return done, nil
	}
	if node.Spec.Unschedulable {
		next.Spec.Taints = append(next.Spec.Taints, corev1.Taint{Key: cordonTaint.Key, Effect: cordonTaint.Effect, TimeAdded: new(c.Timestamp())})
	}
	return done, c.Patch(node, next)
}
