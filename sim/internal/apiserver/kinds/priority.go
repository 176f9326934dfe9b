package kinds

import (
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"oplab/sim/internal/apiserver/validate"
)

var priorityClasses = kind[schedulingv1.PriorityClass]{
	clusterScoped: true, shortNames: []string{"pc"}, countsGenerations: true, validate: validate.PriorityClass,
	defaults: func(p *schedulingv1.PriorityClass) { orDefault(&p.PreemptionPolicy, new(corev1.PreemptLowerPriority)) },
	columns: []column[schedulingv1.PriorityClass]{
		col("Value", func(p *schedulingv1.PriorityClass) any { return int64(p.Value) }),
		col("Global-Default", func(p *schedulingv1.PriorityClass) any { return p.GlobalDefault }),
		age[schedulingv1.PriorityClass](),
		col("PreemptionPolicy", func(p *schedulingv1.PriorityClass) any { return string(*p.PreemptionPolicy) }),
	},
}
