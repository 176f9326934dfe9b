package kinds

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

// podPart adds a subresource that changes a part of a pod's spec which an ordinary update may not change.
// The function take copies that part from the spec that was sent. Every other change is dropped.
func podPart(
	b *builder, name string, take func(into, sent *corev1.PodSpec), check func(f validate.Field, pod, old *corev1.Pod),
) {
	part := b.rest.UpdateStrategy.(strategy[corev1.Pod])
	part.kind.validate = check
	part.kind.prepare = func(_ context.Context, pod, old *corev1.Pod) {
		spec := old.Spec.DeepCopy()
		take(spec, &pod.Spec)
		pod.Spec = *spec
		metav1.ResetObjectMetaForStatus(pod, old)
	}
	b.subresource(name, b.resource.GroupVersionKind(), b.rest.Part(part), registry.PartVerbs...)
}

func takeEphemeralContainers(into, sent *corev1.PodSpec) {
	into.EphemeralContainers = sent.EphemeralContainers
}

// takeResources follows dropNonResizeUpdates.
func takeResources(into, sent *corev1.PodSpec) {
	into.Resources = sent.Resources
	into.Containers = resized(into.Containers, sent.Containers)
	into.InitContainers = resized(into.InitContainers, sent.InitContainers)
}

// resized gives containers the resources that were sent. If other containers were sent, it returns those,
// and validation refuses them.
func resized(containers, sent []corev1.Container) []corev1.Container {
	if !slices.EqualFunc(containers, sent, func(a, b corev1.Container) bool { return a.Name == b.Name }) {
		return sent
	}
	for i := range containers {
		containers[i].Resources = sent[i].Resources
		containers[i].ResizePolicy = sent[i].ResizePolicy
	}
	return containers
}
