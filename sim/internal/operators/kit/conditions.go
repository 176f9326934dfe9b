package kit

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/loop"
)

// Condition is one fact in a status.
type Condition struct {
	Type               string                 `json:"type"`
	Status             metav1.ConditionStatus `json:"status"`
	Reason             string                 `json:"reason,omitempty"`
	Message            string                 `json:"message,omitempty"`
	LastTransitionTime metav1.Time            `json:"lastTransitionTime,omitzero"`
	ObservedGeneration int64                  `json:"observedGeneration,omitempty"`
}

// When returns a condition that is true or false.
func When(kind string, holds bool, reason, message string) Condition {
	status := map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[holds]
	return Condition{Type: kind, Status: status, Reason: reason, Message: message}
}

// Of notes which generation of an object the condition speaks of.
func (c Condition) Of(obj metav1.Object) Condition {
	c.ObservedGeneration = obj.GetGeneration()
	return c
}

// Conditions are never changed in place, so a shallow copy of a cached object may set them.
type Conditions []Condition

// Get returns the zero value if there is none of that type.
func (all Conditions) Get(kind string) Condition {
	if i := all.index(kind); i >= 0 {
		return all[i]
	}
	return Condition{}
}

// Is reports whether a condition is there, and true.
func (all Conditions) Is(kind string) bool { return all.Get(kind).Status == metav1.ConditionTrue }

// Set moves the transition time only when the status changes.
func (all *Conditions) Set(c *loop.Context, next Condition) {
	next.LastTransitionTime = c.Timestamp()
	*all = slices.Clone(*all)
	i := all.index(next.Type)
	if i < 0 {
		*all = append(*all, next)
		return
	}
	if (*all)[i].Status == next.Status {
		next.LastTransitionTime = (*all)[i].LastTransitionTime
	}
	(*all)[i] = next
}

// Remove drops the conditions of some types.
func (all *Conditions) Remove(kinds ...string) {
	*all = slices.DeleteFunc(slices.Clone(*all), func(c Condition) bool { return slices.Contains(kinds, c.Type) })
}

func (all Conditions) index(kind string) int {
	return slices.IndexFunc(all, func(c Condition) bool { return c.Type == kind })
}
