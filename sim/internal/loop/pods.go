package loop

import (
	"bytes"
	"errors"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"oplab/sim/internal/apiserver/registry"
)

// Conversion answers a request to convert custom resources to another version.
type Conversion func(request *apiextensionsv1.ConversionRequest) *apiextensionsv1.ConversionResponse

var (
	errUntrusted  = errors.New("tls: failed to verify certificate: x509: certificate signed by unknown authority")
	errNoSuchPath = errors.New("the server could not find the requested resource")
)

// podConnector takes the place of the API server's connections to pods and kubelets.
type podConnector struct{ loop *Loop }

// CallWebhook implements [registry.Pods].
func (p podConnector) CallWebhook(
	pod types.UID, path string, trusted []byte, request *admissionv1.AdmissionRequest,
) (*admissionv1.AdmissionResponse, error) {
	program, err := p.webhookServer(pod, trusted)
	if err != nil {
		return nil, err
	}
	webhook := program.Webhooks[path]
	if webhook == nil {
		return nil, errNoSuchPath
	}
	return webhook(request), nil
}

// CallConversion implements [registry.Pods].
func (p podConnector) CallConversion(
	pod types.UID, path string, trusted []byte, request *apiextensionsv1.ConversionRequest,
) (*apiextensionsv1.ConversionResponse, error) {
	program, err := p.webhookServer(pod, trusted)
	if err != nil {
		return nil, err
	}
	convert := program.Conversions[path]
	if convert == nil {
		return nil, errNoSuchPath
	}
	return convert(request), nil
}

// Extension implements [registry.Pods].
func (p podConnector) Extension(pod types.UID) (*registry.Extension, registry.Lister, error) {
	container, program, err := p.listener(pod, func(program *Program) bool { return program.API != nil })
	if err != nil {
		return nil, nil, err
	}
	list := func(namespace string) ([]unstructured.Unstructured, error) {
		c := containerContext(p.loop, container)
		objects := program.List(c, namespace)
		return objects, c.denied
	}
	return program.API, list, nil
}

// webhookServer returns the program that serves a pod's webhooks, if an authority in trusted signed its certificate.
func (p podConnector) webhookServer(pod types.UID, trusted []byte) (*Program, error) {
	container, program, err := p.listener(pod, func(program *Program) bool {
		return program.Webhooks != nil || program.Conversions != nil
	})
	if err != nil {
		return nil, err
	}
	if authority := container.Current.Authority; len(authority) == 0 || !bytes.Contains(trusted, authority) {
		return nil, errUntrusted
	}
	return program, nil
}

// listener returns the container of a pod whose running program accepts a connection.
// If the lab runs none of the pod's images, the error says so, because the real images might have accepted it.
func (p podConnector) listener(pod types.UID, accepts func(*Program) bool) (*Container, *Program, error) {
	l := p.loop
	var notRun []string
	hasProgram := false
	for _, container := range l.containers.ofPod(pod) {
		if program := l.system.liveProgram(container, l.Now()); program != nil && accepts(program) {
			return &container, program, nil
		}
		hasProgram = hasProgram || container.Program != ""
		if container.Phase == Running && !slices.Contains(notRun, container.Image) {
			notRun = append(notRun, container.Image)
		}
	}
	if hasProgram || len(notRun) == 0 {
		return nil, nil, registry.ErrRefused
	}
	return nil, nil, registry.NotRunError{Images: notRun}
}
