package kinds

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/apiserver/validate"
)

var configMaps = kind[corev1.ConfigMap]{
	shortNames: []string{"cm"},
	validate:   validate.ConfigMap,
	columns: []column[corev1.ConfigMap]{
		col("Data", func(c *corev1.ConfigMap) any { return int64(len(c.Data) + len(c.BinaryData)) }),
		age[corev1.ConfigMap](),
	},
}

var secrets = kind[corev1.Secret]{
	defaults: func(s *corev1.Secret) {
		orDefault(&s.Type, corev1.SecretTypeOpaque)
		for key, text := range s.StringData {
			if s.Data == nil {
				s.Data = map[string][]byte{}
			}
			s.Data[key] = []byte(text)
		}
		s.StringData = nil
	},
	validate:   validate.Secret,
	selectable: func(s *corev1.Secret) fields.Set { return fields.Set{"type": string(s.Type)} },
	columns: []column[corev1.Secret]{
		col("Type", func(s *corev1.Secret) any { return string(s.Type) }),
		col("Data", func(s *corev1.Secret) any { return int64(len(s.Data)) }),
		age[corev1.Secret](),
	},
}

var leases = kind[coordinationv1.Lease]{
	createsOnUpdate: true, needsVersion: true, validate: validate.Lease,
	columns: []column[coordinationv1.Lease]{
		col("Holder", func(l *coordinationv1.Lease) any { return ptr.Deref(l.Spec.HolderIdentity, "") }),
		age[coordinationv1.Lease](),
	},
}
