package registry

import (
	"errors"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/internal/text/words"
)

// NotRunError is a connection that is refused only because the lab does not run the images of a pod.
type NotRunError struct{ Images []string }

func (e NotRunError) Error() string {
	quoted := make([]string, len(e.Images))
	for i, image := range e.Images {
		quoted[i] = strconv.Quote(image)
	}
	return fmt.Sprintf("oplab: The lab does not run the image %s, so the pod behind the Service cannot answer.",
		words.Or(quoted))
}

// Explain adds the lab's own sentence to err, which has the text of a real cluster, if cause is a [NotRunError].
func Explain(err, cause error) error {
	if notRun, ok := errors.AsType[NotRunError](cause); ok {
		return fmt.Errorf("%w. %w", err, notRun)
	}
	return err
}

// ServicePort is where the API server reaches a webhook or an extension API server.
type ServicePort struct {
	Namespace, Name string
	Port            int32
}

// Connect calls send with the pod behind a Service. It returns the address that it used, and the error of the
// connection as kube-apiserver reports it. The address is empty if the Service has none for that port.
func (b *Backend) Connect(to ServicePort, send func(pod types.UID) error) (address string, err error) {
	if service := object.Get[corev1.Service](b, to.Namespace, to.Name); service != nil {
		if service.Spec.Type == corev1.ServiceTypeExternalName {
			return "", errors.New("oplab: The lab's API server does not connect to a Service of type ExternalName")
		}
		if service.Spec.ClusterIP == corev1.ClusterIPNone {
			return "", errors.New(`cannot route to service with ClusterIP "None"`)
		}
	}
	pod, address, err := Dial(b, to.Namespace, to.Name, to.Port)
	if err != nil {
		return address, err
	}
	err = send(pod)
	if _, notRun := errors.AsType[NotRunError](err); notRun || errors.Is(err, ErrRefused) {
		err = Explain(Refused(address), err)
	}
	return address, err
}

// Post is [Backend.Connect] for a webhook. Its errors name the webhook's URL, which includes the timeout.
func (b *Backend) Post(to ServicePort, path string, timeoutSeconds int32, send func(pod types.UID) error) error {
	if _, err := b.Connect(to, send); err != nil {
		url := fmt.Sprintf("https://%s.%s.svc:%d%s?timeout=%ds", to.Name, to.Namespace, to.Port, path, timeoutSeconds)
		return fmt.Errorf("%s %q: %w", "Post", url, err)
	}
	return nil
}
