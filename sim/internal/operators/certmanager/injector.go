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

// injector copies an authority into the webhook configurations that ask for it. Once it has, it can stop with no effect.
func injector() *loop.Program {
	return elected("cert-manager ca-injector", "cert-manager-cainjector-leader-election", &loop.Program{
		Name: "cert-manager-cainjector", Image: observe.Image{Repository: images + "cainjector"}, Logs: klog("cert-manager.cainjector"),
		Controllers: []*loop.Controller{
			injecting(object.ResourceOf[registrationv1.ValidatingWebhookConfiguration]()), injecting(object.ResourceOf[configuration]()),
		},
	})
}

func injecting(resource schema.GroupResource) *loop.Controller {
	inNamespace := func(cluster object.Reader, changed *object.Object) (keys []loop.Key) {
		for _, o := range cluster.List(resource, "") {
			if notes := object.As[configuration](o).Annotations; strings.HasPrefix(notes[annotationFromSecret]+notes[annotationFromCertificate], changed.Namespace+"/") {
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

func authorityFor(c *loop.Context, annotations map[string]string) []byte {
	namespace, secretName, direct := strings.Cut(annotations[annotationFromSecret], "/")
	if home, certName, found := strings.Cut(annotations[annotationFromCertificate], "/"); found {
		if cert := object.Get[certificate](c, home, certName); cert != nil {
			namespace, secretName, direct = home, cert.Spec.SecretName, false
		}
	}
	if secretName == "" {
		return nil
	}
	if secret := object.Get[corev1.Secret](c, namespace, secretName); secret != nil && (!direct || secret.Annotations[annotationInjectable] == "true") {
		return secret.Data[caKey]
	}
	return nil
}
