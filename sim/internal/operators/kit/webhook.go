package kit

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/pki"
)

// Validating returns a webhook that refuses an object if check returns an error.
// When an object is created, old points to a zero value.
func Validating[T any](check func(obj, old *T) (warnings []string, err error)) loop.Webhook {
	return func(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
		var obj, old T
		var warnings []string
		err := json.Unmarshal(request.Object.Raw, &obj)
		if err == nil {
			// The old object may be missing, or may have been stored without validation.
			_ = json.Unmarshal(request.OldObject.Raw, &old)
			warnings, err = check(&obj, &old)
		}
		return respond(&admissionv1.AdmissionResponse{Warnings: warnings}, err)
	}
}

// Mutating returns a webhook that responds with a JSON patch. The patch has the changes that change makes to the spec.
func Mutating[T any](change func(obj *T, request *admissionv1.AdmissionRequest)) loop.Webhook {
	return func(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
		var obj T
		if err := json.Unmarshal(request.Object.Raw, &obj); err != nil {
			return respond(&admissionv1.AdmissionResponse{}, err)
		}
		before, _ := json.Marshal(&obj) // The object was decoded from JSON, so it can be encoded.
		change(&obj, request)
		after, _ := json.Marshal(&obj)
		// Merging keeps the fields that the Go type does not have.
		changes, diffErr := jsonpatch.CreateMergePatch(before, after)
		merged, mergeErr := jsonpatch.MergePatch(request.Object.Raw, changes)
		var whole struct {
			Spec json.RawMessage `json:"spec"`
		}
		err := errors.Join(diffErr, mergeErr, json.Unmarshal(merged, &whole))
		patch, _ := json.Marshal([]map[string]any{{"op": "add", "path": "/spec", "value": whole.Spec}})
		response := &admissionv1.AdmissionResponse{Patch: patch, PatchType: new(admissionv1.PatchTypeJSONPatch)}
		return respond(response, err)
	}
}

// Allow is a webhook that allows every request.
func Allow(*admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
	return &admissionv1.AdmissionResponse{Allowed: true}
}

func respond(response *admissionv1.AdmissionResponse, err error) *admissionv1.AdmissionResponse {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		response.Result = &status.ErrStatus
	} else if err != nil {
		response.Result = &metav1.Status{Message: err.Error()}
	}
	response.Allowed = err == nil
	return response
}

// Trust sets the caBundle of the webhooks in a mutating or validating webhook configuration, and reports whether that
// needed a write. If namespace is not empty, it changes only the webhooks whose Service is in that namespace.
func Trust(c *loop.Context, stored *object.Object, authority []byte, namespace string) (changed bool, err error) {
	hooks := slices.Clone(object.As[registrationv1.MutatingWebhookConfiguration](stored).Webhooks)
	for i := range hooks {
		client := &hooks[i].ClientConfig
		selected := namespace == "" || client.Service != nil && client.Service.Namespace == namespace
		if selected && !bytes.Equal(client.CABundle, authority) {
			client.CABundle = authority
			changed = true
		}
	}
	if !changed {
		return false, nil
	}
	return true, c.MergeStored(stored, map[string]any{"webhooks": hooks})
}

// OLM mounts a certificate in the pods of an operator that has webhooks.
// These are the name of the volume, and the key that holds the certificate authority.
const (
	OLMVolume    = "webhook-cert"
	OLMAuthority = "olmCAKey"
)

// ServeOLMCertificate makes the program's webhooks use the certificate from OLM, and reports whether there is one.
func ServeOLMCertificate(c *loop.Context) bool {
	authority := c.Mounted(OLMVolume)[OLMAuthority]
	c.ServeTLS(authority)
	return authority != nil
}

// NewAuthority returns a self-signed certificate authority that lasts a year.
func NewAuthority(c *loop.Context, name string) (pki.Pair, error) {
	return pki.Issue(c.Chance(), pki.Request{Name: name, NotBefore: c.Now(), Lifetime: 365 * 24 * time.Hour})
}
