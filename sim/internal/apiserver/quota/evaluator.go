// Package quota works out what objects use of a ResourceQuota. Admission asks it about one object, and the quota
// controller asks it about a whole namespace.
//
// Upstream's library decides whether a request fits. The evaluators that it asks are in k8s.io/kubernetes, which
// cannot be imported, so this package has its own.
package quota

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	upstream "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"

	"oplab/internal/cluster/object"
)

// scope is one condition that an object must meet to count against a quota.
type scope = corev1.ScopedResourceSelectorRequirement

// meter measures the objects of a kind that uses more than a number of objects.
type meter interface {
	// decode returns a stored object in the type that the other methods take.
	decode(stored *object.Object) runtime.Object
	// tracks reports whether the kind's objects can use a resource.
	tracks(name corev1.ResourceName) bool
	// usage returns what an object uses at a time.
	usage(obj runtime.Object, now time.Time) corev1.ResourceList
	inScope(obj runtime.Object, s scope) bool
	// grows reports whether an update can raise what the object uses.
	grows(update admission.Attributes) bool
}

var meters = map[schema.GroupResource]meter{
	object.ResourceOf[corev1.Pod]():                   podMeter{},
	object.ResourceOf[corev1.Service]():               serviceMeter{},
	object.ResourceOf[corev1.PersistentVolumeClaim](): claimMeter{},
	object.ResourceOf[resourcev1.ResourceClaim]():     deviceMeter{},
}

// countedByName lists the core resources whose objects a quota can also count without the prefix "count/".
var countedByName = []string{"configmaps", "replicationcontrollers", "resourcequotas", "secrets"}

// Evaluator measures the objects of one resource.
type Evaluator struct {
	// Evaluator is upstream's evaluator for the number of objects. It is the whole answer if meter is nil.
	upstream.Evaluator
	meter meter
	now   time.Time
}

// For returns the evaluator of a namespaced resource at a time. It returns nil if quotas ignore the resource.
func For(r schema.GroupResource, now time.Time) *Evaluator {
	if slices.Contains(ignored, r.String()) {
		return nil
	}
	var alias corev1.ResourceName
	if r.Group == "" && slices.Contains(countedByName, r.Resource) {
		alias = corev1.ResourceName(r.Resource)
	}
	return &Evaluator{Evaluator: generic.NewObjectCountEvaluator(r, nil, alias), meter: meters[r], now: now}
}

var ignored = []string{"bindings", "events", "events.events.k8s.io", "localsubjectaccessreviews.authorization.k8s.io"}

// Handles reports whether a request can raise what a namespace uses.
func (e *Evaluator) Handles(a admission.Attributes) bool {
	if e.meter != nil && a.GetOperation() == admission.Update {
		return e.meter.grows(a)
	}
	return e.Evaluator.Handles(a)
}

// MatchingResources returns those of the names that the resource's objects can use.
func (e *Evaluator) MatchingResources(names []corev1.ResourceName) []corev1.ResourceName {
	matching := e.Evaluator.MatchingResources(names)
	for _, name := range names {
		if e.meter != nil && e.meter.tracks(name) {
			matching = append(matching, name)
		}
	}
	return matching
}

// Matches reports whether a quota limits an object.
func (e *Evaluator) Matches(quota *corev1.ResourceQuota, obj runtime.Object) (bool, error) {
	limited := len(e.MatchingResources(upstream.ResourceNames(quota.Status.Hard))) > 0
	return limited && e.inScopes(quota, obj), nil
}

func (e *Evaluator) inScopes(quota *corev1.ResourceQuota, obj runtime.Object) bool {
	return !slices.ContainsFunc(Scopes(&quota.Spec), func(s scope) bool {
		return e.meter == nil || !e.meter.inScope(obj, s)
	})
}

// Constraints returns an error if an object does not say how much it needs of the resources that a quota limits.
func (e *Evaluator) Constraints(limited []corev1.ResourceName, obj runtime.Object) error {
	if pod, isPod := obj.(*corev1.Pod); isPod {
		return requireResources(pod, limited)
	}
	return nil
}

// Usage returns what an object uses. It never fails.
func (e *Evaluator) Usage(obj runtime.Object) (corev1.ResourceList, error) {
	count, err := e.Evaluator.Usage(obj)
	if e.meter == nil {
		return count, err
	}
	return upstream.Add(count, e.meter.usage(obj, e.now)), err
}

// Total returns what some stored objects use of a quota. It has an entry for each of the names that they could use.
func (e *Evaluator) Total(
	quota *corev1.ResourceQuota, names []corev1.ResourceName, objects ...*object.Object,
) corev1.ResourceList {
	total := corev1.ResourceList{}
	for _, name := range e.MatchingResources(names) {
		total[name] = number(0)
	}
	for _, stored := range objects {
		var obj runtime.Object // Counting an object does not need its content.
		if e.meter != nil {
			obj = e.meter.decode(stored)
		}
		if !e.inScopes(quota, obj) {
			continue
		}
		usage, _ := e.Usage(obj)
		for name, amount := range usage {
			if sum, wanted := total[name]; wanted {
				sum.Add(amount)
				total[name] = sum
			}
		}
	}
	return total
}

func number(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }
