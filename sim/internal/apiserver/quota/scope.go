package quota

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Scopes returns a quota's scopes and the requirements of its scopeSelector, in one form.
func Scopes(spec *corev1.ResourceQuotaSpec) []corev1.ScopedResourceSelectorRequirement {
	var all []scope
	for _, name := range spec.Scopes {
		all = append(all, scope{ScopeName: name, Operator: corev1.ScopeSelectorOpExists})
	}
	if spec.ScopeSelector != nil {
		all = append(all, spec.ScopeSelector.MatchExpressions...)
	}
	return all
}

// selects reports whether a scope accepts the name of an object's class. The name is empty if it has no class.
func selects(s scope, class string) bool {
	listed := class != "" && slices.Contains(s.Values, class)
	switch s.Operator {
	case corev1.ScopeSelectorOpIn:
		return listed
	case corev1.ScopeSelectorOpNotIn:
		return !listed
	case corev1.ScopeSelectorOpDoesNotExist:
		return class == ""
	default:
		return class != ""
	}
}
