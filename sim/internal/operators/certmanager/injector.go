package certmanager

import (
	"encoding/base64"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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

// injector returns the cainjector, which copies a CA certificate into each webhook configuration, CRD and APIService
// that asks for it. After the copy is made, the API server can call the Service even if the cainjector stops.
func injector() *loop.Program {
	election := func(c *loop.Context) *loop.Election {
		return electionFor(c, "cert-manager-cainjector-leader-election")
	}
	crds := schema.GroupResource{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"}
	apiServices := schema.GroupResource{Group: "apiregistration.k8s.io", Resource: "apiservices"}
	return elected("cert-manager ca-injector", election, &loop.Program{
		Name:  "cert-manager-cainjector",
		Image: observe.Image{Repository: images + "cainjector"},
		Logs:  klog("cert-manager.cainjector"),
		Controllers: []*loop.Controller{
			injecting(object.ResourceOf[registrationv1.ValidatingWebhookConfiguration](), intoWebhooks),
			injecting(object.ResourceOf[registrationv1.MutatingWebhookConfiguration](), intoWebhooks),
			injecting(crds, into("spec", "conversion", "webhook", "clientConfig")),
			injecting(apiServices, into("spec")),
		},
	})
}

// injection writes a CA certificate into an object, and reports whether that changed the object.
type injection func(c *loop.Context, stored *object.Object, authority []byte) (changed bool, err error)

func intoWebhooks(c *loop.Context, stored *object.Object, authority []byte) (bool, error) {
	return kit.Trust(c, stored, authority, "")
}

// into returns an injection that sets caBundle inside the field at a path, if the object has that field.
func into(path ...string) injection {
	return func(c *loop.Context, stored *object.Object, authority []byte) (bool, error) {
		found, _, _ := unstructured.NestedFieldNoCopy(stored.Fields(), path...)
		bundle := base64.StdEncoding.EncodeToString(authority)
		if parent, exists := found.(map[string]any); !exists || parent["caBundle"] == bundle {
			return false, nil
		}
		patch := map[string]any{"caBundle": bundle}
		for _, name := range slices.Backward(path) {
			patch = map[string]any{name: patch}
		}
		return true, c.MergeStored(stored, patch)
	}
}

// injecting returns the cainjector's controller for one kind.
func injecting(resource schema.GroupResource, inject injection) *loop.Controller {
	annotationsOf := func(o *object.Object) map[string]string {
		return object.As[metav1.PartialObjectMetadata](o).Annotations
	}
	inNamespace := func(cluster object.Reader, changed *object.Object) (keys []loop.Key) {
		for _, o := range cluster.List(resource, "") {
			annotations := annotationsOf(o)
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
			authority := authorityFor(c, annotationsOf(stored))
			if len(authority) == 0 {
				return loop.Result{}, nil
			}
			changed, err := inject(c, stored, authority)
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
