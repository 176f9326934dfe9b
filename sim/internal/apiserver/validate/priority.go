package validate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
)

// PriorityClass follows ValidatePriorityClass and its update.
func PriorityClass(f Field, class, old *schedulingv1.PriorityClass) {
	const highest = 1_000_000_000
	f.child("value").forbiddenIf(class.Value > highest && !strings.HasPrefix(class.Name, "system-"),
		"maximum allowed value of a user defined priority is 1000000000")
	if f.child("preemptionPolicy").need(*class.PreemptionPolicy != "") {
		oneOf(f.child("preemptionPolicy"), *class.PreemptionPolicy, corev1.PreemptLowerPriority, corev1.PreemptNever)
	}
	if old != nil {
		f.child("value").forbiddenIf(class.Value != old.Value, "may not be changed in an update.")
		f.child("preemptionPolicy").immutable(class.PreemptionPolicy, old.PreemptionPolicy)
	}
}
