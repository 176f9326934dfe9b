package sail

import (
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// istiod returns Istio's control plane. In the lab it only injects the proxy into pods, and routes no traffic.
func istiod() *loop.Program {
	// trusting returns a controller that copies istiod's CA certificate into one kind of webhook configuration.
	trusting := func(resource schema.GroupResource) *loop.Controller {
		reconcile := func(c *loop.Context, key loop.Key) (loop.Result, error) {
			stored := c.Get(resource, "", key.Name)
			if stored == nil || stored.Labels["app"] != "istiod" {
				return loop.Result{}, nil
			}
			authority, err := serveTLS(c)
			if err == nil {
				_, err = kit.Trust(c, stored, authority, c.Pod().Namespace)
			}
			return loop.Result{}, err
		}
		return &loop.Controller{Name: "istiod-" + resource.Resource, For: resource, Reconcile: reconcile}
	}
	return &loop.Program{
		Name: "istiod", Agent: "pilot-discovery", Image: observe.Image{Repository: images + "pilot"},
		Controllers: []*loop.Controller{
			trusting(object.ResourceOf[registrationv1.MutatingWebhookConfiguration]()),
			trusting(object.ResourceOf[registrationv1.ValidatingWebhookConfiguration]()),
		},
		Webhooks: map[string]loop.Webhook{
			"/inject":   kit.Mutating(inject),
			"/validate": kit.Allow,
		},
	}
}

func serveTLS(c *loop.Context) ([]byte, error) {
	const secretName, certificate = "istio-ca-secret", "ca-cert.pem"
	secret := object.Get[corev1.Secret](c, c.Pod().Namespace, secretName)
	if secret == nil {
		authority, err := kit.NewAuthority(c, "cluster.local")
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.Pod().Namespace, Name: secretName}}
		secret.Data = map[string][]byte{certificate: authority.Certificate, "ca-key.pem": authority.Key}
		if err == nil {
			err = c.Create(secret)
		}
		if err != nil {
			return nil, err
		}
	}
	c.ServeTLS(secret.Data[certificate])
	return secret.Data[certificate], nil
}

// inject adds the proxy as a sidecar: an init container that keeps running.
func inject(pod *corev1.Pod, _ *admissionv1.AdmissionRequest) {
	isProxy := func(c corev1.Container) bool { return c.Name == "istio-proxy" }
	if pod.Labels["sidecar.istio.io/inject"] == "false" || slices.ContainsFunc(pod.Spec.InitContainers, isProxy) {
		return
	}
	added := kit.Containers(images+"proxyv2:1.30.3", "istio-init", "istio-proxy")
	added[1].RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	pod.Spec.InitContainers = append(added, pod.Spec.InitContainers...)
}
