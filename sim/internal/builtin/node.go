package builtin

import (
	"bytes"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

// A node may be silent for this long before its conditions become Unknown. These are upstream's defaults.
const (
	nodeStartupGrace = 60 * time.Second
	nodeMonitorGrace = 50 * time.Second
)

// reasonRemovingNode is the reason of the Event that says when a Node was deleted.
const reasonRemovingNode = "RemovingNode"

func nodeController() *loop.Controller {
	return &loop.Controller{Name: "node", Reconcile: monitorNode, For: object.ResourceOf[corev1.Node]()}
}

// monitorNode notices when a node is silent, and gives a node the taints that its state calls for.
// It follows monitorNodeHealth.
func monitorNode(c *loop.Context, key loop.Key) (result loop.Result, err error) {
	node := object.Get[corev1.Node](c, "", key.Name)
	if node == nil {
		gone := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: key.Name}}
		c.Event(gone, reasonRemovingNode, "Node %[1]s event: Removing Node %[1]s from Controller", key.Name)
		return done, nil
	}
	next := node.DeepCopy()
	if !hasKubelet(node.Name) {
		announceNode(c, node)
		if result.RequeueAfter, err = checkHeartbeat(c, next); err != nil {
			return done, err
		}
	}
	desired := next.DeepCopy()
	if hasKubelet(node.Name) && node.Spec.PodCIDR == "" {
		desired.Spec.PodCIDR = podCIDR(node.Name)
	}
	setTaints(desired, c.Timestamp())
	return result, c.Patch(next, desired)
}

func announceNode(c *loop.Context, node *corev1.Node) {
	message := "Node " + node.Name + " event: Registered Node " + node.Name + " in Controller"
	isNew := node.CreationTimestamp.Equal(new(c.Timestamp()))
	if isNew && !c.Recorded(node, "RegisteredNode", message) {
		c.Event(node, "RegisteredNode", "%s", message)
	}
}

// checkHeartbeat returns the time until a node has been silent for too long. After that time, it sets the node's
// conditions to Unknown. It changes node, so node must be a copy. It follows tryUpdateNodeHealth.
func checkHeartbeat(c *loop.Context, node *corev1.Node) (time.Duration, error) {
	grace, heard := nodeStartupGrace, node.CreationTimestamp.Time
	if ready := nodeCondition(node, corev1.NodeReady); ready != nil {
		if ready.Status == corev1.ConditionUnknown {
			return 0, nil
		}
		grace, heard = nodeMonitorGrace, lastWritten(node, "conditions")
	}
	if lease := object.Get[coordinationv1.Lease](c, corev1.NamespaceNodeLease, node.Name); lease != nil {
		heard = latest(heard, lastWritten(lease, "renewTime"))
	}
	if wait := heard.Add(grace).Sub(c.Now()); wait > 0 {
		return wait, nil
	}

	kinds := []corev1.NodeConditionType{
		corev1.NodeReady,
		corev1.NodeMemoryPressure,
		corev1.NodeDiskPressure,
		corev1.NodePIDPressure,
	}
	for _, kind := range kinds {
		unknown := corev1.NodeCondition{
			Type:               kind,
			Status:             corev1.ConditionUnknown,
			Reason:             "NodeStatusNeverUpdated",
			Message:            "Kubelet never posted node status.",
			LastHeartbeatTime:  node.CreationTimestamp,
			LastTransitionTime: c.Timestamp(),
		}
		if current := nodeCondition(node, kind); current == nil {
			node.Status.Conditions = append(node.Status.Conditions, unknown)
		} else if current.Status != corev1.ConditionUnknown {
			unknown.Reason = "NodeStatusUnknown"
			unknown.Message = "Kubelet stopped posting node status."
			unknown.LastHeartbeatTime = current.LastHeartbeatTime
			*current = unknown
		}
	}
	if err := markPodsNotReady(c, node.Name); err != nil {
		return 0, err
	}
	return 0, c.Update(node, "status")
}

// markPodsNotReady follows MarkPodsNotReady.
func markPodsNotReady(c *loop.Context, node string) error {
	for _, pod := range filter(podsOn(c, node), podstate.Ready) {
		next := pod.DeepCopy()
		notReady := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse}
		podstate.SetCondition(next, notReady, c.Timestamp())
		if err := c.UpdateStatus(pod, next); err != nil {
			return err
		}
	}
	return nil
}

// setTaints adds and removes the taints that belong to the node controller.
// It follows doNoScheduleTaintingPass and processTaintBaseEviction.
func setTaints(node *corev1.Node, now metav1.Time) {
	is := func(kind corev1.NodeConditionType, status corev1.ConditionStatus) bool {
		condition := nodeCondition(node, kind)
		return condition != nil && condition.Status == status
	}
	set := func(key string, effect corev1.TaintEffect, wanted bool) {
		taint := corev1.Taint{Key: key, Effect: effect, TimeAdded: &now}
		isSame := func(other corev1.Taint) bool { return other.MatchTaint(&taint) }
		if !wanted {
			node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, isSame)
		} else if !slices.ContainsFunc(node.Spec.Taints, isSame) {
			node.Spec.Taints = append(node.Spec.Taints, taint)
		}
	}
	const noSchedule = corev1.TaintEffectNoSchedule
	set(corev1.TaintNodeUnschedulable, noSchedule, node.Spec.Unschedulable)
	set(corev1.TaintNodeMemoryPressure, noSchedule, is(corev1.NodeMemoryPressure, corev1.ConditionTrue))
	set(corev1.TaintNodeDiskPressure, noSchedule, is(corev1.NodeDiskPressure, corev1.ConditionTrue))
	set(corev1.TaintNodePIDPressure, noSchedule, is(corev1.NodePIDPressure, corev1.ConditionTrue))
	set(corev1.TaintNodeNetworkUnavailable, noSchedule, is(corev1.NodeNetworkUnavailable, corev1.ConditionTrue))
	for _, effect := range []corev1.TaintEffect{noSchedule, corev1.TaintEffectNoExecute} {
		set(corev1.TaintNodeNotReady, effect, is(corev1.NodeReady, corev1.ConditionFalse))
		set(corev1.TaintNodeUnreachable, effect, is(corev1.NodeReady, corev1.ConditionUnknown))
	}
}

// nodeCondition returns one of a node's conditions, or nil.
func nodeCondition(node *corev1.Node, kind corev1.NodeConditionType) *corev1.NodeCondition {
	i := slices.IndexFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == kind })
	if i < 0 {
		return nil
	}
	return &node.Status.Conditions[i]
}

// lastWritten returns when a manager of a field last changed an object. Upstream's controllers remember when they saw
// a change. A controller here remembers nothing, so it reads the time from managedFields.
func lastWritten(obj metav1.Object, field string) time.Time {
	at := obj.GetCreationTimestamp().Time
	for _, entry := range obj.GetManagedFields() {
		manages := entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+field+`"`))
		if manages && entry.Time != nil {
			at = latest(at, entry.Time.Time)
		}
	}
	return at
}
