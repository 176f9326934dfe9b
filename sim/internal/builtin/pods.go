package builtin

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
)

// burstReplicas is the most pods that one pass creates or deletes, as it is upstream.
const burstReplicas = 500

func podFrom(owner metav1.Object, template *corev1.PodTemplateSpec) *corev1.Pod {
	return &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: owner.GetNamespace(), GenerateName: owner.GetName() + "-", OwnerReferences: loop.ControlledBy(owner),
		Labels: template.Labels, Annotations: template.Annotations, Finalizers: template.Finalizers,
	}}
}

// createPods creates n pods from a template. It stops at the first error, and returns the names of the created pods.
func createPods(c *loop.Context, owner metav1.Object, template *corev1.PodTemplateSpec, n int) ([]string, error) {
	pods := make([]*corev1.Pod, n)
	for i := range pods {
		pods[i] = podFrom(owner, template)
	}
	return createEach(c, owner, pods)
}

func createEach(c *loop.Context, owner metav1.Object, pods []*corev1.Pod) (names []string, err error) {
	for _, pod := range pods {
		if err := c.Create(pod); err != nil {
			c.Warn(owner, "FailedCreate", "Error creating: %v", err)
			return names, err
		}
		c.Event(owner, "SuccessfulCreate", "Created pod: %s", pod.Name)
		names = append(names, pod.Name)
	}
	return names, nil
}

// deletePods stops at the first error, and returns the names of the deleted pods.
func deletePods(c *loop.Context, owner metav1.Object, pods []*corev1.Pod) (names []string, err error) {
	for _, pod := range pods {
		if err := c.Delete(pod); err != nil {
			c.Warn(owner, "FailedDelete", "Error deleting: %v", err)
			return names, err
		}
		c.Event(owner, "SuccessfulDelete", "Deleted pod: %s", pod.Name)
		names = append(names, pod.Name)
	}
	return names, nil
}

// podDecision returns the decision of a controller that has counted its pods, and has not acted yet.
func podDecision(want, see int32) observe.Decision {
	return observe.Decision{Want: words.Count(want, "pod"), See: words.Count(see, "pod"), Do: "nothing"}
}

// withAction completes a decision with the pods that were created or deleted. No pods means that the request failed.
func withAction(d observe.Decision, do, verb string, pods []string) observe.Decision {
	if len(pods) == 0 {
		d.Do = "retry"
		return d
	}
	what := words.Name(pods, "pod")
	d.Do = fmt.Sprintf("%s %d", do, len(pods))
	d.Did = verb + "d " + what
	d.Write = verb + " " + what
	return d
}
