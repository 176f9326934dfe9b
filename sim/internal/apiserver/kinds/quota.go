package kinds

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var resourceQuotas = kind[corev1.ResourceQuota]{
	shortNames: []string{"quota"}, returnsDeleted: true,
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
