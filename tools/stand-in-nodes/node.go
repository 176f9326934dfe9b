package main

import (
	"context"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationapply "k8s.io/client-go/applyconfigurations/coordination/v1"
	metaapply "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/client-go/kubernetes"
)

const (
	controlPlane = "dev-control-plane"
	// heartbeatInterval and leaseSeconds are the real kubelet's defaults.
	heartbeatInterval = 10 * time.Second
	leaseSeconds      = 40
)

// kubelet stands in for the kubelet of one node.
type kubelet struct {
	client kubernetes.Interface
	name   string
	// index decides the addresses of the node and its pods.
	index         int
	lastHeartbeat time.Time
	startedPods   int
}

// register creates the Node. Like the real kubelet, it does so only once, so a Node that is deleted stays deleted.
func (k *kubelet) register(ctx context.Context) error {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: k.name, Labels: map[string]string{
		corev1.LabelHostname:   k.name,
		corev1.LabelOSStable:   "linux",
		corev1.LabelArchStable: "amd64",
	}}}
	if k.name == controlPlane {
		const role = "node-role.kubernetes.io/control-plane"
		node.Labels[role] = ""
		node.Spec.Taints = []corev1.Taint{{Key: role, Effect: corev1.TaintEffectNoSchedule}}
	}
	k.setStatus(node)
	_, err := k.client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{})
	return err
}

// syncNode writes the Node's status and renews its Lease, if a heartbeat is due.
func (k *kubelet) syncNode(ctx context.Context) error {
	if time.Since(k.lastHeartbeat) < heartbeatInterval {
		return nil
	}
	node, err := k.client.CoreV1().Nodes().Get(ctx, k.name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	k.setStatus(node)
	if _, err := k.client.CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{}); err != nil {
		return err
	}
	k.lastHeartbeat = time.Now()
	owner := metaapply.OwnerReference().WithAPIVersion("v1").WithKind("Node").WithName(k.name).WithUID(node.UID)
	spec := coordinationapply.LeaseSpec().
		WithHolderIdentity(k.name).
		WithLeaseDurationSeconds(leaseSeconds).
		WithRenewTime(metav1.NowMicro())
	lease := coordinationapply.Lease(k.name, corev1.NamespaceNodeLease).WithOwnerReferences(owner).WithSpec(spec)
	leases := k.client.CoordinationV1().Leases(corev1.NamespaceNodeLease)
	_, err = leases.Apply(ctx, lease, metav1.ApplyOptions{FieldManager: "kubelet", Force: true})
	return err
}

// setStatus keeps the extended resources that someone has added to the capacity, and makes them allocatable.
func (k *kubelet) setStatus(node *corev1.Node) {
	capacity := corev1.ResourceList{}
	maps.Copy(capacity, node.Status.Capacity)
	capacity[corev1.ResourceCPU] = resource.MustParse("8")
	capacity[corev1.ResourceMemory] = resource.MustParse("16Gi")
	capacity[corev1.ResourceEphemeralStorage] = resource.MustParse("100Gi")
	capacity[corev1.ResourcePods] = resource.MustParse("110")
	condition := func(kind corev1.NodeConditionType, status corev1.ConditionStatus) corev1.NodeCondition {
		return corev1.NodeCondition{
			Type:               kind,
			Status:             status,
			LastHeartbeatTime:  metav1.Now(),
			LastTransitionTime: node.CreationTimestamp,
		}
	}
	node.Status = corev1.NodeStatus{
		Capacity:    capacity,
		Allocatable: capacity,
		Addresses:   []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: k.address()}},
		Conditions: []corev1.NodeCondition{
			condition(corev1.NodeMemoryPressure, corev1.ConditionFalse),
			condition(corev1.NodeDiskPressure, corev1.ConditionFalse),
			condition(corev1.NodePIDPressure, corev1.ConditionFalse),
			condition(corev1.NodeReady, corev1.ConditionTrue),
		},
	}
}

// address is on loopback, so the API server dials no other machine for a pod's log.
func (k *kubelet) address() string { return fmt.Sprintf("127.18.0.%d", k.index+2) }
