package builtin

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/loop"
)

const controlPlaneNode = "dev-control-plane"

// machines names the nodes that have a kubelet. Any other Node is only an object.
var machines = []string{controlPlaneNode, "dev-worker", "dev-worker2"}

// These are the kubelet's defaults.
const (
	maxPodsPerNode    = 110
	nodeLeaseSeconds  = 40
	nodeLeaseInterval = 10 * time.Second
)

func hasKubelet(node string) bool { return slices.Contains(machines, node) }

// podCIDR returns the range of addresses for the pods on one of the machines.
func podCIDR(node string) string { return fmt.Sprintf("10.244.%d.0/24", slices.Index(machines, node)) }

// nodeStatusController is the part of the kubelet that looks after its own Node.
func nodeStatusController() *loop.Controller {
	return &loop.Controller{
		Name:      "node-status",
		Reconcile: syncNode,
		For:       object.ResourceOf[corev1.Node](),
		Owns:      []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
		Watches: []loop.Watch{
			loop.Watching[coordinationv1.Lease](nodeOfLease),
			loop.Watching[corev1.Namespace](nodesOfLeaseNamespace),
		},
		Component: "kubelet",
		Agent:     "kubelet",
		User:      privileged("system:node"),
	}
}

func nodeOfLease(_ object.Reader, lease *object.Object) []loop.Key {
	if lease.Namespace != corev1.NamespaceNodeLease {
		return nil
	}
	return []loop.Key{{Name: lease.Name}}
}

func nodesOfLeaseNamespace(cluster object.Reader, namespace *object.Object) []loop.Key {
	if namespace.Name != corev1.NamespaceNodeLease {
		return nil
	}
	return loop.KeysOf[corev1.Node](cluster, "", nil)
}

// podsOfNewNode returns the keys of the pods on a Node that has no Lease yet. If the Node has been deleted and created
// again, its kubelet has work to catch up on.
func podsOfNewNode(cluster object.Reader, node *object.Object) []loop.Key {
	if object.Get[coordinationv1.Lease](cluster, corev1.NamespaceNodeLease, node.Name) != nil {
		return nil
	}
	return loop.KeysOf(cluster, "", func(pod *corev1.Pod) bool { return pod.Spec.NodeName == node.Name })
}

// syncNode reports a node's status and keeps its Lease. A kubelet registers only when it starts, so a Node that has
// been deleted does not come back by itself. It follows syncNodeStatus.
func syncNode(c *loop.Context, key loop.Key) (loop.Result, error) {
	node := object.Get[corev1.Node](c, "", key.Name)
	if node == nil || !hasKubelet(node.Name) {
		return done, nil
	}
	next := node.DeepCopy()
	setNodeStatus(next, c.Timestamp())
	return done, errors.Join(c.UpdateStatus(node, next), ensureLease(c, node), ensureMirrorPods(c, node))
}

// setNodeStatus fills in what a kubelet reports. It keeps any extended resource that someone has added to the capacity.
func setNodeStatus(node *corev1.Node, now metav1.Time) {
	status := &node.Status
	capacity := corev1.ResourceList{}
	maps.Copy(capacity, status.Capacity)
	capacity[corev1.ResourceCPU] = resource.MustParse("8")
	capacity[corev1.ResourceMemory] = resource.MustParse("16Gi")
	capacity[corev1.ResourceEphemeralStorage] = resource.MustParse("100Gi")
	capacity[corev1.ResourcePods] = *resource.NewQuantity(maxPodsPerNode, resource.DecimalSI)
	status.Capacity = capacity
	status.Allocatable = capacity.DeepCopy()
	status.Addresses = []corev1.NodeAddress{
		{Type: corev1.NodeInternalIP, Address: fmt.Sprintf("172.18.0.%d", slices.Index(machines, node.Name)+2)},
		{Type: corev1.NodeHostName, Address: node.Name},
	}
	status.NodeInfo = corev1.NodeSystemInfo{
		KubeletVersion:          apiserver.Version().GitVersion,
		ContainerRuntimeVersion: "containerd://2.2.0",
		OSImage:                 "Debian GNU/Linux 13 (trixie)",
		KernelVersion:           "6.12.0",
		OperatingSystem:         "linux",
		Architecture:            "amd64",
	}
	for _, healthy := range healthyConditions {
		healthy.LastHeartbeatTime = now
		healthy.LastTransitionTime = now
		switch current := nodeCondition(node, healthy.Type); {
		case current == nil:
			status.Conditions = append(status.Conditions, healthy)
		case current.Status != healthy.Status || current.Reason != healthy.Reason:
			*current = healthy
		}
	}
	// As in the real kubelet, Ready comes last, because many scripts read the last condition.
	others := filter(status.Conditions, func(c corev1.NodeCondition) bool { return c.Type != corev1.NodeReady })
	status.Conditions = append(others, *nodeCondition(node, corev1.NodeReady))
}

var healthyConditions = []corev1.NodeCondition{
	{
		Type:    corev1.NodeMemoryPressure,
		Status:  corev1.ConditionFalse,
		Reason:  "KubeletHasSufficientMemory",
		Message: "kubelet has sufficient memory available",
	},
	{
		Type:    corev1.NodeDiskPressure,
		Status:  corev1.ConditionFalse,
		Reason:  "KubeletHasNoDiskPressure",
		Message: "kubelet has no disk pressure",
	},
	{
		Type:    corev1.NodePIDPressure,
		Status:  corev1.ConditionFalse,
		Reason:  "KubeletHasSufficientPID",
		Message: "kubelet has sufficient PID available",
	},
	{
		Type:    corev1.NodeReady,
		Status:  corev1.ConditionTrue,
		Reason:  "KubeletReady",
		Message: "kubelet is posting ready status",
	},
}

// ensureLease keeps the Lease that is a node's heartbeat.
func ensureLease(c *loop.Context, node *corev1.Node) error {
	key := loop.Key{Namespace: corev1.NamespaceNodeLease, Name: node.Name}
	if namespace := c.Get(namespaces, "", key.Namespace); namespace == nil || namespace.Deleting {
		return nil
	}
	spec := coordinationv1.LeaseSpec{
		HolderIdentity:       new(node.Name),
		LeaseDurationSeconds: new(int32(nodeLeaseSeconds)),
		RenewTime:            new(metav1.NewMicroTime(c.Now())),
	}
	var err error
	switch lease := object.Get[coordinationv1.Lease](c, key.Namespace, key.Name); {
	case lease == nil:
		owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}
		meta := metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}
		meta.OwnerReferences = []metav1.OwnerReference{owner}
		err = c.Create(&coordinationv1.Lease{ObjectMeta: meta, Spec: spec})
	case lease.Spec.RenewTime == nil || ptr.Deref(lease.Spec.HolderIdentity, "") != node.Name:
		lease = lease.DeepCopy()
		lease.Spec = spec
		err = c.Update(lease)
	}
	c.KeepRenewing(key, nodeLeaseInterval)
	return err
}
