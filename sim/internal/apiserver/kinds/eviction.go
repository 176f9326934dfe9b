package kinds

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/apiserver/registry"
)

// eviction deletes a pod unless that would violate a PodDisruptionBudget. It follows EvictionREST.Create.
type eviction struct{ pods registry.REST }

func (eviction) New() runtime.Object { return &policyv1.Eviction{} }

func (e eviction) Create(
	ctx context.Context, name string, obj runtime.Object,
	validate rest.ValidateObjectFunc, options *metav1.CreateOptions,
) (runtime.Object, error) {
	request := obj.(*policyv1.Eviction)
	if request.Name != name {
		return nil, apierrors.NewBadRequest("name in URL does not match name in Eviction object")
	}
	if err := validate(ctx, obj); err != nil {
		return nil, err
	}
	deletion := cmp.Or(request.DeleteOptions, &metav1.DeleteOptions{})
	if len(deletion.DryRun) == 0 {
		deletion.DryRun = options.DryRun
	}
	_, err := e.pods.Amend(ctx, name, deletion.DryRun, deletion.Preconditions, func(stored runtime.Object) error {
		pod := stored.(*corev1.Pod)
		podstate.SetCondition(pod, corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue,
			Reason: "EvictionByEvictionAPI", Message: "Eviction API: evicting",
		}, now(ctx))
		return spendBudget(ctx, pod, deletion.DryRun)
	})
	if err != nil {
		return nil, err
	}
	deletion.Preconditions = nil // The write above has checked them, and has changed the resource version.
	_, _, err = e.pods.Delete(ctx, name, rest.ValidateAllObjectFunc, deletion)
	return &metav1.Status{Status: metav1.StatusSuccess}, err
}

// spendBudget takes one disruption from the budget that covers the pod, if one does.
func spendBudget(ctx context.Context, pod *corev1.Pod, dryRun []string) error {
	if !podstate.Active(pod) || pod.Status.Phase == corev1.PodPending {
		return nil
	}
	var covering []*policyv1.PodDisruptionBudget
	for _, budget := range object.List[policyv1.PodDisruptionBudget](registry.From(ctx), pod.Namespace) {
		if object.Selects(budget.Spec.Selector, pod.Labels) {
			covering = append(covering, budget)
		}
	}
	if len(covering) == 0 {
		return nil
	}
	if len(covering) > 1 {
		return &apierrors.StatusError{ErrStatus: metav1.Status{
			Status: metav1.StatusFailure, Code: http.StatusInternalServerError,
			Message: "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.",
		}}
	}
	budget, status := covering[0], covering[0].Status
	policy := budget.Spec.UnhealthyPodEvictionPolicy
	spare := status.DesiredHealthy > 0 && status.CurrentHealthy >= status.DesiredHealthy
	if !podstate.Ready(pod) && (spare || policy != nil && *policy == policyv1.AlwaysAllow) {
		return nil
	}
	if status.DisruptionsAllowed <= 0 {
		refusal := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", 0)
		refusal.ErrStatus.Details.Causes = []metav1.StatusCause{{
			Type: policyv1.DisruptionBudgetCause,
			Message: fmt.Sprintf("The disruption budget %s needs %d healthy pods and has %d currently",
				budget.Name, status.DesiredHealthy, status.CurrentHealthy),
		}}
		return refusal
	}
	_, err := budgetStore.Amend(ctx, budget.Name, dryRun, nil, func(stored runtime.Object) error {
		stored.(*policyv1.PodDisruptionBudget).Status.DisruptionsAllowed--
		return nil
	})
	return err
}
