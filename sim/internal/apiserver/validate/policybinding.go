package validate

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/sets"
)

// ValidatingPolicyBinding follows ValidateValidatingAdmissionPolicyBinding.
func ValidatingPolicyBinding(f Field, b, _ *admissionv1.ValidatingAdmissionPolicyBinding) {
	f = f.child("spec")
	policyBinding(f, b.Spec.PolicyName, b.Spec.ParamRef, b.Spec.MatchResources)

	f, actions := f.child("validationActions"), b.Spec.ValidationActions
	seen := sets.New[admissionv1.ValidationAction]()
	for i, action := range actions {
		oneOf(f.index(i), action, admissionv1.Audit, admissionv1.Deny, admissionv1.Warn)
		unique(f.index(i), seen, action)
	}
	f.invalidIf(seen.HasAll(admissionv1.Deny, admissionv1.Warn), actions, "must not contain both Deny and Warn "+
		"(repeating the same validation failure information in the API response and headers serves no purpose)")
	f.need(len(actions) > 0, "at least one validation action is required")
}

// MutatingPolicyBinding follows ValidateMutatingAdmissionPolicyBinding.
func MutatingPolicyBinding(f Field, b, _ *admissionv1.MutatingAdmissionPolicyBinding) {
	f = f.child("spec")
	policyBinding(f, b.Spec.PolicyName, b.Spec.ParamRef, b.Spec.MatchResources)
	noDeletions(f.child("matchResources"), b.Spec.MatchResources)
}

func policyBinding(f Field, policyName string, ref *admissionv1.ParamRef, match *admissionv1.MatchResources) {
	f.child("policyName").required(dnsSubdomain, policyName)
	if ref != nil {
		paramRef(f.child("paramRef"), ref)
	}
	if match != nil {
		matchResources(f.child("matchResources"), match)
	}
}

func paramRef(f Field, ref *admissionv1.ParamRef) {
	const exclusive = "name and selector are mutually exclusive"
	both := ref.Name != "" && ref.Selector != nil
	f.child("name").optional(content.IsPathSegmentName, ref.Name)
	f.child("name").forbiddenIf(both, exclusive)
	f.child("selector").selector(ref.Selector)
	f.child("selector").forbiddenIf(both, exclusive)
	f.need(ref.Name != "" || ref.Selector != nil, "one of name or selector must be specified")
	at, action := f.child("parameterNotFoundAction"), ref.ParameterNotFoundAction
	if at.need(action != nil && *action != "") {
		oneOf(at, *action, admissionv1.DenyAction, admissionv1.AllowAction)
	}
}

func matchResources(f Field, match *admissionv1.MatchResources) {
	nilOrOneOf(f.child("matchPolicy"), match.MatchPolicy, admissionv1.Equivalent, admissionv1.Exact)
	f.child("namespaceSelector").selector(match.NamespaceSelector)
	f.child("objectSelector").selector(match.ObjectSelector)
	namedRules(f.child("resourceRules"), match.ResourceRules)
	namedRules(f.child("excludeResourceRules"), match.ExcludeResourceRules)
}

func namedRules(f Field, rules []admissionv1.NamedRuleWithOperations) {
	for i, rule := range rules {
		names := sets.New[string]()
		for j, name := range rule.ResourceNames {
			at := f.index(i).child("resourceNames").index(j)
			at.is(content.IsPathSegmentName, name)
			unique(at, names, name)
		}
		webhookRule(f.index(i), rule.RuleWithOperations)
	}
}

// noDeletions checks the rules of a mutating policy or binding. A deletion has no object to change.
func noDeletions(f Field, match *admissionv1.MatchResources) {
	if match == nil {
		return
	}
	for _, rule := range match.ResourceRules {
		for _, operation := range rule.Operations {
			oneOf(f.child("resourceRules", "operations"), operation,
				admissionv1.OperationAll, admissionv1.Connect, admissionv1.Create, admissionv1.Update)
		}
	}
}
