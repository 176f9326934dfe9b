package validate

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
)

// PriorityClass follows ValidatePriorityClass and its update.
func PriorityClass(f Field, class, old *schedulingv1.PriorityClass) {
	const highest = 1_000_000_000
	if strings.HasPrefix(class.Name, "system-") {
		problem := systemClassProblem(class)
		f.child("metadata", "name").forbiddenIf(problem != "",
			"priority class names with 'system-' prefix are reserved for system use only. error: "+problem)
	} else {
		f.child("value").forbiddenIf(class.Value > highest,
			"maximum allowed value of a user defined priority is 1000000000")
	}
	if f.child("preemptionPolicy").need(*class.PreemptionPolicy != "") {
		oneOf(f.child("preemptionPolicy"), *class.PreemptionPolicy, corev1.PreemptLowerPriority, corev1.PreemptNever)
	}
	if old != nil {
		f.child("value").forbiddenIf(class.Value != old.Value, "may not be changed in an update.")
		f.child("preemptionPolicy").immutable(class.PreemptionPolicy, old.PreemptionPolicy)
	}
}

// systemClassProblem returns how a class differs from the built-in class of its name, or "".
// It follows IsKnownSystemPriorityClass.
func systemClassProblem(class *schedulingv1.PriorityClass) string {
	values := map[string]int32{"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
	switch value, known := values[class.Name]; {
	case !known:
		return class.Name + " is not a known system priority class"
	case class.Value != value:
		return fmt.Sprintf("value of %s PriorityClass must be %d", class.Name, value)
	case class.GlobalDefault:
		return fmt.Sprintf("globalDefault of %s PriorityClass must be false", class.Name)
	}
	return ""
}
