package sail

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

const images = "registry.istio.io/release/"

// reconcileRevision keeps istiod and the objects that it needs, and reports whether it is ready and in use.
func reconcileRevision(c *loop.Context, r *revision) (loop.Result, error) {
	if r.DeletionTimestamp != nil {
		return loop.Result{}, nil
	}
	var decision observe.Decision
	var err error
	problem := fmt.Errorf("namespace %q doesn't exist", r.Spec.Namespace)
	if object.Get[corev1.Namespace](c, "", r.Spec.Namespace) != nil {
		decision, err = kit.CreateOrUpdateAll(c, r.children()...)
		problem = err
	}

	next := new(*r)
	status := &next.Status
	status.ObservedGeneration = r.Generation
	status.State = "Healthy"
	reconciled := kit.When("Reconciled", true, "", "")
	ready := kit.When("Ready", true, "", "")
	if !kit.RolledOut(object.Get[appsv1.Deployment](c, r.Spec.Namespace, r.named("istiod"))) {
		status.State = "IstiodNotReady"
		ready = kit.When("Ready", false, "IstiodNotReady", "not all istiod pods are ready")
	}
	if problem != nil {
		status.State = "ReconcileError"
		reconciled = kit.When("Reconciled", false, "ReconcileError", "error reconciling resource: "+problem.Error())
	}
	namespaces := c.List(object.ResourceOf[corev1.Namespace](), "")
	inUse := slices.ContainsFunc(namespaces, object.Matching(labels.SelectorFromSet(r.injectedWhere())))
	status.Conditions.Set(c, reconciled)
	status.Conditions.Set(c, ready)
	status.Conditions.Set(c, kit.When("DependenciesHealthy", true, "", ""))
	status.Conditions.Set(c, kit.When("InUse", inUse, "", ""))
	return loop.Result{Decision: decision}, cmp.Or(c.Patch(r, next, "status"), err)
}

// named appends the revision's name to base, unless the revision is named default.
func (r *revision) named(base string) string { return strings.TrimSuffix(base+"-"+r.Name, "-default") }

// injectedWhere returns the labels of the namespaces whose pods get this revision's proxy.
func (r *revision) injectedWhere() labels.Set {
	if r.Name == "default" {
		return labels.Set{"istio-injection": "enabled"}
	}
	return labels.Set{"istio.io/rev": r.Name}
}

func (r *revision) children() []metav1.Object {
	ours := labels.Set{"app": "istiod", "istio.io/rev": r.Name}
	namespace := r.Spec.Namespace
	server := r.named("istiod")
	local := func(base string) metav1.ObjectMeta {
		meta := kit.Child(r, r.named(base), ours)
		meta.Namespace = namespace
		return meta
	}
	role := kit.Child(r, r.named("istiod-clusterrole")+"-"+namespace, ours)
	calling := func(path string) registrationv1.WebhookClientConfig {
		service := &registrationv1.ServiceReference{Namespace: namespace, Name: server, Path: &path}
		return registrationv1.WebhookClientConfig{Service: service}
	}
	on := func(resource string, groups ...string) []registrationv1.RuleWithOperations {
		return []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.Create},
			Rule: registrationv1.Rule{
				APIGroups: groups, APIVersions: []string{"*"}, Resources: []string{resource},
			},
		}}
	}
	none := new(registrationv1.SideEffectClassNone)
	v1 := []string{"v1"}
	all := []string{"get", "list", "watch", "create", "patch"}
	pilot := images + "pilot:" + strings.TrimPrefix(r.Spec.Version, "v")
	return []metav1.Object{
		&corev1.ServiceAccount{ObjectMeta: local("istiod")},
		&rbacv1.ClusterRole{ObjectMeta: role, Rules: []rbacv1.PolicyRule{
			{
				APIGroups: []string{registrationv1.GroupName},
				Resources: []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"},
				Verbs:     all,
			},
			{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: all},
		}},
		kit.ClusterBinding(role, namespace, server),
		&corev1.ConfigMap{
			ObjectMeta: local("istio"),
			Data:       map[string]string{"mesh": "rootNamespace: " + namespace + "\n"},
		},
		&corev1.ConfigMap{
			ObjectMeta: local("istio-sidecar-injector"),
			Data:       map[string]string{"config": "policy: enabled\n"},
		},
		kit.Service(local("istiod"), ours, kit.Port("grpc-xds", 15010), kit.Port("https-dns", 15012),
			kit.Port("https-webhook", 443), kit.Port("http-monitoring", 15014)),
		kit.Deployment(local("istiod"), 1, kit.Running(server, "discovery", pilot)),
		&registrationv1.MutatingWebhookConfiguration{
			ObjectMeta: kit.Child(r, r.named("istio-sidecar-injector"), ours),
			Webhooks: []registrationv1.MutatingWebhook{{
				Name:                    "namespace.sidecar-injector.istio.io",
				ClientConfig:            calling("/inject"),
				Rules:                   on("pods", ""),
				SideEffects:             none,
				AdmissionReviewVersions: v1,
				NamespaceSelector:       &metav1.LabelSelector{MatchLabels: r.injectedWhere()},
			}},
		},
		&registrationv1.ValidatingWebhookConfiguration{
			ObjectMeta: kit.Child(r, r.named("istio-validator")+"-"+namespace, ours),
			Webhooks: []registrationv1.ValidatingWebhook{{
				Name:                    "rev.validation.istio.io",
				ClientConfig:            calling("/validate"),
				SideEffects:             none,
				AdmissionReviewVersions: v1,
				FailurePolicy:           new(registrationv1.Ignore),
				Rules: on("*",
					"networking.istio.io", "security.istio.io", "extensions.istio.io", "telemetry.istio.io"),
			}},
		},
	}
}
