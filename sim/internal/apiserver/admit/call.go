package admit

import (
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"oplab/internal/object"
	"oplab/sim/internal/apiserver/registry"
)

// call hands a request to the pod behind the webhook's Service. Its errors are the ones
// that kube-apiserver reports when it cannot get through.
func (w webhook) call(backend *registry.Backend, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	service := w.ClientConfig.Service
	if service == nil {
		return nil, fmt.Errorf("webhooks at a URL are not simulated: %q", *w.ClientConfig.URL)
	}
	path := ptr.Deref(service.Path, "/")
	var response *admissionv1.AdmissionResponse
	pod, err := resolve(backend, service)
	if err == nil {
		response, err = backend.Pods.CallWebhook(pod, path, request)
	}
	if err != nil {
		url := fmt.Sprintf("https://%s.%s.svc:%d%s?timeout=%ds", service.Name, service.Namespace, *service.Port, path, *w.TimeoutSeconds)
		return nil, fmt.Errorf("%s %q: %w", "Post", url, err)
	}
	return response, nil
}

// resolve returns a ready pod among the Service's endpoints.
func resolve(cluster object.Reader, ref *registrationv1.ServiceReference) (types.UID, error) {
	service := object.Get[corev1.Service](cluster, ref.Namespace, ref.Name)
	if service == nil {
		return "", apierrors.NewNotFound(corev1.Resource("service"), ref.Name)
	}
	if !slices.ContainsFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == *ref.Port }) {
		return "", fmt.Errorf("no service port %d found for service %q", *ref.Port, ref.Name)
	}
	ofService := func(o *object.Object) bool { return o.Labels[discoveryv1.LabelServiceName] == ref.Name }
	for _, slice := range object.Where[discoveryv1.EndpointSlice](cluster, ref.Namespace, ofService) {
		for _, endpoint := range slice.Endpoints {
			if ptr.Deref(endpoint.Conditions.Ready, true) && endpoint.TargetRef != nil {
				return endpoint.TargetRef.UID, nil
			}
		}
	}
	return "", fmt.Errorf("no endpoints available for service %q", ref.Name)
}
