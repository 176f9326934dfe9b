package certmanager

import (
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

const (
	annotationFromSecret      = "cert-manager.io/inject-ca-from-secret"
	annotationFromCertificate = "cert-manager.io/inject-ca-from"
	annotationInjectable      = "cert-manager.io/allow-direct-injection"
)

// configuration has all the fields of either kind of webhook configuration.
type configuration = registrationv1.MutatingWebhookConfiguration

// injector returns the cainjector, which copies a CA certificate into each webhook configuration that asks for it.
// After the copy is made, the webhooks keep working even if the cainjector stops.
func injector() *loop.Program {
	return elected("cert-manager ca-injector", "cert-manager-cainjector-leader-election", &loop.Program{
		Name:  "cert-manager-cainjector",
		Image: observe.Image{Repository: images + "cainjector"},
		Logs:  klog("cert-manager.cainjector"),
		Controllers: []*loop.Controller{
			injecting(object.ResourceOf[registrationv1.ValidatingWebhookConfiguration]()),
			injecting(object.ResourceOf[configuration]()),
		},
	})
}

// injecting returns the cainjector's controller for one kind of webhook configuration.
func injecting(resource schema.GroupResource) *loop.Controller {
	inNamespace := func(cluster object.Reader, changed *object.Object) (keys []loop.Key) {
		for _, o := range cluster.List(resource, "") {
			annotations := object.As[configuration](o).Annotations
			source := annotations[annotationFromSecret] + annotations[annotationFromCertificate]
			if strings.HasPrefix(source, changed.Namespace+"/") {
				keys = append(keys, loop.KeyOf(o))
			}
		}
		return keys
	}
	return &loop.Controller{
		Name: "cainjector-" + resource.Resource, For: resource,
		Watches: []loop.Watch{loop.Watching[corev1.Secret](inNamespace), loop.Watching[certificate](inNamespace)},
		Reconcile: func(c *loop.Context, key loop.Key) (loop.Result, error) {
			stored := c.Get(resource, "", key.Name)
			if stored == nil {
				return loop.Result{}, nil
			}
			authority := authorityFor(c, object.As[configuration](stored).Annotations)
			if len(authority) == 0 {
				return loop.Result{}, nil
			}
			changed, err := kit.Trust(c, stored, authority, "")
			if changed && err == nil {
				c.Log("info", "Updated object", "logger", name, "kind", strings.ToLower(stored.Kind), "name", key.Name)
			}
			return loop.Result{}, err
		},
	}
}

// authorityFor returns the CA certificate that a webhook configuration's annotations ask for, or nil.
func authorityFor(c *loop.Context, annotations map[string]string) []byte {
	namespace, secretName, direct := strings.Cut(annotations[annotationFromSecret], "/")
	if certNamespace, certName, found := strings.Cut(annotations[annotationFromCertificate], "/"); found {
		if cert := object.Get[certificate](c, certNamespace, certName); cert != nil {
			namespace = certNamespace
			secretName = cert.Spec.SecretName
			direct = false
		}
	}
	if secretName == "" {
		return nil
	}
	secret := object.Get[corev1.Secret](c, namespace, secretName)
	if secret == nil {
		return nil
	}
	if direct && secret.Annotations[annotationInjectable] != "true" {
		// A Secret that is named directly must agree, or anyone could copy from any Secret.
		return nil
	}
	return secret.Data[caKey]
}
