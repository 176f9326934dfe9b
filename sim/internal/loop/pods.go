package loop

import (
	"bytes"
	"errors"

	admissionv1 "k8s.io/api/admission/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"oplab/sim/internal/apiserver/registry"
)

// podConnector takes the place of the API server's connections to pods and kubelets.
type podConnector struct{ loop *Loop }

// CallWebhook implements [registry.Pods].
func (p podConnector) CallWebhook(
	pod types.UID, path string, trusted []byte, request *admissionv1.AdmissionRequest,
) (*admissionv1.AdmissionResponse, error) {
	l := p.loop
	for _, container := range l.containers.ofPod(pod) {
		program := l.system.liveProgram(container, l.Now())
		if program == nil || program.Webhooks == nil {
			continue
		}
		if authority := container.Current.Authority; len(authority) == 0 || !bytes.Contains(trusted, authority) {
			return nil, errors.New("tls: failed to verify certificate: x509: certificate signed by unknown authority")
		}
		webhook := program.Webhooks[path]
		if webhook == nil {
			return nil, errors.New("the server could not find the requested resource")
		}
		return webhook(request), nil
	}
	return nil, registry.ErrRefused
}

// Extension implements [registry.Pods].
func (p podConnector) Extension(
	pod types.UID,
) (*registry.Extension, func(namespace string) ([]unstructured.Unstructured, error)) {
	l := p.loop
	for _, container := range l.containers.ofPod(pod) {
		program := l.system.liveProgram(container, l.Now())
		if program == nil || program.API == nil {
			continue
		}
		return program.API, func(namespace string) ([]unstructured.Unstructured, error) {
			c := containerContext(l, &container)
			objects := program.List(c, namespace)
			return objects, c.denied
		}
	}
	return nil, nil
}

// Conversion answers a request to convert custom resources to another version.
type Conversion func(request *apiextensionsv1.ConversionRequest) *apiextensionsv1.ConversionResponse
