package kinds

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// hook points at the fields that mutating and validating webhooks share.
type hook struct {
	client      *admissionv1.WebhookClientConfig
	rules       []admissionv1.RuleWithOperations
	failure     **admissionv1.FailurePolicyType
	match       **admissionv1.MatchPolicyType
	selectors   []**metav1.LabelSelector
	timeout     **int32
	sideEffects *admissionv1.SideEffectClass
	conditions  []admissionv1.MatchCondition
}

var mutatingWebhooks = webhookKind(func(c *admissionv1.MutatingWebhookConfiguration) (hooks []hook) {
	for i := range c.Webhooks {
		w := &c.Webhooks[i]
		orDefault(&w.ReinvocationPolicy, new(admissionv1.NeverReinvocationPolicy))
		hooks = append(hooks, hook{&w.ClientConfig, w.Rules, &w.FailurePolicy, &w.MatchPolicy,
			[]**metav1.LabelSelector{&w.NamespaceSelector, &w.ObjectSelector}, &w.TimeoutSeconds, w.SideEffects, w.MatchConditions})
	}
	return hooks
})

var validatingWebhooks = webhookKind(func(c *admissionv1.ValidatingWebhookConfiguration) (hooks []hook) {
	for i := range c.Webhooks {
		w := &c.Webhooks[i]
		hooks = append(hooks, hook{&w.ClientConfig, w.Rules, &w.FailurePolicy, &w.MatchPolicy,
			[]**metav1.LabelSelector{&w.NamespaceSelector, &w.ObjectSelector}, &w.TimeoutSeconds, w.SideEffects, w.MatchConditions})
	}
	return hooks
})

func webhookKind[T any](hooks func(*T) []hook) kind[T] {
	return kind[T]{
		clusterScoped: true, categories: []string{"api-extensions"},
		defaults: func(c *T) {
			for _, h := range hooks(c) {
				h.fillDefaults()
			}
		},
		validate: func(c *T) (errs field.ErrorList) {
			for i, h := range hooks(c) {
				errs = append(errs, h.validate(field.NewPath("webhooks").Index(i))...)
			}
			return errs
		},
		columns: []column[T]{col("Webhooks", func(c *T) any { return int64(len(hooks(c))) }), age[T]()},
	}
}

func (h hook) fillDefaults() {
	orDefault(h.failure, new(admissionv1.Fail))
	orDefault(h.match, new(admissionv1.Equivalent))
	orDefault(h.timeout, new(int32(10)))
	for _, selector := range h.selectors {
		orDefault(selector, &metav1.LabelSelector{})
	}
	for i := range h.rules {
		orDefault(&h.rules[i].Scope, new(admissionv1.AllScopes))
	}
	if h.client.Service != nil {
		orDefault(&h.client.Service.Port, new(int32(443)))
	}
}

func (h hook) validate(path *field.Path) field.ErrorList {
	errs := oneOf(path.Child("failurePolicy"), **h.failure, admissionv1.Fail, admissionv1.Ignore)
	if h.sideEffects == nil {
		errs = append(errs, field.Required(path.Child("sideEffects"), "must specify one of None, NoneOnDryRun"))
	}
	if (h.client.URL == nil) == (h.client.Service == nil) {
		errs = append(errs, field.Required(path.Child("clientConfig"), "exactly one of url or service is required"))
	}
	if len(h.conditions) > 0 {
		errs = append(errs, field.Forbidden(path.Child("matchConditions"), "match conditions are not simulated"))
	}
	return errs
}
