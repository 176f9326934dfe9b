package builtin

import (
	"cmp"
	"fmt"
	"hash/fnv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/loop"
)

// staticPod is a part of the control plane. As in a cluster that kubeadm sets up, the kubelet runs it from a file, and
// shows it in the API as a mirror pod. Changing or deleting a mirror pod does not affect the control plane.
type staticPod struct {
	name string
	// tag is empty for the release of Kubernetes.
	tag string
	cpu string
}

var staticPods = []staticPod{
	{name: "etcd", tag: "3.7.0-0", cpu: "100m"},
	{name: "kube-apiserver", cpu: "250m"},
	{name: "kube-controller-manager", cpu: "200m"},
	{name: "kube-scheduler", cpu: "100m"},
}

// ensureMirrorPods creates the mirror pods that are missing. It follows tryReconcileMirrorPods.
func ensureMirrorPods(c *loop.Context, node *corev1.Node) error {
	if node.Name != controlPlaneNode {
		return nil
	}
	for _, static := range staticPods {
		key := loop.Key{Namespace: metav1.NamespaceSystem, Name: static.name + "-" + node.Name}
		if c.Get(object.ResourceOf[corev1.Pod](), key.Namespace, key.Name) != nil {
			continue
		}
		pod := static.mirror(key, node)
		if err := c.Create(pod); err != nil {
			return err
		}
		// The container was running before its mirror pod existed, so it takes no time to start.
		var containers []loop.Container
		for _, spec := range pod.Spec.Containers {
			containers = append(containers, loop.Container{
				Pod:     key,
				PodUID:  pod.UID,
				Name:    spec.Name,
				Image:   spec.Image,
				Phase:   loop.Running,
				Current: loop.Run{Started: node.CreationTimestamp.Time},
			})
		}
		if len(pod.Spec.InitContainers) == 0 { // A webhook may have added one.
			c.SetContainers(key, containers)
		}
	}
	return nil
}

func (s staticPod) mirror(key loop.Key, node *corev1.Node) *corev1.Pod {
	image := "registry.k8s.io/" + s.name + ":" + cmp.Or(s.tag, apiserver.Version().GitVersion)
	sum := fnv.New128a()
	_, _ = sum.Write([]byte(image)) // Writing to a hash cannot fail.
	hash := fmt.Sprintf("%x", sum.Sum(nil))
	owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}
	owner.Controller = new(true)
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace,
			Name:      key.Name,
			Labels:    map[string]string{"component": s.name, "tier": "control-plane"},
			Annotations: map[string]string{
				corev1.MirrorPodAnnotationKey: hash,
				"kubernetes.io/config.hash":   hash,
				"kubernetes.io/config.source": "file",
			},
			OwnerReferences: []metav1.OwnerReference{owner},
		},
		Spec: corev1.PodSpec{
			NodeName:          node.Name,
			HostNetwork:       true,
			PriorityClassName: "system-node-critical",
			Tolerations: []corev1.Toleration{
				{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute},
			},
			Containers: []corev1.Container{{
				Name:    s.name,
				Image:   image,
				Command: []string{s.name},
				Resources: corev1.ResourceRequirements{
					Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(s.cpu)},
				},
			}},
		},
	}
}
