package certmanager

import (
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

const authorityFlag = "dynamic-serving-ca-secret-name"

// webhook returns the program that checks writes to cert-manager's kinds. It runs in a pod of its own.
// While that pod is down, nobody can write these kinds, not even the controller.
func webhook() *loop.Program {
	validators := map[string]loop.Webhook{
		"Certificate": kit.Validating(validateCertificate), "CertificateRequest": kit.Validating(validateRequest),
		"Issuer": kit.Validating(validateIssuer), "ClusterIssuer": kit.Validating(validateIssuer),
	}
	return &loop.Program{
		Name:  "cert-manager-webhook",
		Image: observe.Image{Repository: images + "webhook"},
		Logs:  klog("cert-manager.webhook"),
		Local: kit.Always,
		Start: func(c *loop.Context) error {
			c.Log("info", "starting cert-manager webhook", "version", c.Version())
			return nil
		},
		Prepare: func(c *loop.Context) (time.Duration, error) { return 0, serveTLS(c) },
		Controllers: []*loop.Controller{{
			Name: "cert-manager-webhook", For: object.ResourceOf[corev1.Secret](),
			Reconcile: func(c *loop.Context, key loop.Key) (loop.Result, error) {
				if key.Name != c.Flag(authorityFlag) {
					return loop.Result{}, nil
				}
				return loop.Result{}, serveTLS(c)
			},
		}},
		Webhooks: map[string]loop.Webhook{
			"/mutate": kit.Mutating(func(r *request, sent *admissionv1.AdmissionRequest) {
				r.Spec.Username = sent.UserInfo.Username
				r.Spec.Groups = sent.UserInfo.Groups
			}),
			"/validate": func(sent *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
				if validate := validators[sent.Kind.Kind]; validate != nil {
					return validate(sent)
				}
				return kit.Allow(sent)
			},
		},
	}
}

// serveTLS keeps the webhook's certificate authority in a Secret, where the cainjector finds it.
func serveTLS(c *loop.Context) error {
	if kit.ServeOLMCertificate(c) {
		return nil
	}
	secret := object.Get[corev1.Secret](c, c.Pod().Namespace, c.Flag(authorityFlag))
	if secret == nil {
		authority, err := kit.NewAuthority(c, "cert-manager-webhook-ca")
		if err != nil {
			return err
		}
		secret = &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Namespace:   c.Pod().Namespace,
				Name:        c.Flag(authorityFlag),
				Annotations: map[string]string{annotationInjectable: "true"},
			},
			Data: map[string][]byte{
				caKey:                   authority.Certificate,
				corev1.TLSCertKey:       authority.Certificate,
				corev1.TLSPrivateKeyKey: authority.Key,
			},
		}
		if err := c.Create(secret); err != nil {
			return err
		}
		c.Log("info", "Updated cert-manager TLS certificate", "logger", name)
	}
	c.ServeTLS(secret.Data[caKey])
	return nil
}
