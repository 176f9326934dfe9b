package builtin

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/internal/object"
	"oplab/internal/podstate"
	"oplab/sim/internal/loop"
)

func disruptionController() *loop.Controller {
	return &loop.Controller{
		Name: "disruption", Reconcile: reconcileBudget, For: object.ResourceOf[policyv1.PodDisruptionBudget](),
		Watches: []loop.Watch{loop.Watching[corev1.Pod](func(cluster object.Reader, pod *object.Object) []loop.Key {
			return loop.KeysOf(cluster, pod.Namespace, func(b *policyv1.PodDisruptionBudget) bool { return object.Selects(b.Spec.Selector, pod.Labels) })
		})},
	}
}

// reconcileBudget counts how many of a budget's pods may be evicted now.
// A percentage or maxUnavailable is taken of the pods that exist, not of their owner's scale.
func reconcileBudget(c *loop.Context, key loop.Key) (loop.Result, error) {
	budget := object.Get[policyv1.PodDisruptionBudget](c, key.Namespace, key.Name)
	if budget == nil {
		return done, nil
	}
	pods := object.Where[corev1.Pod](c, key.Namespace, object.Matching(object.Selector(budget.Spec.Selector)))
	expected, healthy, needed := len(pods), len(keep(pods, podstate.Serving)), 0
	var err error
	switch spec := budget.Spec; {
	case spec.MinAvailable != nil:
		needed, err = intstr.GetScaledValueFromIntOrPercent(spec.MinAvailable, expected, true)
	case spec.MaxUnavailable != nil:
		expected = len(keep(pods, podstate.Active))
		needed, err = intstr.GetScaledValueFromIntOrPercent(spec.MaxUnavailable, expected, true)
		needed = max(0, expected-needed)
	}
	if err != nil {
		return done, err
	}
	next := budget.DeepCopy()
	next.Status = policyv1.PodDisruptionBudgetStatus{
		ObservedGeneration: budget.Generation, ExpectedPods: int32(expected), CurrentHealthy: int32(healthy),
		DesiredHealthy: int32(needed), DisruptionsAllowed: int32(max(0, healthy-needed)),
	}
	return done, c.UpdateStatus(budget, next)
}
