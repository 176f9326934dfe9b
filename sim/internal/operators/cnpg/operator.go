// Package cnpg simulates the CloudNativePG operator, which runs PostgreSQL.
//
// It is a good first operator to read. Start at reconcile.go: each pass looks at a Cluster's
// pods, claims and Jobs, takes the one step that is most needed, and reports. There is no
// Deployment or StatefulSet in between, so when the operator is down, nothing replaces a pod.
package cnpg

import (
	"cmp"
	"embed"
	"fmt"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/object"
	"oplab/internal/observe"
	"oplab/sim/internal/loop"
)

// Manifests holds the CRD, the operator and a sample.
//
//go:embed manifests
var Manifests embed.FS

const (
	operatorRepository = "ghcr.io/cloudnative-pg/cloudnative-pg"
	operatorVersion    = "1.30.0"
	postgresRepository = "ghcr.io/cloudnative-pg/postgresql"
	defaultImage       = postgresRepository + ":18.4-system-trixie"
	leaderLease        = "db9c8771.cnpg.io"
)

// Operator is what runs in the cnpg-controller-manager pod.
func Operator() *loop.Program {
	return &loop.Program{
		Name: "cnpg-operator", Image: observe.Image{Repository: operatorRepository, Subcommand: "controller"},
		Start: start, Operates: clusterKind,
		Controllers: []*loop.Controller{{
			Name: "cnpg-operator", Component: "cloudnative-pg", Agent: "manager", Reconcile: reconcile,
			For: object.ResourceOf[cluster](),
			Owns: []schema.GroupResource{
				object.ResourceOf[corev1.Pod](), object.ResourceOf[batchv1.Job](), object.ResourceOf[corev1.PersistentVolumeClaim](),
				object.ResourceOf[corev1.Service](), object.ResourceOf[corev1.Secret](), object.ResourceOf[policyv1.PodDisruptionBudget](),
			},
		}},
		Webhooks: map[string]loop.Webhook{
			"/mutate-postgresql-cnpg-io-v1-cluster":   mutate,
			"/validate-postgresql-cnpg-io-v1-cluster": validate,
		},
	}
}

// start is the operator's main function, up to the point where its controller runs.
func start(c *loop.Context) error {
	c.Log("info", "Starting CloudNativePG Operator", "version", operatorVersion)
	if err := secureWebhooks(c); err != nil {
		c.Log("error", "unable to setup PKI infrastructure", "error", err.Error())
		return err
	}
	// A controller cannot watch a kind that the API server has never heard of.
	if !c.Serves(clusterKind.GroupKind()) {
		err := fmt.Errorf("no matches for kind %q in version %q", clusterKind.Kind, clusterKind.GroupVersion())
		c.Log("error", "unable to create controller", "controller", clusterKind.Kind, "error", err.Error())
		return err
	}
	c.Log("info", "Starting Controller", "controller", "cluster")
	if _, err := ensure(c, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: c.Pod().Namespace, Name: leaderLease}}); err != nil {
		return err
	}
	return takeLease(c, leaderLease)
}

// secureWebhooks makes the webhooks' certificate, and tells the API server to trust it.
func secureWebhooks(c *loop.Context) error {
	named := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: c.Pod().Namespace, Name: name}
	}
	authority, _, err := ensureAuthority(c, named("cnpg-ca-secret"))
	if err != nil {
		return err
	}
	if _, err := ensureCertificate(c, named("cnpg-webhook-cert"), authority, "cnpg-webhook-service."+c.Pod().Namespace+".svc"); err != nil {
		return err
	}
	var mutating, validating error
	if current := object.Get[registrationv1.MutatingWebhookConfiguration](c, "", "cnpg-mutating-webhook-configuration"); current != nil {
		next := current.DeepCopy()
		for i := range next.Webhooks {
			next.Webhooks[i].ClientConfig.CABundle = authority.Certificate
		}
		mutating = c.Patch(current, next)
	}
	if current := object.Get[registrationv1.ValidatingWebhookConfiguration](c, "", "cnpg-validating-webhook-configuration"); current != nil {
		next := current.DeepCopy()
		for i := range next.Webhooks {
			next.Webhooks[i].ClientConfig.CABundle = authority.Certificate
		}
		validating = c.Patch(current, next)
	}
	return cmp.Or(mutating, validating)
}

// takeLease writes this pod's name into a Lease of its namespace.
func takeLease(c *loop.Context, name string) error {
	lease := object.Get[coordinationv1.Lease](c, c.Pod().Namespace, name)
	if lease == nil {
		return fmt.Errorf("lease %s does not exist", name)
	}
	lease = lease.DeepCopy()
	lease.Spec.HolderIdentity, lease.Spec.AcquireTime = new(c.Pod().Name), new(metav1.NewMicroTime(c.Now()))
	return c.Update(lease)
}
