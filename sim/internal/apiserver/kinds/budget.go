package kinds

import (
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

// budgetStore lets an eviction lower the number of disruptions that a budget allows.
var budgetStore registry.REST

var disruptionBudgets = kind[policyv1.PodDisruptionBudget]{
	shortNames: []string{"pdb"}, countsGenerations: true, needsVersion: true, validName: pathSegment,
	validate:       validate.Budget,
	validateStatus: validate.BudgetStatus,
	columns: []column[policyv1.PodDisruptionBudget]{
		col("Min Available", func(b *policyv1.PodDisruptionBudget) any { return bound(b.Spec.MinAvailable) }),
		col("Max Unavailable", func(b *policyv1.PodDisruptionBudget) any { return bound(b.Spec.MaxUnavailable) }),
		col("Allowed Disruptions", func(b *policyv1.PodDisruptionBudget) any {
			return int64(b.Status.DisruptionsAllowed)
		}),
		age[policyv1.PodDisruptionBudget](),
	},
	extend: func(b *builder) { budgetStore = b.rest },
}

func bound(value *intstr.IntOrString) string {
	if value == nil {
		return "N/A"
	}
	return value.String()
}
