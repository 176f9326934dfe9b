package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission/plugin/cel"

	"oplab/sim/internal/apiserver/policy"
)

// ValidatingPolicy follows ValidateValidatingAdmissionPolicy.
func ValidatingPolicy(f Field, p, old *admissionv1.ValidatingAdmissionPolicy) {
	f, spec := f.child("spec"), p.Spec
	if old != nil && !differ(spec, old.Spec) || !smallEnough(f, p) {
		return
	}
	policyScope(f, spec.FailurePolicy, spec.ParamKind, spec.MatchConstraints)
	compiler := policyInputs(f, spec.ParamKind, spec.MatchConditions, spec.Variables)
	for _, name := range []string{"validations", "auditAnnotations"} {
		f.child(name).need(len(spec.Validations)+len(spec.AuditAnnotations) > 0,
			"validations or auditAnnotations must contain at least one item")
	}
	for i, v := range spec.Validations {
		policyValidation(f.child("validations").index(i), compiler, v)
	}
	auditAnnotations(f.child("auditAnnotations"), compiler, p.Name, spec.AuditAnnotations)
}

// MutatingPolicy follows ValidateMutatingAdmissionPolicy.
func MutatingPolicy(f Field, p, old *admissionv1.MutatingAdmissionPolicy) {
	f, spec := f.child("spec"), p.Spec
	if old != nil && !differ(spec, old.Spec) || !smallEnough(f, p) {
		return
	}
	policyScope(f, spec.FailurePolicy, spec.ParamKind, spec.MatchConstraints)
	noDeletions(f.child("matchConstraints"), spec.MatchConstraints)
	compiler := policyInputs(f, spec.ParamKind, spec.MatchConditions, spec.Variables)
	f.child("mutations").need(len(spec.Mutations) > 0, "mutations must contain at least one item")
	for i, m := range spec.Mutations {
		policyMutation(f.child("mutations").index(i), compiler, m)
	}
	if at := f.child("reinvocationPolicy"); at.need(spec.ReinvocationPolicy != "") {
		oneOf(at, spec.ReinvocationPolicy, admissionv1.IfNeededReinvocationPolicy, admissionv1.NeverReinvocationPolicy)
	}
}

// smallEnough checks the lab's own limits. It must pass before anything is compiled.
func smallEnough(f Field, p runtime.Object) bool {
	size := policy.SizeOf(p)
	tooLarge := size.Expressions > policy.MaxExpressions || size.Characters > policy.MaxCharacters
	const format = "the lab accepts at most %d expressions in a policy, with %d KiB of text in all"
	f.forbiddenIf(tooLarge, fmt.Sprintf(format, policy.MaxExpressions, policy.MaxCharacters>>10))
	return !tooLarge
}

// policyScope checks the fields that say which requests a policy of either kind sees, and with which parameters.
func policyScope(
	f Field, onFailure *admissionv1.FailurePolicyType, params *admissionv1.ParamKind, match *admissionv1.MatchResources,
) {
	nilOrOneOf(f.child("failurePolicy"), onFailure, admissionv1.Fail, admissionv1.Ignore)
	if params != nil {
		paramKind(f.child("paramKind"), *params)
	}
	if at := f.child("matchConstraints"); at.need(match != nil) {
		matchResources(at, match)
		at.child("resourceRules").need(len(match.ResourceRules) > 0)
	}
}

func paramKind(f Field, kind admissionv1.ParamKind) {
	joined := func(rule format, value string) string { return strings.Join(rule(value), ",") }
	group, version, hasGroup := strings.Cut(kind.APIVersion, "/")
	if !hasGroup {
		group, version = "", group
	}
	switch at := f.child("apiVersion"); {
	case !at.need(kind.APIVersion != ""):
	case strings.Contains(version, "/"):
		at.invalid(kind.APIVersion, "unexpected GroupVersion string: "+kind.APIVersion)
	default:
		problems := joined(dnsSubdomain, group)
		at.invalidIf(group != "" && problems != "", group, problems)
		at.invalidIf(version == "", kind.APIVersion, "version must be specified")
		problems = joined(validation.IsDNS1035Label, version)
		at.invalidIf(version != "" && problems != "", version, problems)
	}
	if at := f.child("kind"); at.need(kind.Kind != "") {
		problems := joined(validation.IsDNS1035Label, strings.ToLower(kind.Kind))
		at.invalidIf(problems != "", kind.Kind, "may have mixed case, but should otherwise match: "+problems)
	}
}

var (
	celIdentifier = regexp.MustCompile(`^[_a-zA-Z][_a-zA-Z0-9]*$`)
	celKeywords   = strings.Fields("as break const continue else false for function if import in let loop " +
		"namespace null package return true var void while")
)

