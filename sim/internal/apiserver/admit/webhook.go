package admit

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/admission"
	webhookerrors "k8s.io/apiserver/pkg/admission/plugin/webhook/errors"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/apiserver/pkg/warning"

	"oplab/internal/object"
	"oplab/sim/internal/apiserver/registry"
)

// webhook is a mutating or a validating webhook.
type webhook struct {
	registrationv1.ValidatingWebhook
	mutates bool
}

func mutating(cluster object.Reader) (hooks []webhook) {
	for _, configuration := range object.List[registrationv1.MutatingWebhookConfiguration](cluster, "") {
		for _, w := range configuration.Webhooks {
			hooks = append(hooks, webhook{mutates: true, ValidatingWebhook: registrationv1.ValidatingWebhook{
				Name: w.Name, ClientConfig: w.ClientConfig, Rules: w.Rules, FailurePolicy: w.FailurePolicy,
				NamespaceSelector: w.NamespaceSelector, ObjectSelector: w.ObjectSelector, TimeoutSeconds: w.TimeoutSeconds,
			}})
		}
	}
	return hooks
}

func validating(cluster object.Reader) (hooks []webhook) {
	for _, configuration := range object.List[registrationv1.ValidatingWebhookConfiguration](cluster, "") {
		for _, w := range configuration.Webhooks {
			hooks = append(hooks, webhook{ValidatingWebhook: w})
		}
	}
	return hooks
}

func callWebhooks(ctx context.Context, hooks []webhook, a admission.Attributes, o admission.ObjectInterfaces) error {
	// Webhooks never see their own configurations, so a broken one can always be removed.
	if rules.IsExemptAdmissionConfigurationResource(a) {
		return nil
	}
	backend := registry.From(ctx)
	for _, hook := range hooks {
		if !hook.matches(backend, a) {
			continue
		}
		request, err := newRequest(backend, a, o)
		if err != nil {
			return apierrors.NewInternalError(err)
		}
		response, err := hook.call(backend, request)
		if err != nil && *hook.FailurePolicy == registrationv1.Ignore {
			continue
		}
		if err != nil {
			return apierrors.NewInternalError(fmt.Errorf("failed calling webhook %q: failed to call webhook: %w", hook.Name, err))
		}
		for _, text := range response.Warnings {
			warning.AddWarning(ctx, "", text)
		}
		if !response.Allowed {
			return webhookerrors.ToStatusErr(hook.Name, response.Result)
		}
		if hook.mutates && len(response.Patch) > 0 {
			if err := applyPatch(request.Object.Raw, response.Patch, a, o); err != nil {
				return apierrors.NewInternalError(err)
			}
		}
	}
	return nil
}

func (w webhook) matches(cluster object.Reader, a admission.Attributes) bool {
	ruled := slices.ContainsFunc(w.Rules, func(rule registrationv1.RuleWithOperations) bool {
		return (&rules.Matcher{Rule: rule, Attr: a}).Matches()
	})
	if !ruled {
		return false
	}
	selected := func(selector *metav1.LabelSelector) bool {
		return slices.ContainsFunc([]runtime.Object{a.GetObject(), a.GetOldObject()}, func(obj runtime.Object) bool {
			var labels map[string]string
			if info, ok := obj.(metav1.Object); ok {
				labels = info.GetLabels()
			}
			return obj != nil && object.Selects(selector, labels)
		})
	}
	namespaces := corev1.Resource("namespaces")
	if a.GetResource().GroupResource() == namespaces {
		return selected(w.NamespaceSelector) && selected(w.ObjectSelector)
	}
	namespace := cluster.Get(namespaces, "", a.GetNamespace())
	return (namespace == nil || object.Selects(w.NamespaceSelector, namespace.Labels)) && selected(w.ObjectSelector)
}

func newRequest(backend *registry.Backend, a admission.Attributes, o admission.ObjectInterfaces) (*admissionv1.AdmissionRequest, error) {
	request := &admissionv1.AdmissionRequest{
		UID: backend.Chance.UID(), Kind: metav1.GroupVersionKind(a.GetKind()), Resource: metav1.GroupVersionResource(a.GetResource()),
		SubResource: a.GetSubresource(), Namespace: a.GetNamespace(), Name: a.GetName(),
		Operation: admissionv1.Operation(a.GetOperation()), DryRun: new(a.IsDryRun()),
		UserInfo: authenticationv1.UserInfo{Username: a.GetUserInfo().GetName(), Groups: a.GetUserInfo().GetGroups()},
	}
	encode := func(obj runtime.Object) ([]byte, error) {
		if obj == nil {
			return nil, nil
		}
		versioned, err := admission.ConvertToGVK(obj, a.GetKind(), o)
		if err != nil {
			return nil, err
		}
		return json.Marshal(versioned)
	}
	var err error
	if request.Object.Raw, err = encode(a.GetObject()); err != nil {
		return nil, err
	}
	request.OldObject.Raw, err = encode(a.GetOldObject())
	return request, err
}

func applyPatch(original, patch []byte, a admission.Attributes, o admission.ObjectInterfaces) error {
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return err
	}
	patched, err := operations.Apply(original)
	if err != nil {
		return err
	}
	next, err := o.GetObjectCreater().New(a.GetKind())
	if err != nil {
		return err
	}
	if err := utiljson.Unmarshal(patched, next); err != nil {
		return err
	}
	o.GetObjectDefaulter().Default(next)
	return o.GetObjectConvertor().Convert(next, a.GetObject(), nil)
}
