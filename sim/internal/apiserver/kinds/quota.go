package kinds

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"oplab/sim/internal/apiserver/validate"
)

var resourceQuotas = kind[corev1.ResourceQuota]{
	shortNames: []string{"quota"}, returnsDeleted: true, validate: validate.ResourceQuota,
	validateStatus: validate.ResourceQuotaStatus,
	defaults:       func(q *corev1.ResourceQuota) { roundToMilli(q.Spec.Hard) },
	columns: []column[corev1.ResourceQuota]{
		col("Request", func(q *corev1.ResourceQuota) any { return usage(q, false) }),
		col("Limit", func(q *corev1.ResourceQuota) any { return usage(q, true) }),
		age[corev1.ResourceQuota](),
	},
}

func usage(quota *corev1.ResourceQuota, limits bool) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(quota.Status.Hard)) {
		if strings.HasPrefix(string(name), "limits.") == limits {
			used := quota.Status.Used[name]
			hard := quota.Status.Hard[name]
			entries = append(entries, fmt.Sprintf("%s: %s/%s", name, used.String(), hard.String()))
		}
	}
	return strings.Join(entries, ", ")
}

// roundToMilli follows SetDefaults_ResourceList. No resource is measured more finely than in thousandths.
func roundToMilli(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, amount := range list {
			amount.RoundUp(resource.Milli)
			list[name] = amount
		}
	}
}
