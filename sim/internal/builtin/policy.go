package builtin

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/openapi"
	"oplab/sim/internal/apiserver/policy"
	"oplab/sim/internal/loop"
)

func policyStatusController() *loop.Controller {
	return &loop.Controller{
		Name:      "validatingadmissionpolicy-status",
		Reconcile: reconcilePolicyStatus,
		For:       object.ResourceOf[admissionv1.ValidatingAdmissionPolicy](),
	}
}

// reconcilePolicyStatus checks the types in each generation of a policy. The result is only a warning in the status,
// and the policy is enforced whatever it says. It follows the validatingadmissionpolicystatus controller.
func reconcilePolicyStatus(c *loop.Context, key loop.Key) (loop.Result, error) {
	current := object.Get[admissionv1.ValidatingAdmissionPolicy](c, "", key.Name)
	if current == nil || current.Status.ObservedGeneration >= current.Generation {
		return done, nil
	}
	served := apiserver.Resources(c)
	warnings := policy.TypeCheck(current, served, openapi.Resolver{Cluster: c, Served: served})
	next := current.DeepCopy()
	next.Status.ObservedGeneration = current.Generation
	next.Status.TypeChecking = &admissionv1.TypeChecking{ExpressionWarnings: warnings}
	return done, c.UpdateStatus(current, next)
}
