package builtin

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apiserver/pkg/authentication/user"
	storageutil "k8s.io/kubectl/pkg/util/storage"

	"oplab/sim/internal/loop"
)

// Bootstrap creates the objects that a new cluster starts with.
func Bootstrap(l *loop.Loop) error {
	c := l.As(privileged(user.APIServerUser), "kube-apiserver")
	objects, err := DefaultObjects(c.Timestamp())
	if err != nil {
		return err
	}
	for _, obj := range objects {
		if err := c.Create(obj); err != nil {
			return fmt.Errorf("create %T %s: %w", obj, obj.GetName(), err)
		}
	}
	return nil
}

// DefaultObjects returns the objects that a new cluster starts with, in the order of their creation. It leaves out the
// objects that controllers create, such as the nodes' Leases and the control plane's mirror pods.
func DefaultObjects(now metav1.Time) ([]metav1.Object, error) {
	var objects []metav1.Object
	names := []string{
		metav1.NamespaceDefault,
		corev1.NamespaceNodeLease,
		metav1.NamespacePublic,
		metav1.NamespaceSystem,
	}
	for _, name := range names {
		objects = append(objects, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	access, err := defaultAccess()
	if err != nil {
		return nil, err
	}
	objects = append(objects, access...)
	for _, name := range machines {
		objects = append(objects, newNode(name, now))
	}
	objects = append(objects,
		defaultStorageClass(),
		priorityClass("system-cluster-critical", 2_000_000_000,
			"Used for system critical pods that must run in the cluster, "+
				"but can be moved to another node if necessary."),
		priorityClass("system-node-critical", 2_000_001_000,
			"Used for system critical pods that must not be moved from their current node."),
		apiServerService(),
	)
	return append(objects, builtInAPIServices()...), nil
}

func defaultStorageClass() *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{
			Name:        "standard",
			Annotations: map[string]string{storageutil.IsDefaultStorageClassAnnotation: "true"},
		},
		Provisioner:       localProvisioner,
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
}

func priorityClass(name string, value int32, description string) *schedulingv1.PriorityClass {
	meta := metav1.ObjectMeta{Name: name}
	return &schedulingv1.PriorityClass{ObjectMeta: meta, Value: value, Description: description}
}

func apiServerService() *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: metav1.NamespaceDefault,
			Name:      "kubernetes",
			Labels:    map[string]string{"component": "apiserver", "provider": "kubernetes"},
		},
		Spec: corev1.ServiceSpec{
			ClusterIP: "10.96.0.1",
			Ports:     []corev1.ServicePort{{Name: "https", Port: 443, TargetPort: intstr.FromInt32(6443)}},
		},
	}
}

func newNode(name string, now metav1.Time) *corev1.Node {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			corev1.LabelHostname:      name,
			corev1.LabelOSStable:      "linux",
			corev1.LabelArchStable:    "amd64",
			"beta.kubernetes.io/os":   "linux",
			"beta.kubernetes.io/arch": "amd64",
		}},
		Spec: corev1.NodeSpec{PodCIDR: podCIDR(name)},
	}
	if name == controlPlaneNode {
		const role = "node-role.kubernetes.io/control-plane"
		node.Labels[role] = ""
		node.Spec.Taints = []corev1.Taint{{Key: role, Effect: corev1.TaintEffectNoSchedule}}
	}
	setNodeStatus(node, now)
	return node
}
