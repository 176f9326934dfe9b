package admit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	webhookerrors "k8s.io/apiserver/pkg/admission/plugin/webhook/errors"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/apiserver/pkg/warning"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

// webhook is a mutating or a validating webhook. A validating webhook has no reinvocation policy.
type webhook struct{ registrationv1.MutatingWebhook }

// AsMutating returns a copy of the webhooks of a mutating or a validating configuration.
// It uses the mutating type for both, because that type has all the fields.
func AsMutating(configuration runtime.Object) []registrationv1.MutatingWebhook {
	var both registrationv1.MutatingWebhookConfiguration
	data, _ := json.Marshal(configuration) // It was decoded from JSON.
	_ = json.Unmarshal(data, &both)
	return both.Webhooks
}

// webhooksIn returns the webhooks of the configurations of type T that may see a request.
// Webhooks are never called for webhook configurations, so a broken webhook can always be removed.
func webhooksIn[T any](cluster object.Reader, a admission.Attributes) (hooks []webhook) {
	if rules.IsExemptAdmissionConfigurationResource(a) {
		return nil
	}
	for _, stored := range cluster.List(object.ResourceOf[T](), "") {
		for _, hook := range object.As[registrationv1.MutatingWebhookConfiguration](stored).Webhooks {
			hooks = append(hooks, webhook{hook})
		}
	}
	return hooks
}

// review is one request on its way through the webhooks.
type review struct {
	admission.Attributes
	types   admission.ObjectInterfaces
	backend *registry.Backend
	// versions lists the served versions of the resource.
	versions []*registry.Resource
}

// mutate calls each mutating webhook in order. If any of them changed the object, there is a second round.
// The built-in plugins run again, and so does each webhook that asks for reinvocation and has missed a change.
func (r review) mutate(ctx context.Context, builtIn func() error) error {
	hooks := webhooksIn[registrationv1.MutatingWebhookConfiguration](r.backend, r)
	changes := 0
	// seen holds, for each webhook that has been called, how many of the changes it has seen.
	seen := map[int]int{}
	for round := 0; round < 2 && (round == 0 || changes > 0); round++ {
		if err := builtIn(); err != nil {
			return err
		}
		for i, hook := range hooks {
			if round > 0 {
				known, called := seen[i]
				missedChange := called && known != changes
				if !missedChange || *hook.ReinvocationPolicy != registrationv1.IfNeededReinvocationPolicy {
					continue
				}
			}
			request, patch, err := r.callIfMatches(ctx, hook, true)
			if err != nil {
				return err
			}
			changed, err := r.applyPatch(request, patch)
			if err != nil {
				return apierrors.NewInternalError(err)
			}
			if changed {
				changes++
			}
			if request != nil {
				seen[i] = changes
			}
		}
	}
	return nil
}

func (r review) validate(ctx context.Context) error {
	for _, hook := range webhooksIn[registrationv1.ValidatingWebhookConfiguration](r.backend, r) {
		if _, _, err := r.callIfMatches(ctx, hook, false); err != nil {
			return err
		}
	}
	return nil
}

// callIfMatches calls a webhook if it matches the request. It returns what was sent, and the patch in the response.
func (r review) callIfMatches(
	ctx context.Context, hook webhook, mutating bool,
) (request *admissionv1.AdmissionRequest, patch []byte, err error) {
	resource, matches := r.matchRules(hook)
	if !matches || !r.matchSelectors(hook) {
		return nil, nil, nil
	}
	kind := r.GetKind()
	if kind.Group == resource.Group {
		kind.Version = resource.Version
	}
	versioned, err := admission.NewVersionedAttributes(r.Attributes, kind, r.types)
	if err != nil {
		return nil, nil, apierrors.NewInternalError(err)
	}
	if met, err := hook.conditionsMet(ctx, versioned); !met {
		return nil, nil, err
	}
	if request, err = r.newRequest(resource, versioned); err != nil {
		return nil, nil, apierrors.NewInternalError(err)
	}

	response, err := hook.call(r.backend, request)
	r.backend.Trace.Called(hook.traceEntry(mutating, response, err))
	if err != nil && *hook.FailurePolicy == registrationv1.Ignore {
		if notRun, ok := errors.AsType[registry.NotRunError](err); ok {
			const format = "%v The request skipped the webhook %q, because its failurePolicy is Ignore."
			warning.AddWarning(ctx, "", fmt.Sprintf(format, notRun, hook.Name))
		}
		return nil, nil, nil
	}
	if err != nil {
		err = fmt.Errorf("failed calling webhook %q: failed to call webhook: %w", hook.Name, err)
		return nil, nil, apierrors.NewInternalError(err)
	}
	for _, text := range response.Warnings {
		warning.AddWarning(ctx, "", text)
	}
	if !response.Allowed {
		return nil, nil, webhookerrors.ToStatusErr(hook.Name, response.Result)
	}
	return request, response.Patch, nil
}

func (r review) newRequest(
	resource schema.GroupVersionResource, versioned *admission.VersionedAttributes,
) (*admissionv1.AdmissionRequest, error) {
	request := cel.CreateAdmissionRequest(r.Attributes, metav1.GroupVersionResource(resource),
		metav1.GroupVersionKind(versioned.VersionedKind))
	request.UID = r.backend.Chance.UID()
	var err error
	if obj := versioned.VersionedObject.Object(); obj != nil {
		request.Object.Raw, err = json.Marshal(obj)
	}
	if old := versioned.VersionedOldObject.Object(); old != nil && err == nil {
		request.OldObject.Raw, err = json.Marshal(old)
	}
	return request, err
}

// applyPatch patches the object in the version that the webhook saw, and converts the result into the request's object.
func (r review) applyPatch(request *admissionv1.AdmissionRequest, patch []byte) (changed bool, err error) {
	if len(patch) == 0 {
		return false, nil
	}
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return false, err
	}
	patched, err := operations.Apply(request.Object.Raw)
	if err != nil {
		return false, err
	}
	next, err := r.types.GetObjectCreater().New(schema.GroupVersionKind(request.Kind))
	if err != nil {
		return false, err
	}
	if err := utiljson.Unmarshal(patched, next); err != nil {
		return false, err
	}
	r.types.GetObjectDefaulter().Default(next)
	changed = !jsonpatch.Equal(patched, request.Object.Raw)
	if changed {
		r.backend.Trace.Patched(request.Object.Raw, patched)
	}
	return changed, r.types.GetObjectConvertor().Convert(next, r.GetObject(), nil)
}
