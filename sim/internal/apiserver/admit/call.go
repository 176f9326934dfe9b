package admit

import (
	"errors"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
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
	pod, address, err := registry.Dial(backend, service.Namespace, service.Name, *service.Port)
	if err == nil {
		response, err = backend.Pods.CallWebhook(pod, path, w.ClientConfig.CABundle, request)
	}
	if errors.Is(err, registry.ErrRefused) {
		err = registry.Refused(address)
	}
	if err != nil {
		url := fmt.Sprintf("https://%s.%s.svc:%d%s?timeout=%ds",
			service.Name, service.Namespace, *service.Port, path, *w.TimeoutSeconds)
		return nil, fmt.Errorf("%s %q: %w", "Post", url, err)
	}
	return response, nil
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
