package policy

import (
	"regexp"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/cel/openapi/resolver"

	"oplab/sim/internal/apiserver/celsize"
	"oplab/sim/internal/apiserver/registry"
)

const (
	// maxCheckedKinds is upstream's limit on the kinds that a policy is checked against.
	maxCheckedKinds = 10
	// maxCheckedCharacters bounds the text that checking one policy compiles, to about a second of work.
	maxCheckedCharacters = 400_000
	// environmentCharacters is how much text can be compiled in the time that it takes to build a CEL environment.
	environmentCharacters = 1000
)

// typeSuffix finds the number that upstream takes from the wall clock, and adds to the name of an object's CEL type.
var typeSuffix = regexp.MustCompile(`\b([A-Z][A-Za-z]*)\d{4,9}\b`)

// TypeCheck checks a policy's expressions against the schemas of the kinds that its rules name.
// A rule with a wildcard is not checked, and a very large policy is checked against fewer kinds.
func TypeCheck(
	policy *registrationv1.ValidatingAdmissionPolicy, served []*registry.Resource, schemas resolver.SchemaResolver,
) []registrationv1.ExpressionWarning {
	if isRefused(policy.Spec) {
		return nil
	}
	limit := min(maxCheckedKinds, maxCheckedCharacters/charactersPerKind(policy))
	// Upstream tries every combination of a rule's groups, versions and resources. It is given only those that exist.
	mapper := meta.NewDefaultRESTMapper(nil)
	var rules []registrationv1.NamedRuleWithOperations
	for _, r := range served {
		named := func(rule registrationv1.NamedRuleWithOperations) bool {
			return slices.Contains(rule.APIGroups, r.Group) && slices.Contains(rule.APIVersions, r.Version) &&
				slices.Contains(rule.Resources, r.Resource)
		}
		if len(rules) < limit && slices.ContainsFunc(policy.Spec.MatchConstraints.ResourceRules, named) {
			singular := r.GroupVersion().WithResource(r.Singular)
			mapper.AddSpecific(r.GroupVersionKind(), r.GroupVersionResource, singular, meta.RESTScopeRoot)
			rules = append(rules, ruleFor(r))
		}
	}
	policy = policy.DeepCopy()
	policy.Spec.MatchConstraints.ResourceRules = rules

	checker := validating.TypeChecker{SchemaResolver: schemas, RestMapper: mapper}
	warnings := checker.Check(policy)
	for i := range warnings {
		warnings[i].Warning = typeSuffix.ReplaceAllString(warnings[i].Warning, "${1}0")
	}
	return warnings
}

// isRefused reports whether [celsize] refuses an expression that upstream's type checker would compile.
// A saved cluster may hold such a policy.
func isRefused(spec registrationv1.ValidatingAdmissionPolicySpec) bool {
	var sizes celsize.Scope
	for _, variable := range spec.Variables {
		if _, err := sizes.Declare(variable.Name, variable.Expression); err != nil {
			return true
		}
	}
	for _, v := range spec.Validations {
		for _, expression := range []string{v.Expression, v.MessageExpression} {
			if _, err := sizes.Check(expression); err != nil {
				return true
			}
		}
	}
	return false
}

// charactersPerKind estimates the work of checking a policy against one kind. For each expression, upstream builds
// an environment and compiles all the variables again.
func charactersPerKind(policy *registrationv1.ValidatingAdmissionPolicy) int {
	perExpression := environmentCharacters
	for _, variable := range policy.Spec.Variables {
		perExpression += len(variable.Expression)
	}
	size := SizeOf(policy)
	return size.Characters + perExpression*(size.Expressions-len(policy.Spec.Variables))
}

func ruleFor(r *registry.Resource) (rule registrationv1.NamedRuleWithOperations) {
	rule.APIGroups = []string{r.Group}
	rule.APIVersions = []string{r.Version}
	rule.Resources = []string{r.Resource}
	return rule
}