// policyInputs checks a policy's match conditions and variables. It returns a compiler that knows the variables.
func policyInputs(
	f Field, params *admissionv1.ParamKind, conditions []admissionv1.MatchCondition, variables []admissionv1.Variable,
) *policy.Compiler {
	const maxConditions = 64
	compiler := policy.NewCompiler(params)
	if len(conditions) > maxConditions {
		f.add(field.TooMany(f.child("matchConditions").path, len(conditions), maxConditions))
	}
	// The conditions come first, because they may not use the variables.
	names := sets.New[string]()
	for i, condition := range conditions {
		at := f.child("matchConditions").index(i)
		condition.Expression = strings.TrimSpace(condition.Expression)
		if at.child("expression").need(condition.Expression != "") {
			compiles(at.child("expression"), compiler.Condition(condition))
		}
		at.child("name").required(qualifiedName, condition.Name)
		if condition.Name != "" {
			unique(at.child("name"), names, condition.Name)
		}
	}
	for i, v := range variables {
		at := f.child("variables").index(i)
		if at.child("name").need(!isBlank(v.Name), "name is not specified") {
			valid := celIdentifier.MatchString(v.Name) && !slices.Contains(celKeywords, v.Name)
			at.child("name").invalidIf(!valid, v.Name, "must be a valid CEL identifier")
		}
		if at.child("expression").need(!isBlank(v.Expression), "expression is not specified") {
			compiles(at.child("expression"), compiler.Variable(v))
		}
	}
	return compiler
}

func policyValidation(f Field, compiler *policy.Compiler, v admissionv1.Validation) {
	const blank = "must be non-empty if specified"
	if at := f.child("expression"); at.need(!isBlank(v.Expression), "expression is not specified") {
		compiles(at, compiler.Validation(v))
	}
	if at := f.child("messageExpression"); isBlank(v.MessageExpression) {
		at.invalidIf(v.MessageExpression != "", v.MessageExpression, blank)
	} else {
		compiles(at, compiler.Message(v))
	}
	f.child("message").invalidIf(v.Message != "" && isBlank(v.Message), v.Message, blank)
	f.child("message").invalidIf(strings.ContainsAny(strings.TrimSpace(v.Message), "\r\n"), v.Message,
		"must not contain line breaks")
	nilOrOneOf(f.child("reason"), v.Reason,
		metav1.StatusReasonForbidden, metav1.StatusReasonInvalid, metav1.StatusReasonRequestEntityTooLarge)
}

func auditAnnotations(f Field, compiler *policy.Compiler, policyName string, all []admissionv1.AuditAnnotation) {
	const most, longest = 20, 5 << 10
	f.invalidIf(len(all) > most, all, fmt.Sprintf("must not have more than %d auditAnnotations", most))
	keys := sets.New[string]()
	for i, annotation := range all {
		f.index(i).child("key").is(qualifiedName, policyName+"/"+annotation.Key)
		at, length := f.index(i).child("valueExpression"), len(strings.TrimSpace(annotation.ValueExpression))
		if at.need(length > 0, "valueExpression is not specified") &&
			at.need(length <= longest, fmt.Sprintf("must not exceed %d bytes in length", longest)) {
			compiles(at, compiler.AuditAnnotation(annotation))
		}
		unique(f.index(i).child("key"), keys, annotation.Key)
	}
}

func policyMutation(f Field, compiler *policy.Compiler, m admissionv1.Mutation) {
	at := f.child("patchType")
	if !at.need(m.PatchType != "") ||
		!oneOf(at, m.PatchType, admissionv1.PatchTypeApplyConfiguration, admissionv1.PatchTypeJSONPatch) {
		return
	}
	// The two kinds of patch have the same fields.
	chosen, other := m.JSONPatch, (*admissionv1.JSONPatch)(m.ApplyConfiguration)
	chosenName, otherName := "jsonPatch", "applyConfiguration"
	if m.PatchType == admissionv1.PatchTypeApplyConfiguration {
		chosen, other = other, chosen
		chosenName, otherName = otherName, chosenName
	}
	rule := "be specified when patchType is " + string(m.PatchType)
	at = f.child(chosenName)
	if at.need(chosen != nil, "must "+rule) && at.child("expression").need(!isBlank(chosen.Expression)) {
		compiles(at.child("expression"), compiler.Mutation(m))
	}
	f.child(otherName).invalidIf(other != nil, "{"+otherName+"}", "must not "+rule)
}

// compiles adds an expression's compile error, if it has one.
func compiles(f Field, result cel.CompilationResult) {
	if result.Error != nil {
		f.invalid(result.ExpressionAccessor.GetExpression(), result.Error.Detail)
	}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
