package kinds

import (
	"maps"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/fields"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var configMaps = kind[corev1.ConfigMap]{
	shortNames: []string{"cm"},
	validate:   func(c *corev1.ConfigMap) field.ErrorList { return validateKeys(c.Data) },
	validateUpdate: func(c, old *corev1.ConfigMap) field.ErrorList {
		return validateFrozen(c.Immutable, old.Immutable, c.Data, old.Data)
	},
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
	validate: func(s *corev1.Secret) field.ErrorList { return validateKeys(s.Data) },
	validateUpdate: func(s, old *corev1.Secret) field.ErrorList {
		return validateFrozen(s.Immutable, old.Immutable, s.Data, old.Data)
	},
	selectable: func(s *corev1.Secret) fields.Set { return fields.Set{"type": string(s.Type)} },
	columns: []column[corev1.Secret]{
		col("Type", func(s *corev1.Secret) any { return string(s.Type) }),
		col("Data", func(s *corev1.Secret) any { return int64(len(s.Data)) }),
		age[corev1.Secret](),
	},
}

func validateKeys[V any](data map[string]V) field.ErrorList {
	var errs field.ErrorList
	for _, key := range slices.Sorted(maps.Keys(data)) {
		errs = append(errs, invalid(field.NewPath("data").Key(key), key, utilvalidation.IsConfigMapKey(key))...)
	}
	return errs
}

func validateFrozen(immutable, wasImmutable *bool, data, oldData any) field.ErrorList {
	const message = "field is immutable when `immutable` is set"
	switch {
	case !ptr.Deref(wasImmutable, false):
		return nil
	case !ptr.Deref(immutable, false):
		return field.ErrorList{field.Forbidden(field.NewPath("immutable"), message)}
	case !equality.Semantic.DeepEqual(data, oldData):
		return field.ErrorList{field.Forbidden(field.NewPath("data"), message)}
	}
	return nil
}

var leases = kind[coordinationv1.Lease]{
	createsOnUpdate: true,
	columns: []column[coordinationv1.Lease]{
		col("Holder", func(l *coordinationv1.Lease) any { return ptr.Deref(l.Spec.HolderIdentity, "") }),
		age[coordinationv1.Lease](),
	},
}
