package builtin

import (
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	netutils "k8s.io/utils/net"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

const (
	mirroredBy = "endpointslicemirroring-controller.k8s.io"
	// maxMirroredAddresses is upstream's limit for one subset.
	maxMirroredAddresses = 1000
	// maxMirroredSlices bounds the work for one Endpoints object. Each set of ports needs a slice of its own.
	maxMirroredSlices = 100
)

func mirroringController() *loop.Controller {
	ofService := func(_ object.Reader, service *object.Object) []loop.Key { return []loop.Key{loop.KeyOf(service)} }
	ofSlice := func(_ object.Reader, slice *object.Object) []loop.Key {
		if slice.Labels[discoveryv1.LabelManagedBy] != mirroredBy {
			return nil
		}
		return []loop.Key{{Namespace: slice.Namespace, Name: slice.Labels[discoveryv1.LabelServiceName]}}
	}
	return &loop.Controller{
		Name:      "endpointslice-mirroring",
		Reconcile: mirrorEndpoints,
		For:       object.ResourceOf[corev1.Endpoints](),
		Watches: []loop.Watch{
			loop.Watching[corev1.Service](ofService),
			loop.Watching[discoveryv1.EndpointSlice](ofSlice),
		},
	}
}

// mirrorEndpoints copies the Endpoints of a Service that has no selector into EndpointSlices.
// It follows syncEndpoints in upstream's endpointslicemirroring controller.
func mirrorEndpoints(c *loop.Context, key loop.Key) (loop.Result, error) {
	var wanted []*discoveryv1.EndpointSlice
	service := object.Get[corev1.Service](c, key.Namespace, key.Name)
	if service != nil && service.Spec.Selector == nil {
		wanted = mirrorsOf(object.Get[corev1.Endpoints](c, key.Namespace, key.Name))
	}
	existing := object.Where[discoveryv1.EndpointSlice](c, key.Namespace, func(o *object.Object) bool {
		return o.Labels[discoveryv1.LabelManagedBy] == mirroredBy && o.Labels[discoveryv1.LabelServiceName] == key.Name
	})
	var err error
	for _, slice := range wanted {
		i := indexOfLike(existing, slice)
		if i < 0 {
			err = errors.Join(err, c.Create(slice))
			continue
		}
		next := existing[i].DeepCopy()
		next.Labels = slice.Labels
		next.Annotations = slice.Annotations
		next.OwnerReferences = slice.OwnerReferences
		next.Endpoints = slice.Endpoints
		if !equality.Semantic.DeepEqual(next, existing[i]) {
			err = errors.Join(err, c.Update(next))
		}
		existing = slices.Delete(existing, i, i+1)
	}
	for _, slice := range existing {
		err = errors.Join(err, c.Delete(slice))
	}
	return done, err
}

// mirrorsOf returns one EndpointSlice for each address family and set of ports. The argument may be nil.
func mirrorsOf(endpoints *corev1.Endpoints) (mirrors []*discoveryv1.EndpointSlice) {
	if endpoints == nil || endpoints.DeletionTimestamp != nil {
		return nil
	}
	isLock := metav1.HasAnnotation(endpoints.ObjectMeta, resourcelock.LeaderElectionRecordAnnotationKey)
	if isLock || endpoints.Labels[discoveryv1.LabelSkipMirror] == "true" {
		return nil
	}
	for _, subset := range endpoints.Subsets[:min(len(endpoints.Subsets), maxMirroredSlices)] {
		for _, family := range []discoveryv1.AddressType{discoveryv1.AddressTypeIPv4, discoveryv1.AddressTypeIPv6} {
			addresses := mirroredAddresses(subset, family)
			if len(addresses) == 0 {
				continue
			}
			slice := emptyMirror(endpoints, family, subset.Ports)
			if i := indexOfLike(mirrors, slice); i >= 0 {
				slice = mirrors[i]
			} else {
				mirrors = append(mirrors, slice)
			}
			room := maxMirroredAddresses - len(slice.Endpoints)
			slice.Endpoints = append(slice.Endpoints, addresses[:min(len(addresses), room)]...)
		}
	}
	return mirrors
}

func mirroredAddresses(subset corev1.EndpointSubset, family discoveryv1.AddressType) (found []discoveryv1.Endpoint) {
	for i, address := range slices.Concat(subset.Addresses, subset.NotReadyAddresses) {
		ip := netutils.ParseIPSloppy(address.IP)
		if ip == nil || netutils.IsIPv6(ip) != (family == discoveryv1.AddressTypeIPv6) {
			continue
		}
		endpoint := discoveryv1.Endpoint{
			Addresses:  []string{ip.String()},
			Conditions: discoveryv1.EndpointConditions{Ready: new(i < len(subset.Addresses))},
			NodeName:   address.NodeName,
			TargetRef:  address.TargetRef,
		}
		if address.Hostname != "" {
			endpoint.Hostname = &address.Hostname
		}
		found = append(found, endpoint)
	}
	return found
}

func emptyMirror(
	endpoints *corev1.Endpoints, family discoveryv1.AddressType, ports []corev1.EndpointPort,
) *discoveryv1.EndpointSlice {
	own := labels.Set{discoveryv1.LabelServiceName: endpoints.Name, discoveryv1.LabelManagedBy: mirroredBy}
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       endpoints.Namespace,
			GenerateName:    endpoints.Name + "-",
			Labels:          labels.Merge(endpoints.Labels, own),
			Annotations:     maps.Clone(endpoints.Annotations),
			OwnerReferences: loop.ControlledBy(endpoints),
		},
		AddressType: family,
	}
	delete(slice.Annotations, corev1.LastAppliedConfigAnnotation)
	delete(slice.Annotations, corev1.EndpointsLastChangeTriggerTime)
	for _, port := range ports {
		slice.Ports = append(slice.Ports, slicePort(port))
	}
	return slice
}

// indexOfLike returns the index of the slice that has the same address family and ports as another, or -1.
func indexOfLike(among []*discoveryv1.EndpointSlice, other *discoveryv1.EndpointSlice) int {
	return slices.IndexFunc(among, func(slice *discoveryv1.EndpointSlice) bool {
		return slice.AddressType == other.AddressType && equality.Semantic.DeepEqual(slice.Ports, other.Ports)
	})
}
