package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

func disruptionController() *loop.Controller {
	return &loop.Controller{
		Name:      "disruption",
		Component: "controllermanager",
		Reconcile: reconcileBudget,
		For:       object.ResourceOf[policyv1.PodDisruptionBudget](),
		Watches: []loop.Watch{loop.Watching[corev1.Pod](func(cluster object.Reader, pod *object.Object) []loop.Key {
			return loop.KeysOf(cluster, pod.Namespace, func(budget *policyv1.PodDisruptionBudget) bool {
				return object.Selects(budget.Spec.Selector, pod.Labels)
			})
		})},
	}
}

// reconcileBudget counts how many of a budget's pods may be evicted now. It follows trySync.
func reconcileBudget(c *loop.Context, key loop.Key) (loop.Result, error) {
	budget := object.Get[policyv1.PodDisruptionBudget](c, key.Namespace, key.Name)
	if budget == nil {
		return done, nil
	}
	pods := object.Where[corev1.Pod](c, key.Namespace, object.Matching(object.Selector(budget.Spec.Selector)))
	if len(pods) == 0 {
		c.Event(budget, "NoPods", "No matching pods found")
	}
	warnOfUnmanagedPods(c, budget, pods)
	next := budget.DeepCopy()
	status := &next.Status
	status.DisruptionsAllowed = 0
	condition := metav1.Condition{
		Type:               policyv1.DisruptionAllowedCondition,
		Status:             metav1.ConditionFalse,
		Reason:             policyv1.InsufficientPodsReason,
		LastTransitionTime: c.Timestamp(),
	}
	if expected, needed, err := budgetNeeds(c, budget.Spec, pods); err != nil {
		c.Warn(budget, "CalculateExpectedPodCountFailed", "Failed to calculate the number of expected pods: %v", err)
		condition.Reason = policyv1.SyncFailedReason
		condition.Message = err.Error()
	} else {
		status.ObservedGeneration = budget.Generation
		status.ExpectedPods = int32(expected)
		status.DesiredHealthy = int32(needed)
		status.CurrentHealthy = countFunc(pods, podstate.Serving)
		if expected > 0 && status.CurrentHealthy > status.DesiredHealthy {
			status.DisruptionsAllowed = status.CurrentHealthy - status.DesiredHealthy
			condition.Status = metav1.ConditionTrue
			condition.Reason = policyv1.SufficientPodsReason
		}
	}
	condition.ObservedGeneration = status.ObservedGeneration
	meta.SetStatusCondition(&status.Conditions, condition)
	return done, c.UpdateStatus(budget, next)
}

// warnOfUnmanagedPods warns if a budget depends on the replicas of its pods' owners, and a pod has no owner.
func warnOfUnmanagedPods(c *loop.Context, budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod) {
	minimum := budget.Spec.MinAvailable
	needsOwners := budget.Spec.MaxUnavailable != nil || minimum != nil && minimum.Type == intstr.String
	isUnmanaged := func(pod *corev1.Pod) bool { return metav1.GetControllerOf(pod) == nil }
	if needsOwners && slices.ContainsFunc(pods, isUnmanaged) {
		c.Warn(budget, "UnmanagedPods", "Pods selected by this PodDisruptionBudget (selector: %v) were found to be "+
			"unmanaged. As a result, the status of the PDB cannot be calculated correctly, which may result in "+
			`undefined behavior. To account for these pods please set ".spec.minAvailable" field of the PDB to an `+
			"integer value.", budget.Spec.Selector)
	}
}

// budgetNeeds returns how many pods should exist, and how many of them must stay healthy. For a percentage or for
// maxUnavailable, it counts the replicas that the pods' owners ask for, so a pod that is missing still counts.
func budgetNeeds(
	cluster object.Reader,
	spec policyv1.PodDisruptionBudgetSpec,
	pods []*corev1.Pod,
) (expected, needed int, err error) {
	bound := cmp.Or(spec.MinAvailable, spec.MaxUnavailable)
	switch {
	case bound == nil:
		return 0, 0, nil
	case bound == spec.MinAvailable && bound.Type == intstr.Int:
		return len(pods), bound.IntValue(), nil
	}
	counted := sets.New[types.UID]()
	for _, pod := range pods {
		ref := metav1.GetControllerOf(pod)
		if ref == nil {
			continue
		}
		owner := workloadOf(cluster, pod.Namespace, ref)
		if owner == nil {
			return 0, 0, fmt.Errorf("found no controllers for pod %q", pod.Name)
		}
		if !counted.Has(owner.UID) {
			replicas, scalable := scaleOf(cluster, owner)
			if !scalable {
				return 0, 0, fmt.Errorf("%s does not implement the scale subresource", owner.Resource)
			}
			expected += replicas
			counted.Insert(owner.UID)
		}
	}
	needed, err = intstr.GetScaledValueFromIntOrPercent(bound, expected, true)
	if bound == spec.MaxUnavailable {
		needed = max(0, expected-needed)
	}
	return expected, needed, err
}

// workloadOf returns a pod's owner. If the owner is a ReplicaSet of a Deployment, it returns the Deployment.
func workloadOf(cluster object.Reader, namespace string, ref *metav1.OwnerReference) *object.Object {
	owner, _ := loop.Owner(cluster, namespace, ref.APIVersion, ref.Kind, ref.Name)
	if owner == nil || owner.UID != ref.UID {
		return nil
	}
	if above := owner.Controller(); owner.Kind == "ReplicaSet" && above != nil && above.Kind == "Deployment" {
		return workloadOf(cluster, namespace, above)
	}
	return owner
}

// scaleOf returns the replicas that an object's scale subresource shows, if it has one.
func scaleOf(cluster object.Reader, o *object.Object) (replicas int, scalable bool) {
	path := ".spec.replicas"
	if definition := object.Get[crd](cluster, "", o.Resource.String()); definition != nil {
		path = ""
		for _, version := range definition.Spec.Versions {
			if version.Subresources != nil && version.Subresources.Scale != nil {
				path = version.Subresources.Scale.SpecReplicasPath
			}
		}
	}
	count, found, _ := unstructured.NestedInt64(o.Fields(), strings.Split(strings.TrimPrefix(path, "."), ".")...)
	return int(count), found
}
