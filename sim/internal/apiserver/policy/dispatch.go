package policy

import (
	"context"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	mutatingmetrics "k8s.io/apiserver/pkg/admission/plugin/policy/mutating/metrics"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	validatingmetrics "k8s.io/apiserver/pkg/admission/plugin/policy/validating/metrics"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

var (
	validatingPolicies = object.ResourceOf[validating.Policy]()
	mutatingPolicies   = object.ResourceOf[mutating.Policy]()
)

// Validate follows the ValidatingAdmissionPolicy plugin.
func Validate(ctx context.Context, server Server, a admission.Attributes, o admission.ObjectInterfaces) error {
	bindings := object.List[validating.PolicyBinding](registry.From(ctx), "")
	if len(bindings) == 0 || isExempt(a) {
		return nil
	}
	// Upstream keeps metrics under the names of policies and bindings. Nothing reads them, and they would never shrink.
	defer validatingmetrics.Metrics.Reset()
	c := newCluster(withBudget(ctx), server)
	hooks := hooksFor(c, bindings, validatorFor,
		validating.NewValidatingAdmissionPolicyAccessor, validating.NewValidatingAdmissionPolicyBindingAccessor)
	dispatcher := validating.NewDispatcher(c, generic.NewPolicyMatcher(matching.NewMatcher(namespaces{c}, nil)))
	return dispatch(c, dispatcher, hooks, a, o)
}

// Mutate follows the MutatingAdmissionPolicy plugin. If it changes the object, it asks for a second round of
// mutation in the request's reinvocation context.
func Mutate(ctx context.Context, server Server, a admission.Attributes, o admission.ObjectInterfaces) error {
	bindings := object.List[mutating.PolicyBinding](registry.From(ctx), "")
	if len(bindings) == 0 || isExempt(a) || a.GetOperation() == admission.Delete {
		return nil
	}
	defer mutatingmetrics.Metrics.Reset()
	c := newCluster(withBudget(ctx), server)
	hooks := hooksFor(c, bindings, mutatorFor,
		mutating.NewMutatingAdmissionPolicyAccessor, mutating.NewMutatingAdmissionPolicyBindingAccessor)
	dispatcher := mutating.NewDispatcher(c, matching.NewMatcher(namespaces{c}, nil), c)
	return dispatch(c, dispatcher, hooks, a, o)
}

// isExempt reports whether no policy may see a request. Policies and webhook configurations are exempt, so that a
// broken policy can always be removed. So are the reviews, which store nothing.
func isExempt(a admission.Attributes) bool {
	reviews := []string{authenticationv1.GroupName, authorizationv1.GroupName}
	return rules.IsExemptAdmissionConfigurationResource(a) || slices.Contains(reviews, a.GetResource().Group)
}

// pointerTo is the pointer type of an API type.
type pointerTo[T any] interface {
	*T
	runtime.Object
}

// hooksFor joins each policy with its bindings, in the order of the policies' names. A policy without a binding does
// nothing, and neither does a binding without a policy. It follows policySource.calculatePolicyData.
func hooksFor[T any, P pointerTo[T], B runtime.Object, E any](
	c *cluster, bindings []B, compiled func(*object.Object) E,
	readPolicy func(P) generic.PolicyAccessor, readBinding func(B) generic.BindingAccessor,
) (hooks []generic.PolicyHook[P, B, E]) {
	byPolicy := map[string][]B{}
	for _, binding := range bindings {
		name := readBinding(binding).GetPolicyName().Name
		byPolicy[name] = append(byPolicy[name], binding)
	}
	for _, stored := range c.backend.List(object.ResourceOf[T](), "") {
		if len(byPolicy[stored.Name]) == 0 {
			continue
		}
		hook := generic.PolicyHook[P, B, E]{
			Policy:    object.As[T](stored),
			Bindings:  byPolicy[stored.Name],
			Evaluator: compiled(stored),
		}
		if kind := readPolicy(hook.Policy).GetParamKind(); kind != nil {
			hook.ParamInformer, hook.ParamScope, hook.ConfigurationError = informerFor(c, kind)
		}
		hooks = append(hooks, hook)
	}
	return hooks
}

// dispatch runs the hooks. An exhausted budget refuses the request, whatever the policies' failurePolicy says.
func dispatch[H generic.Hook](
	c *cluster, dispatcher generic.Dispatcher[H], hooks []H, a admission.Attributes, o admission.ObjectInterfaces,
) error {
	err := dispatcher.Dispatch(c.ctx, a, withVersions{o, c}, hooks)
	if budgetFrom(c.ctx).exhausted() {
		return admission.NewForbidden(a, errOverBudget)
	}
	return err
}
