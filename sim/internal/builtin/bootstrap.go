package builtin

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apiserver/pkg/authentication/user"
	storageutil "k8s.io/kubectl/pkg/util/storage"

	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/loop"
)

// maxPodsPerNode is the kubelet's default.
const maxPodsPerNode = 110

// Bootstrap creates the objects that a new cluster starts with.
func Bootstrap(l *loop.Loop) error {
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
		return err
	}
	objects = append(objects, access...)

	c := l.As(privileged(user.APIServerUser), "kube-apiserver")
	controlPlane := newNode(c, "dev-control-plane", 0)
	const role = "node-role.kubernetes.io/control-plane"
	controlPlane.Labels[role] = ""
	controlPlane.Spec.Taints = []corev1.Taint{{Key: role, Effect: corev1.TaintEffectNoSchedule}}
	objects = append(objects,
		controlPlane,
		newNode(c, "dev-worker", 1),
		newNode(c, "dev-worker2", 2),
		defaultStorageClass(),
		priorityClass("system-cluster-critical", 2_000_000_000),
		priorityClass("system-node-critical", 2_000_001_000),
		apiServerService(),
	)
	objects = append(objects, extensionObjects()...)
	objects = append(objects, kindObjects()...)
	for _, obj := range objects {
		if err := c.Create(obj); err != nil {
			return fmt.Errorf("create %T %s: %w", obj, obj.GetName(), err)
		}
	}
	return nil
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

func priorityClass(name string, value int32) *schedulingv1.PriorityClass {
	return &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value}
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

func newNode(c *loop.Context, name string, index int) *corev1.Node {
	capacity := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("8"),
		corev1.ResourceMemory: resource.MustParse("16Gi"),
		corev1.ResourcePods:   *resource.NewQuantity(maxPodsPerNode, resource.DecimalSI),
	}
	block := fmt.Sprintf("10.244.%d.0/24", index)
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
		}},
		Spec: corev1.NodeSpec{PodCIDR: block, PodCIDRs: []string{block}},
		Status: corev1.NodeStatus{
			Capacity:    capacity,
			Allocatable: capacity,
			Addresses: []corev1.NodeAddress{
				{Type: corev1.NodeInternalIP, Address: fmt.Sprintf("172.18.0.%d", index+2)},
				{Type: corev1.NodeHostName, Address: name},
			},
			Conditions: []corev1.NodeCondition{
				{
					Type:               corev1.NodeReady,
					Status:             corev1.ConditionTrue,
					Reason:             "KubeletReady",
					Message:            "kubelet is posting ready status",
					LastHeartbeatTime:  c.Timestamp(),
					LastTransitionTime: c.Timestamp(),
				},
			},
			NodeInfo: corev1.NodeSystemInfo{
				KubeletVersion:  apiserver.Version().GitVersion,
				OperatingSystem: "linux",
				Architecture:    "amd64",
			},
		},
	}
}
