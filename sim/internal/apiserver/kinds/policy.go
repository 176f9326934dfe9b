package kinds

import (
	"cmp"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/apiserver/validate"
)

type (
	validatingPolicy  = admissionv1.ValidatingAdmissionPolicy
	validatingBinding = admissionv1.ValidatingAdmissionPolicyBinding
	mutatingPolicy    = admissionv1.MutatingAdmissionPolicy
	mutatingBinding   = admissionv1.MutatingAdmissionPolicyBinding
)

var validatingPolicies = policyKind(validate.ValidatingPolicy,
	func(p *validatingPolicy) {
		orDefault(&p.Spec.FailurePolicy, new(admissionv1.Fail))
		defaultMatch(p.Spec.MatchConstraints)
	},
	col("Validations", func(p *validatingPolicy) any { return int64(len(p.Spec.Validations)) }),
	col("ParamKind", func(p *validatingPolicy) any { return paramKindText(p.Spec.ParamKind) }),
)

var validatingPolicyBindings = policyKind(validate.ValidatingPolicyBinding,
	func(b *validatingBinding) { defaultMatch(b.Spec.MatchResources) },
	col("PolicyName", func(b *validatingBinding) any { return b.Spec.PolicyName }),
	col("ParamRef", func(b *validatingBinding) any { return paramRefText(b.Spec.ParamRef) }),
)

var mutatingPolicies = policyKind(validate.MutatingPolicy,
	func(p *mutatingPolicy) {
		orDefault(&p.Spec.FailurePolicy, new(admissionv1.Fail))
		defaultMatch(p.Spec.MatchConstraints)
	},
	col("Mutations", func(p *mutatingPolicy) any { return int64(len(p.Spec.Mutations)) }),
	col("ParamKind", func(p *mutatingPolicy) any { return paramKindText(p.Spec.ParamKind) }),
)

var mutatingPolicyBindings = policyKind(validate.MutatingPolicyBinding,
	func(b *mutatingBinding) { defaultMatch(b.Spec.MatchResources) },
	col("PolicyName", func(b *mutatingBinding) any { return b.Spec.PolicyName }),
	col("ParamRef", func(b *mutatingBinding) any { return paramRefText(b.Spec.ParamRef) }),
)

// policyKind describes a kind of admission policy, or of binding.
func policyKind[T any](check func(validate.Field, *T, *T), defaults func(*T), columns ...column[T]) kind[T] {
	return kind[T]{
		clusterScoped:     true,
		categories:        []string{"api-extensions"},
		countsGenerations: true,
		needsVersion:      true,
		defaults:          defaults,
		validate:          check,
		columns:           append(columns, age[T]()),
	}
}

func defaultMatch(match *admissionv1.MatchResources) {
	if match == nil {
		return
	}
	orDefault(&match.MatchPolicy, new(admissionv1.Equivalent))
	orDefault(&match.NamespaceSelector, &metav1.LabelSelector{})
	orDefault(&match.ObjectSelector, &metav1.LabelSelector{})
	for _, rules := range [][]admissionv1.NamedRuleWithOperations{match.ResourceRules, match.ExcludeResourceRules} {
		for i := range rules {
			orDefault(&rules[i].Scope, new(admissionv1.AllScopes))
		}
	}
}

func paramKindText(kind *admissionv1.ParamKind) string {
	if kind == nil {
		return "<unset>"
	}
	return kind.APIVersion + "/" + kind.Kind
}

func paramRefText(ref *admissionv1.ParamRef) string {
	switch {
	case ref == nil:
		return "<unset>"
	case ref.Name != "":
		return cmp.Or(ref.Namespace, "*") + "/" + ref.Name
	default:
		return ref.Selector.String()
	}
}
