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

// Validating returns a webhook that refuses an object when check does. Old is the zero value for a new one.
func Validating[T any](check func(obj, old *T) (warnings []string, err error)) loop.Webhook {
	return func(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
		var obj, old T
		var warnings []string
		err := json.Unmarshal(request.Object.Raw, &obj)
		if err == nil {
			_ = json.Unmarshal(request.OldObject.Raw, &old) // There may be none, or one that was stored unchecked.
			warnings, err = check(&obj, &old)
		}
		return answer(&admissionv1.AdmissionResponse{Warnings: warnings}, err)
	}
}

// Mutating returns a webhook that answers with a JSON patch for what change does to an object's spec.
func Mutating[T any](change func(obj *T, request *admissionv1.AdmissionRequest)) loop.Webhook {
	return func(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
		var obj T
		if err := json.Unmarshal(request.Object.Raw, &obj); err != nil {
			return answer(&admissionv1.AdmissionResponse{}, err)
		}
		before, _ := json.Marshal(&obj) // It came from JSON.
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
		return answer(&admissionv1.AdmissionResponse{Patch: patch, PatchType: new(admissionv1.PatchTypeJSONPatch)}, err)
	}
}

// Allow is a webhook that objects to nothing.
func Allow(*admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
	return &admissionv1.AdmissionResponse{Allowed: true}
}

func answer(response *admissionv1.AdmissionResponse, err error) *admissionv1.AdmissionResponse {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		response.Result = &status.ErrStatus
	} else if err != nil {
		response.Result = &metav1.Status{Message: err.Error()}
	}
	response.Allowed = err == nil
	return response
}

// Trust has either kind of webhook configuration trust an authority, and reports whether that took a write.
// Given a namespace, it touches only the webhooks whose Service is there.
func Trust(c *loop.Context, stored *object.Object, authority []byte, namespace string) (changed bool, err error) {
	hooks := slices.Clone(object.As[registrationv1.MutatingWebhookConfiguration](stored).Webhooks)
	for i := range hooks {
		client := &hooks[i].ClientConfig
		if ours := namespace == "" || client.Service != nil && client.Service.Namespace == namespace; ours && !bytes.Equal(client.CABundle, authority) {
			changed, client.CABundle = true, authority
		}
	}
	if !changed {
		return false, nil
	}
	return true, c.MergeStored(stored, map[string]any{"webhooks": hooks})
}

// OLM mounts a certificate in the pods of an operator that has webhooks, in this volume, with its authority under this key.
const (
	OLMVolume    = "webhook-cert"
	OLMAuthority = "olmCAKey"
)

// ServeOLMCertificate reports whether OLM has given the pod a certificate, which its webhooks then use.
func ServeOLMCertificate(c *loop.Context) bool {
	authority := c.Mounted(OLMVolume)[OLMAuthority]
	c.ServeTLS(authority)
	return authority != nil
}

// NewAuthority returns a self-signed certificate authority that lasts a year.
func NewAuthority(c *loop.Context, name string) (pki.Pair, error) {
	return pki.Issue(c.Chance(), pki.Request{Name: name, NotBefore: c.Now(), Lifetime: 365 * 24 * time.Hour})
}
