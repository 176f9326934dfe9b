package validate

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	webhookutil "k8s.io/apiserver/pkg/util/webhook"

	"oplab/sim/internal/apiserver/admit"
)

// MutatingWebhooks follows ValidateMutatingWebhookConfiguration.
func MutatingWebhooks(f Field, c, _ *admissionv1.MutatingWebhookConfiguration) {
	webhooks(f.child("webhooks"), admit.AsMutating(c))
}

// ValidatingWebhooks follows ValidateValidatingWebhookConfiguration.
func ValidatingWebhooks(f Field, c, _ *admissionv1.ValidatingWebhookConfiguration) {
	webhooks(f.child("webhooks"), admit.AsMutating(c))
}

func webhooks(f Field, hooks []admissionv1.MutatingWebhook) {
	names := sets.New[string]()
	for i, hook := range hooks {
		webhook(f.index(i), hook)
		reviewVersions(f.index(i).child("admissionReviewVersions"), hook.AdmissionReviewVersions)
		if hook.Name != "" {
			unique(f.index(i).child("name"), names, hook.Name)
		}
	}
}

func webhook(f Field, hook admissionv1.MutatingWebhook) {
	f.add(validation.IsFullyQualifiedName(f.child("name").path, hook.Name)...)
	for i, rule := range hook.Rules {
		webhookRule(f.child("rules").index(i), rule)
	}
	nilOrOneOf(f.child("failurePolicy"), hook.FailurePolicy, admissionv1.Fail, admissionv1.Ignore)
	nilOrOneOf(f.child("matchPolicy"), hook.MatchPolicy, admissionv1.Equivalent, admissionv1.Exact)
	f.child("sideEffects").need(hook.SideEffects != nil, "must specify one of None, NoneOnDryRun")
	nilOrOneOf(f.child("sideEffects"), hook.SideEffects, admissionv1.SideEffectClassNone,
		admissionv1.SideEffectClassNoneOnDryRun)
	f.child("timeoutSeconds").invalidIf(*hook.TimeoutSeconds < 1 || *hook.TimeoutSeconds > 30, *hook.TimeoutSeconds,
		"the timeout value must be between 1 and 30 seconds")
	f.child("namespaceSelector").selector(hook.NamespaceSelector)
	f.child("objectSelector").selector(hook.ObjectSelector)
	nilOrOneOf(f.child("reinvocationPolicy"), hook.ReinvocationPolicy, admissionv1.IfNeededReinvocationPolicy,
		admissionv1.NeverReinvocationPolicy)

	switch at, url, service := f.child("clientConfig"), hook.ClientConfig.URL, hook.ClientConfig.Service; {
	case !at.need((url == nil) != (service == nil), "exactly one of url or service is required"):
	case url != nil:
		f.add(webhookutil.ValidateWebhookURL(at.child("url").path, *url, true)...)
	default:
		// Kubernetes swaps the name and the namespace, so it reports a missing namespace as a missing name.
		path := at.child("service").path
		f.add(webhookutil.ValidateWebhookService(path, service.Name, service.Namespace, service.Path, *service.Port)...)
	}
	matchConditions(f.child("matchConditions"), hook.MatchConditions)
}

func webhookRule(f Field, rule admissionv1.RuleWithOperations) {
	listOrAll(f.child("operations"), rule.Operations, "operations")
	for i, operation := range rule.Operations {
		oneOf(f.child("operations").index(i), operation, "*", admissionv1.Connect, admissionv1.Create,
			admissionv1.Delete, admissionv1.Update)
	}
	listOrAll(f.child("apiGroups"), rule.APIGroups, "API groups")
	listOrAll(f.child("apiVersions"), rule.APIVersions, "API versions")
	for i, version := range rule.APIVersions {
		f.child("apiVersions").index(i).need(version != "")
	}
	f.child("resources").need(len(rule.Resources) > 0)
	for i, resource := range rule.Resources {
		f.child("resources").index(i).need(resource != "")
	}
	nilOrOneOf(f.child("scope"), rule.Scope, admissionv1.AllScopes, admissionv1.ClusterScope,
		admissionv1.NamespacedScope)
}

func listOrAll[S ~string](f Field, values []S, what string) {
	f.need(len(values) > 0)
	f.invalidIf(len(values) > 1 && slices.Contains(values, "*"), values,
		"if '*' is present, must not specify other "+what)
}

func reviewVersions(f Field, versions []string) {
	if !f.need(len(versions) > 0, "must specify one of v1, v1beta1") {
		return
	}
	seen := sets.New[string]()
	for i, version := range versions {
		f.index(i).invalidIf(seen.Has(version), version, "duplicate version")
		f.index(i).is(validation.IsDNS1035Label, version)
		seen.Insert(version)
	}
	f.invalidIf(!seen.HasAny("v1", "v1beta1"), versions, "must include at least one of v1, v1beta1")
}

func matchConditions(f Field, conditions []admissionv1.MatchCondition) {
	const most = 64
	if len(conditions) > most {
		f.add(field.TooMany(f.path, len(conditions), most))
		return
	}
	names := sets.New[string]()
	for i, condition := range conditions {
		at := f.index(i)
		if at.child("expression").need(strings.TrimSpace(condition.Expression) != "") {
			at.child("expression").is(admit.ConditionProblems, strings.TrimSpace(condition.Expression))
		}
		at.child("name").required(qualifiedName, condition.Name)
		unique(at.child("name"), names, condition.Name)
	}
}
