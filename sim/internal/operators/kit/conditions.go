package kit

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/loop"
)

// When returns a condition whose status is True if holds is true, and False otherwise.
func When(conditionType string, holds bool, reason, message string) metav1.Condition {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	return metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: message}
}

// Conditions adapts the functions of package meta to a status that is shared with the cache.
// Its methods never change the list in place, so they are safe on a shallow copy of a cached object.
type Conditions []metav1.Condition

// Get returns the condition of a type, or the zero value if there is none.
func (all Conditions) Get(conditionType string) metav1.Condition {
	if found := meta.FindStatusCondition(all, conditionType); found != nil {
		return *found
	}
	return metav1.Condition{}
}

// Is reports whether the condition of a type is present and true.
func (all Conditions) Is(conditionType string) bool {
	return meta.IsStatusConditionTrue(all, conditionType)
}

// Set adds or replaces a condition. If its status changes, its transition time is taken from the cluster's clock.
func (all *Conditions) Set(c *loop.Context, condition metav1.Condition) {
	condition.LastTransitionTime = c.Timestamp()
	next := slices.Clone([]metav1.Condition(*all))
	meta.SetStatusCondition(&next, condition)
	*all = next
}

// SetObserved is [Conditions.Set] for a condition that also records which generation of an object it describes.
func (all *Conditions) SetObserved(c *loop.Context, obj metav1.Object, condition metav1.Condition) {
	condition.ObservedGeneration = obj.GetGeneration()
	all.Set(c, condition)
}

// Remove removes the conditions of the given types.
func (all *Conditions) Remove(conditionTypes ...string) {
	next := slices.Clone([]metav1.Condition(*all))
	for _, conditionType := range conditionTypes {
		meta.RemoveStatusCondition(&next, conditionType)
	}
	*all = next
}

// MarshalJSON leaves out empty fields, which [metav1.Condition] would write.
// Projects such as cert-manager and OLM have condition types of their own, and those leave them out.
func (all Conditions) MarshalJSON() ([]byte, error) {
	type sparse struct {
		Type               string                 `json:"type"`
		Status             metav1.ConditionStatus `json:"status"`
		ObservedGeneration int64                  `json:"observedGeneration,omitempty"`
		LastTransitionTime metav1.Time            `json:"lastTransitionTime,omitzero"`
		Reason             string                 `json:"reason,omitempty"`
		Message            string                 `json:"message,omitempty"`
	}
	var list []sparse
	for _, condition := range all {
		list = append(list, sparse(condition))
	}
	return json.Marshal(list)
}
