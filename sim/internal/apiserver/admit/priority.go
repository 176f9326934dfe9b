package admit

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"oplab/internal/cluster/object"
)

// setPriority follows the Priority plugin for a new pod. The pod's class decides its priority and whether it preempts.
func setPriority(cluster object.Reader, spec *corev1.PodSpec) error {
	var class *schedulingv1.PriorityClass
	if spec.PriorityClassName == "" {
		none := &schedulingv1.PriorityClass{PreemptionPolicy: new(corev1.PreemptLowerPriority)}
		class = cmp.Or(defaultPriorityClass(cluster), none)
	} else if class = object.Get[schedulingv1.PriorityClass](cluster, "", spec.PriorityClassName); class == nil {
		return fmt.Errorf("no PriorityClass with name %s was found", spec.PriorityClassName)
	}
	const computed = "the %s value of %s (%v) must not be provided in pod spec; " +
		"priority admission controller computed %v from the given PriorityClass name"
	if spec.Priority != nil && *spec.Priority != class.Value {
		return fmt.Errorf(computed, "integer", "priority", *spec.Priority, class.Value)
	}
	if spec.PreemptionPolicy != nil && *spec.PreemptionPolicy != *class.PreemptionPolicy {
		return fmt.Errorf(computed, "string", "PreemptionPolicy", *spec.PreemptionPolicy, *class.PreemptionPolicy)
	}
	spec.PriorityClassName = class.Name
	spec.Priority = new(class.Value)
	spec.PreemptionPolicy = new(*class.PreemptionPolicy)
	return nil
}

// keepPriority lets an update leave out the fields that setPriority filled in.
func keepPriority(spec, old *corev1.PodSpec) {
	spec.Priority = cmp.Or(spec.Priority, old.Priority)
	spec.PreemptionPolicy = cmp.Or(spec.PreemptionPolicy, old.PreemptionPolicy)
}

// checkOneDefault refuses a second class with globalDefault.
func checkOneDefault(cluster object.Reader, class *schedulingv1.PriorityClass, isNew bool) error {
	if !class.GlobalDefault {
		return nil
	}
	if other := defaultPriorityClass(cluster); other != nil && (isNew || other.Name != class.Name) {
		return fmt.Errorf("PriorityClass %s is already marked as default. Only one default can exist", other.Name)
	}
	return nil
}

// defaultPriorityClass returns the class with globalDefault, or nil.
func defaultPriorityClass(cluster object.Reader) *schedulingv1.PriorityClass {
	for _, class := range object.List[schedulingv1.PriorityClass](cluster, "") {
		if class.GlobalDefault {
			return class
		}
	}
	return nil
}
