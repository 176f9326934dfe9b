package kinds

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/apiserver/validate"
)

// hook points at the fields that mutating and validating webhooks share.
type hook struct {
	client    *admissionv1.WebhookClientConfig
	rules     []admissionv1.RuleWithOperations
	failure   **admissionv1.FailurePolicyType
	match     **admissionv1.MatchPolicyType
	selectors []**metav1.LabelSelector
	timeout   **int32
}

var (
	mutatingWebhooks   = webhookKind(validate.MutatingWebhooks, mutatingHooks)
	validatingWebhooks = webhookKind(validate.ValidatingWebhooks, validatingHooks)
)

func mutatingHooks(c *admissionv1.MutatingWebhookConfiguration) (hooks []hook) {
	for i := range c.Webhooks {
		w := &c.Webhooks[i]
		orDefault(&w.ReinvocationPolicy, new(admissionv1.NeverReinvocationPolicy))
		hooks = append(hooks, hook{&w.ClientConfig, w.Rules, &w.FailurePolicy, &w.MatchPolicy,
			[]**metav1.LabelSelector{&w.NamespaceSelector, &w.ObjectSelector}, &w.TimeoutSeconds})
	}
	return hooks
}

func validatingHooks(c *admissionv1.ValidatingWebhookConfiguration) (hooks []hook) {
	for i := range c.Webhooks {
		w := &c.Webhooks[i]
		hooks = append(hooks, hook{&w.ClientConfig, w.Rules, &w.FailurePolicy, &w.MatchPolicy,
			[]**metav1.LabelSelector{&w.NamespaceSelector, &w.ObjectSelector}, &w.TimeoutSeconds})
	}
	return hooks
}

func webhookKind[T any](check func(validate.Field, *T, *T), hooks func(*T) []hook) kind[T] {
	return kind[T]{
		clusterScoped:     true,
		categories:        []string{"api-extensions"},
		countsGenerations: true,
		needsVersion:      true,
		validate:          check,
		defaults: func(c *T) {
			for _, h := range hooks(c) {
				h.fillDefaults()
			}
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
