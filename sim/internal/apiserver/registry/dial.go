package registry

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
)

// ErrRefused means that nothing listens at an address.
var ErrRefused = errors.New("connect: connection refused")

// Dial returns the ready pod that a connection to a Service would reach, and the address that it would use.
func Dial(cluster object.Reader, namespace, name string, port int32) (pod types.UID, address string, err error) {
	service := object.Get[corev1.Service](cluster, namespace, name)
	if service == nil {
		return "", "", apierrors.NewNotFound(corev1.Resource("service"), name)
	}
	i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port })
	if i < 0 {
		return "", "", fmt.Errorf("no service port %d found for service %q", port, name)
	}
	address = fmt.Sprintf("%s:%d", service.Spec.ClusterIP, port)
	ofService := func(o *object.Object) bool { return o.Labels[discoveryv1.LabelServiceName] == name }
	isPort := func(p discoveryv1.EndpointPort) bool { return ptr.Deref(p.Name, "") == service.Spec.Ports[i].Name }
	for _, slice := range object.Where[discoveryv1.EndpointSlice](cluster, namespace, ofService) {
		if !slices.ContainsFunc(slice.Ports, isPort) {
			continue
		}
		for _, endpoint := range slice.Endpoints {
			if ptr.Deref(endpoint.Conditions.Ready, true) && endpoint.TargetRef != nil {
				return endpoint.TargetRef.UID, address, nil
			}
		}
	}
	return "", address, Refused(address)
}

// Refused returns the error for a refused connection to an address.
func Refused(address string) error { return fmt.Errorf("dial tcp %s: %w", address, ErrRefused) }
