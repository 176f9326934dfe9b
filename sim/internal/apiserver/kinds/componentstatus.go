package kinds

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
)

var componentStatuses = kind[corev1.ComponentStatus]{
	clusterScoped: true, shortNames: []string{"cs"},
	columns: []column[corev1.ComponentStatus]{
		col("Status", func(s *corev1.ComponentStatus) any { return string(s.Conditions[0].Type) }),
		col("Message", func(s *corev1.ComponentStatus) any { return s.Conditions[0].Message }),
		col("Error", func(s *corev1.ComponentStatus) any { return s.Conditions[0].Error }),
	},
	extend: func(b *builder) {
		b.resource.Verbs = []string{"get", "list"}
		b.resource.Warning = "v1 ComponentStatus is deprecated in v1.19+"
		computing(healthyComponents)(b)
	},
}

// healthyComponents describes the control plane, which never fails in the lab.
func healthyComponents(object.Reader) (components []*corev1.ComponentStatus) {
	for _, name := range []string{"controller-manager", "etcd-0", "scheduler"} {
		healthy := corev1.ComponentCondition{Type: corev1.ComponentHealthy, Status: corev1.ConditionTrue, Message: "ok"}
		components = append(components, &corev1.ComponentStatus{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Conditions: []corev1.ComponentCondition{healthy},
		})
	}
	return components
}
