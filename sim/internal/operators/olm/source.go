package olm

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

const grpcPort = 50051

// reconcileSource runs a catalog's image as a bare pod, and reports whether it answers.
func reconcileSource(c *loop.Context, source *catalogSource) (loop.Result, error) {
	if source.DeletionTimestamp != nil {
		return loop.Result{}, nil
	}
	ours := labels.Set{"olm.catalogSource": source.Name}
	pods := slices.DeleteFunc(object.Owned[corev1.Pod](c, source.UID), func(pod *corev1.Pod) bool {
		return !podstate.Active(pod)
	})
	if len(pods) > 0 && pods[0].Spec.Containers[0].Image != source.Spec.Image {
		return loop.Result{}, c.Delete(pods[0])
	}
	if len(pods) == 0 {
		pod := &corev1.Pod{
			ObjectMeta: kit.Child(source, "", ours),
			Spec:       restricted(kit.Running("", "registry-server", source.Spec.Image)),
		}
		pod.GenerateName = source.Name + "-"
		if err := c.Create(pod); err != nil {
			return loop.Result{}, err
		}
	}
	service := kit.Service(kit.Child(source, source.Name, ours), ours, kit.Port("grpc", grpcPort))
	if _, err := kit.CreateOrUpdateAll(c, service); err != nil {
		return loop.Result{}, err
	}
	next := new(*source)
	next.Status.Connection.Address = fmt.Sprintf("%s.%s.svc:%d", source.Name, source.Namespace, grpcPort)
	next.Status.Connection.State = "TRANSIENT_FAILURE"
	if slices.ContainsFunc(pods, podstate.Ready) {
		next.Status.Connection.State = "READY"
	}
	return loop.Result{}, c.Patch(source, next, "status")
}

// restricted changes a pod so that it meets the Pod Security level of OLM's namespace.
func restricted(pod corev1.PodSpec) corev1.PodSpec {
	pod.SecurityContext = &corev1.PodSecurityContext{
		RunAsNonRoot:   new(true),
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	pod.Containers[0].SecurityContext = &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	return pod
}

// in returns the packages that a CatalogSource offers to a namespace. In the lab, only OperatorHub's image has any.
func (h hub) in(source *catalogSource, namespace string) hub {
	if source == nil || source.Status.Connection.State != "READY" {
		return nil
	}
	visible := source.Namespace == olmNamespace || source.Namespace == namespace
	if !visible || !strings.HasPrefix(source.Spec.Image, catalogImage) {
		return nil
	}
	return h
}
