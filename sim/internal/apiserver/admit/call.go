package admit

import (
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/registry"
)

// call sends a request to the pod behind the webhook's Service.
// It returns the same errors that kube-apiserver reports when it cannot reach a webhook.
func (w webhook) call(
	backend *registry.Backend, request *admissionv1.AdmissionRequest,
) (*admissionv1.AdmissionResponse, error) {
	service := w.ClientConfig.Service
	if service == nil {
		return nil, fmt.Errorf("webhooks at a URL are not simulated: %q", *w.ClientConfig.URL)
	}
	path := ptr.Deref(service.Path, "/")
	var response *admissionv1.AdmissionResponse
	port := registry.ServicePort{Namespace: service.Namespace, Name: service.Name, Port: *service.Port}
	err := backend.Post(port, path, *w.TimeoutSeconds, func(pod types.UID) (err error) {
		response, err = backend.Pods.CallWebhook(pod, path, w.ClientConfig.CABundle, request)
		return err
	})
	return response, err
}

// traceEntry describes a call for the request's trace.
func (w webhook) traceEntry(mutating bool, response *admissionv1.AdmissionResponse, err error) observe.WebhookCall {
	call := observe.WebhookCall{Name: w.Name, Mutating: mutating, Denied: err == nil && !response.Allowed}
	if service := w.ClientConfig.Service; service != nil {
		call.Service = object.Ref{
			Resource:  corev1.Resource("services"),
			Kind:      "Service",
			Namespace: service.Namespace,
			Name:      service.Name,
		}
	}
	if err != nil {
		call.Unreachable = err.Error()
		call.Ignored = *w.FailurePolicy == registrationv1.Ignore
	}
	return call
}
