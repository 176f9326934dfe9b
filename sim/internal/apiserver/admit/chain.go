// Package admit is the admission chain. It runs the built-in plugins that a default kube-apiserver
// runs for the kinds that the lab serves, and then the cluster's admission policies and webhooks.
// Quotas come last, so that a request is charged only if everything else has accepted it.
package admit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/admission"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/policy"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
)

// Chain runs admission for a request. The request's context says which cluster it is for.
type Chain struct {
	// Server gives policies and quotas access to other resources.
	Server policy.Server
	// Terminating is true for a custom resource whose CRD is being deleted.
	Terminating bool
	// Versions lists every version that the resource is served in.
	Versions []*registry.Resource
}

// Handles implements [admission.Interface].
func (Chain) Handles(admission.Operation) bool { return true }

// Admit runs before validation, and may change the object.
func (c Chain) Admit(ctx context.Context, a admission.Attributes, o admission.ObjectInterfaces) error {
	backend := registry.From(ctx)
	if t := backend.Trace; t != nil && t.Reached < observe.Mutate {
		t.Reached = observe.Mutate
		t.DryRun = a.IsDryRun()
		t.Admitted = a.GetObject()
		t.Subject.Kind = a.GetKind().Kind
		t.Subject.Name = a.GetName()
	}
	err := c.mutate(ctx, backend, a, o)
	if err == nil {
		backend.Trace.Reach(observe.Validate)
	}
	return err
}

func (c Chain) mutate(
	ctx context.Context, backend *registry.Backend, a admission.Attributes, o admission.ObjectInterfaces,
) error {
	if c.Terminating && a.GetOperation() == admission.Create {
		return admission.NewForbidden(a,
			errors.New("create not allowed while custom resource definition is terminating"))
	}
	if err := checkNamespace(backend, a); err != nil {
		return err
	}
	rounds := 0
	beforeWebhooks := func() error {
		if rounds++; rounds > 1 {
			a.GetReinvocationContext().SetIsReinvoke()
		}
		if err := runMutatingPlugins(backend, a); err != nil {
			return err
		}
		return policy.Mutate(ctx, c.Server, a, o)
	}
	if err := (review{a, o, backend, c.Versions}).mutate(ctx, beforeWebhooks); err != nil {
		return err
	}
	// A change by a webhook has caused a second round already. A change by a policy needs one too.
	if rounds == 1 && a.GetReinvocationContext().ShouldReinvoke() {
		return beforeWebhooks()
	}
	return nil
}

// Validate runs last, on the object as it would be stored.
func (c Chain) Validate(ctx context.Context, a admission.Attributes, o admission.ObjectInterfaces) error {
	backend := registry.From(ctx)
	backend.Trace.Reach(observe.Admit)
	err := c.validate(ctx, backend, a, o)
	if err == nil {
		backend.Trace.Reach(observe.Store)
	}
	return err
}

func (c Chain) validate(
	ctx context.Context, backend *registry.Backend, a admission.Attributes, o admission.ObjectInterfaces,
) error {
	if err := rbac.CheckEscalation(backend.Tree, a); err != nil {
		return err
	}
	if err := policy.CheckWrite(ctx, c.Server, a); err != nil {
		return err
	}
	if err := runValidatingPlugins(ctx, backend, a); err != nil {
		return err
	}
	if err := policy.Validate(ctx, c.Server, a, o); err != nil {
		return err
	}
	if err := (review{a, o, backend, c.Versions}).validate(ctx); err != nil {
		return err
	}
	return chargeQuotas(ctx, c.Server, a)
}

var immortalNamespaces = []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}

// checkNamespace follows the NamespaceLifecycle plugin.
func checkNamespace(cluster object.Reader, a admission.Attributes) error {
	namespaces := corev1.Resource("namespaces")
	if a.GetResource().GroupResource() == namespaces {
		if a.GetOperation() == admission.Delete && slices.Contains(immortalNamespaces, a.GetName()) {
			return admission.NewForbidden(a, fmt.Errorf("this namespace may not be deleted"))
		}
		return nil
	}
	if a.GetNamespace() == "" || a.GetOperation() == admission.Delete {
		return nil
	}
	namespace := cluster.Get(namespaces, "", a.GetNamespace())
	if namespace == nil {
		return apierrors.NewNotFound(namespaces, a.GetNamespace())
	}
	if !namespace.Deleting || a.GetOperation() != admission.Create {
		return nil
	}
	const format = "unable to create new content in namespace %s because it is being terminated"
	err := admission.NewForbidden(a, fmt.Errorf(format, namespace.Name))
	status := &apierrors.StatusError{}
	if errors.As(err, &status) {
		status.ErrStatus.Details.Causes = []metav1.StatusCause{{
			Type: corev1.NamespaceTerminatingCause, Field: "metadata.namespace",
			Message: fmt.Sprintf("namespace %s is being terminated", namespace.Name),
		}}
	}
	return err
}
