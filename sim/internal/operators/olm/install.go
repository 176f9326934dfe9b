package olm

import (
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// install creates the operator's Deployments.
// A Deployment that the API server must call, for a webhook or an API, also gets a Service and a certificate.
func install(c *loop.Context, v *csv) error {
	var wanted []metav1.Object
	for _, d := range v.Spec.Install.Spec.Deployments {
		spec := d.Spec.DeepCopy()
		service := d.Name + "-service"
		hooks := slices.DeleteFunc(slices.Clone(v.Spec.Webhooks), func(w webhook) bool {
			return w.DeploymentName != d.Name
		})
		apis := slices.DeleteFunc(slices.Clone(v.Spec.APIServices.Owned), func(k ownedKind) bool {
			return k.DeploymentName != d.Name
		})
		if len(hooks)+len(apis) > 0 {
			secret, err := certificateFor(c, v, service+"-cert")
			if err != nil {
				return err
			}
			spec.Template.Spec.Volumes = append(spec.Template.Spec.Volumes,
				kit.SecretVolume(kit.OLMVolume, secret.Name))
			wanted = append(wanted, secret, kit.Service(v.local(service), spec.Template.Labels, kit.Port("https", 443)))
			for _, hook := range hooks {
				wanted = append(wanted, v.configuration(hook, service, secret.Data[kit.OLMAuthority]))
			}
			for _, api := range apis {
				wanted = append(wanted, &apiregistrationv1.APIService{
					ObjectMeta: v.global(api.Version + "." + api.Group),
					Spec: apiregistrationv1.APIServiceSpec{
						Group:                api.Group,
						Version:              api.Version,
						GroupPriorityMinimum: 2000,
						VersionPriority:      15,
						CABundle:             secret.Data[kit.OLMAuthority],
						Service: &apiregistrationv1.ServiceReference{
							Namespace: v.Namespace,
							Name:      service,
						},
					},
				})
			}
		}
		wanted = append(wanted, &appsv1.Deployment{ObjectMeta: v.local(d.Name), Spec: *spec})
	}
	_, err := kit.CreateOrUpdateAll(c, wanted...)
	return err
}

// certificateFor returns the Secret with a Service's certificate.
// It reuses the certificate of an earlier version, so that an upgrade does not break the webhooks.
func certificateFor(c *loop.Context, v *csv, name string) (*corev1.Secret, error) {
	secret := &corev1.Secret{ObjectMeta: v.local(name), Type: corev1.SecretTypeTLS}
	if existing := object.Get[corev1.Secret](c, v.Namespace, name); existing != nil {
		secret.Data = existing.Data
		return secret, nil
	}
	authority, err := kit.NewAuthority(c, "olm-selfsigned")
	secret.Data = map[string][]byte{
		kit.OLMAuthority:        authority.Certificate,
		corev1.TLSCertKey:       authority.Certificate,
		corev1.TLSPrivateKeyKey: authority.Key,
	}
	return secret, err
}

func (v *csv) configuration(hook webhook, service string, authority []byte) metav1.Object {
	meta := v.global(hook.GenerateName + "-" + v.Namespace)
	none := new(registrationv1.SideEffectClassNone)
	versions := []string{"v1"}
	client := registrationv1.WebhookClientConfig{
		CABundle: authority,
		Service:  &registrationv1.ServiceReference{Namespace: v.Namespace, Name: service, Path: hook.Path},
	}
	if hook.Type == "MutatingAdmissionWebhook" {
		return &registrationv1.MutatingWebhookConfiguration{
			ObjectMeta: meta,
			Webhooks: []registrationv1.MutatingWebhook{
				{
					Name:                    hook.GenerateName,
					ClientConfig:            client,
					Rules:                   hook.Rules,
					FailurePolicy:           hook.FailurePolicy,
					SideEffects:             none,
					AdmissionReviewVersions: versions,
				},
			},
		}
	}
	return &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: meta,
		Webhooks: []registrationv1.ValidatingWebhook{
			{
				Name:                    hook.GenerateName,
				ClientConfig:            client,
				Rules:                   hook.Rules,
				FailurePolicy:           hook.FailurePolicy,
				SideEffects:             none,
				AdmissionReviewVersions: versions,
			},
		},
	}
}

// cleanUp deletes the objects that the garbage collector cannot, and then removes the finalizer.
// The CRDs stay, and so does every object of their kinds.
func cleanUp(c *loop.Context, v *csv) error {
	for _, resource := range []schema.GroupResource{
		object.ResourceOf[registrationv1.MutatingWebhookConfiguration](),
		object.ResourceOf[registrationv1.ValidatingWebhookConfiguration](),
		object.ResourceOf[apiregistrationv1.APIService](),
		object.ResourceOf[rbacv1.ClusterRoleBinding](),
		object.ResourceOf[rbacv1.ClusterRole](),
	} {
		for _, o := range c.List(resource, "") {
			if o.Labels[labelOwner] != v.Name || o.Labels[labelOwnerNamespace] != v.Namespace {
				continue
			}
			if err := c.DeleteStored(o, metav1.DeletePropagationBackground); err != nil {
				return err
			}
		}
	}
	if err := copyInto(c, v, nil); err != nil {
		return err
	}
	_, err := kit.SetFinalizer(c, v, finalizer, false)
	return err
}
