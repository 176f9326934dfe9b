package builtin

import (
	"errors"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	upstream "k8s.io/apiserver/pkg/quota/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/quota"
	"oplab/sim/internal/loop"
)

// Three things keep a quota's status.used true. The quota controller counts the objects when a limit is new.
// Admission adds each request that it accepts. The replenisher counts again when an object has given something back.
// So creating an object never causes a count of the others.

func quotaController() *loop.Controller {
	// A quota can limit a kind before its CRD exists.
	allQuotas := func(cluster object.Reader, _ *object.Object) []loop.Key {
		return loop.KeysOf[corev1.ResourceQuota](cluster, "", nil)
	}
	return &loop.Controller{
		Name:      "resourcequota",
		Reconcile: reconcileQuota,
		For:       object.ResourceOf[corev1.ResourceQuota](),
		Watches:   []loop.Watch{loop.Watching[apiextensionsv1.CustomResourceDefinition](allQuotas)},
	}
}

// reconcileQuota puts a quota's limits into force, by copying them to its status. It follows syncResourceQuota.
// A resource that no served kind can use gets no entry in status.used.
func reconcileQuota(c *loop.Context, key loop.Key) (loop.Result, error) {
	current := object.Get[corev1.ResourceQuota](c, key.Namespace, key.Name)
	if current == nil {
		return done, nil
	}
	next := current.DeepCopy()
	next.Status.Hard = next.Spec.Hard
	uncounted := upstream.ResourceNames(next.Spec.Hard)
	next.Status.Used = upstream.Mask(next.Status.Used, uncounted)
	if upstream.Equals(current.Spec.Hard, current.Status.Hard) {
		uncounted = upstream.Difference(uncounted, upstream.ResourceNames(next.Status.Used))
	}
	if len(uncounted) > 0 {
		for _, r := range apiserver.Resources(c) {
			if r.Namespaced && slices.Contains(r.Verbs, "list") {
				countUsage(c, next, r.GroupResource(), uncounted)
			}
		}
	}
	return done, c.UpdateStatus(current, next)
}

// countUsage sets status.used for those of the names that a resource's objects can use.
func countUsage(c *loop.Context, q *corev1.ResourceQuota, resource schema.GroupResource, names []corev1.ResourceName) {
	evaluator := quota.For(resource, c.Now())
	if evaluator != nil && len(evaluator.MatchingResources(names)) > 0 {
		maps.Copy(q.Status.Used, evaluator.Total(q, names, c.List(resource, q.Namespace)...))
	}
}

// quotaReplenisher's keys have no name. Each stands for all the objects of one resource in one namespace.
func quotaReplenisher() *loop.Controller {
	return &loop.Controller{
		Name:      "resourcequota-replenishment",
		Reconcile: replenishQuotas,
		Watches:   []loop.Watch{{Keys: usageChanged}, loop.Watching[corev1.ResourceQuota](scopesChanged)},
	}
}

// usageChanged returns a key if an object has been deleted, or if its successor uses another amount of some quota.
func usageChanged(cluster object.Reader, old *object.Object) []loop.Key {
	if old.Namespace == "" {
		return nil
	}
	quotas := object.List[corev1.ResourceQuota](cluster, old.Namespace)
	if len(quotas) == 0 {
		return nil
	}
	current := cluster.Get(old.Resource, old.Namespace, old.Name)
	evaluator := quota.For(old.Resource, time.Time{}) // A watch has no clock, so replenishQuotas sets a timer.
	if current == old || evaluator == nil {
		return nil
	}
	for _, q := range quotas {
		names := upstream.ResourceNames(q.Status.Hard)
		if len(evaluator.MatchingResources(names)) == 0 {
			continue
		}
		if current == nil || current.Deleting != old.Deleting ||
			!upstream.Equals(evaluator.Total(q, names, old), evaluator.Total(q, names, current)) {
			return []loop.Key{{Resource: old.Resource, Namespace: old.Namespace}}
		}
	}
	return nil
}

// scopesChanged returns a key for each resource that scopes can select, if a quota's scopeSelector has changed.
func scopesChanged(cluster object.Reader, old *object.Object) []loop.Key {
	current := object.Get[corev1.ResourceQuota](cluster, old.Namespace, old.Name)
	before := object.As[corev1.ResourceQuota](old).Spec.ScopeSelector
	if current == nil || equality.Semantic.DeepEqual(current.Spec.ScopeSelector, before) {
		return nil
	}
	return []loop.Key{
		{Resource: object.ResourceOf[corev1.Pod](), Namespace: old.Namespace},
		{Resource: object.ResourceOf[corev1.PersistentVolumeClaim](), Namespace: old.Namespace},
	}
}

// replenishQuotas counts one resource again for each quota of a namespace. It follows replenishQuota.
func replenishQuotas(c *loop.Context, key loop.Key) (loop.Result, error) {
	var errs []error
	for _, current := range object.List[corev1.ResourceQuota](c, key.Namespace) {
		next := current.DeepCopy()
		countUsage(c, next, key.Resource, upstream.ResourceNames(next.Status.Used))
		errs = append(errs, c.UpdateStatus(current, next))
	}
	var result loop.Result
	if key.Resource == object.ResourceOf[corev1.Pod]() {
		result.RequeueAfter = untilNextRelease(c, key.Namespace)
	}
	return result, errors.Join(errs...)
}

// untilNextRelease returns the time until a pod that is being deleted stops using its quota, or zero if none will.
func untilNextRelease(c *loop.Context, namespace string) (soonest time.Duration) {
	for _, pod := range object.Where[corev1.Pod](c, namespace, func(o *object.Object) bool { return o.Deleting }) {
		end, ends := quota.ChargedUntil(pod)
		if wait := end.Sub(c.Now()); ends && wait > 0 && (soonest == 0 || wait < soonest) {
			soonest = wait
		}
	}
	return soonest
}
