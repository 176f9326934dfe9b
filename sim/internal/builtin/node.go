package builtin

import (
	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

func nodeController() *loop.Controller {
	return &loop.Controller{Name: "node", Reconcile: taintCordoned, For: object.ResourceOf[corev1.Node]()}
}

// taintCordoned gives a node a taint while spec.unschedulable is true. It follows doNoScheduleTaintingPass.
func taintCordoned(c *loop.Context, key loop.Key) (loop.Result, error) {
	node := object.Get[corev1.Node](c, "", key.Name)
	if node == nil {
		return done, nil
	}
	next := node.DeepCopy()
	next.Spec.Taints = filter(node.Spec.Taints, func(t corev1.Taint) bool { return !t.MatchTaint(&cordonTaint) })
	if tainted := len(next.Spec.Taints) < len(node.Spec.Taints); tainted == node.Spec.Unschedulable {
		return done, nil
	}
	if node.Spec.Unschedulable {
		taint := cordonTaint
		taint.TimeAdded = new(c.Timestamp())
		next.Spec.Taints = append(next.Spec.Taints, taint)
	}
	return done, c.Patch(node, next)
}
