package builtin

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/loop"
)

func podFrom(owner metav1.Object, template *corev1.PodTemplateSpec) *corev1.Pod {
	return &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: owner.GetNamespace(), GenerateName: owner.GetName() + "-", OwnerReferences: loop.ControlledBy(owner),
		Labels: template.Labels, Annotations: template.Annotations, Finalizers: template.Finalizers,
	}}
}

// createPods returns the names of the pods that it made before any error.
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

// deletePods returns the names of the pods that it deleted before any error.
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

// keep returns the items that pass a test, and leaves the slice as it was.
func keep[E any](items []E, test func(E) bool) []E {
	return slices.DeleteFunc(slices.Clone(items), func(item E) bool { return !test(item) })
}

// seconds stops at 68 years, so that no sum of times overflows.
func seconds[N int32 | int64](n N) time.Duration {
	return time.Duration(min(n, math.MaxInt32)) * time.Second
}

func conditionStatus(holds bool) corev1.ConditionStatus {
	if holds {
		return corev1.ConditionTrue
	}
	return corev1.ConditionFalse
}
