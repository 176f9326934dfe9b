package builtin

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

const endpointsManagedBy = "endpoints.kubernetes.io/managed-by"

func servicesOfPod() loop.Watch {
	return loop.Watching[corev1.Pod](func(cluster object.Reader, pod *object.Object) []loop.Key {
		return loop.KeysOf(cluster, pod.Namespace, func(service *corev1.Service) bool {
			selector := service.Spec.Selector
			return len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(labels.Set(pod.Labels))
		})
	})
}

func endpointSliceController() *loop.Controller {
	return &loop.Controller{
		Name:      "endpointslice",
		Reconcile: reconcileEndpointSlice,
		For:       object.ResourceOf[corev1.Service](),
		Owns:      []schema.GroupResource{object.ResourceOf[discoveryv1.EndpointSlice]()},
		Watches:   []loop.Watch{servicesOfPod()},
	}
}

func endpointsController() *loop.Controller {
	ifDeleted := func(cluster object.Reader, endpoints *object.Object) []loop.Key {
		if cluster.Get(endpoints.Resource, endpoints.Namespace, endpoints.Name) != nil {
			return nil
		}
		return []loop.Key{loop.KeyOf(endpoints)}
	}
	return &loop.Controller{
		Name:      "endpoints",
		Reconcile: reconcileEndpoints,
		For:       object.ResourceOf[corev1.Service](),
		Watches:   []loop.Watch{servicesOfPod(), loop.Watching[corev1.Endpoints](ifDeleted)},
	}
}

// reconcileEndpointSlice lists the pods that a Service selects. It uses one EndpointSlice for each set of ports.
func reconcileEndpointSlice(c *loop.Context, key loop.Key) (loop.Result, error) {
	service := object.Get[corev1.Service](c, key.Namespace, key.Name)
	if service == nil || !hasBackends(service) || service.DeletionTimestamp != nil {
		return done, nil
	}
	groups := backends(c, service)
	if len(groups) == 0 {
		groups = []backendGroup{{}} // A Service with no pods has one empty slice.
	}
	spare := object.Owned[discoveryv1.EndpointSlice](c, service.UID)
	var errs []error
	for _, group := range groups {
		var existing *discoveryv1.EndpointSlice
		if len(spare) > 0 {
			existing, spare = spare[0], spare[1:]
		}
		errs = append(errs, writeSlice(c, service, group, existing))
	}
	for _, slice := range spare {
		errs = append(errs, c.Delete(slice))
	}
	return done, errors.Join(errs...)
}

// writeSlice puts a group of pods into an existing slice, or into a new one if existing is nil.
func writeSlice(
	c *loop.Context, service *corev1.Service, group backendGroup, existing *discoveryv1.EndpointSlice,
) error {
	slice := &discoveryv1.EndpointSlice{AddressType: discoveryv1.AddressTypeIPv4, ObjectMeta: metav1.ObjectMeta{
		Namespace: service.Namespace, GenerateName: service.Name + "-", OwnerReferences: loop.ControlledBy(service),
	}}
	if existing != nil {
		slice = existing.DeepCopy()
	}
	slice.Labels = labels.Merge(inheritedLabels(service), labels.Set{
		discoveryv1.LabelServiceName: service.Name, discoveryv1.LabelManagedBy: "endpointslice-controller.k8s.io",
	})
	slice.Endpoints, slice.Ports = nil, nil
	for _, pod := range group.pods {
		endpoint := discoveryv1.Endpoint{
			Addresses: []string{pod.Status.PodIP}, NodeName: &pod.Spec.NodeName, TargetRef: podReference(pod),
			Conditions: discoveryv1.EndpointConditions{
				Ready:   new(podstate.Serving(pod) || service.Spec.PublishNotReadyAddresses),
				Serving: new(podstate.Ready(pod)), Terminating: new(pod.DeletionTimestamp != nil),
			},
		}
		if hostname := hostnameIn(service, pod); hostname != "" {
			endpoint.Hostname = &hostname
		}
		slice.Endpoints = append(slice.Endpoints, endpoint)
	}
	for _, port := range group.ports {
		slice.Ports = append(slice.Ports, slicePort(port))
	}
	switch {
	case existing == nil:
		return c.Create(slice)
	case !equality.Semantic.DeepEqual(slice, existing):
		return c.Update(slice)
	}
	return nil
}

// reconcileEndpoints keeps the same list in the older Endpoints object, which has the Service's name and no owner.
func reconcileEndpoints(c *loop.Context, key loop.Key) (loop.Result, error) {
	service := object.Get[corev1.Service](c, key.Namespace, key.Name)
	existing := object.Get[corev1.Endpoints](c, key.Namespace, key.Name)
	if service == nil && existing != nil {
		return done, c.Delete(existing)
	}
	if service == nil || !hasBackends(service) {
		return done, nil
	}
	endpoints := &corev1.Endpoints{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	if existing != nil {
		endpoints = existing.DeepCopy()
	}
	managedBy := labels.Set{endpointsManagedBy: "endpoint-controller"}
	endpoints.Labels = labels.Merge(inheritedLabels(service), managedBy)
	endpoints.Subsets = nil
	for _, group := range backends(c, service) {
		// Unlike a slice, a subset leaves out a pod that serves none of the Service's ports.
		serves := len(group.ports) > 0 || len(service.Spec.Ports) == 0
		if group.pods = filter(group.pods, podstate.Active); serves && len(group.pods) > 0 {
			endpoints.Subsets = append(endpoints.Subsets, subsetOf(service, group))
		}
	}
	switch {
	case existing == nil:
		return done, c.Create(endpoints)
	case !equality.Semantic.DeepEqual(endpoints, existing):
		return done, c.Update(endpoints)
	}
	return done, nil
}

// subsetOf lists the addresses in the order that upstream's SortSubsets gives them.
func subsetOf(service *corev1.Service, group backendGroup) corev1.EndpointSubset {
	subset := corev1.EndpointSubset{Ports: group.ports}
	for _, pod := range slices.SortedStableFunc(slices.Values(group.pods), byAddress) {
		address := corev1.EndpointAddress{
			IP:        pod.Status.PodIP,
			Hostname:  hostnameIn(service, pod),
			NodeName:  &pod.Spec.NodeName,
			TargetRef: podReference(pod),
		}
		if podstate.Ready(pod) || service.Spec.PublishNotReadyAddresses {
			subset.Addresses = append(subset.Addresses, address)
		} else {
			subset.NotReadyAddresses = append(subset.NotReadyAddresses, address)
		}
	}
	return subset
}

func slicePort(port corev1.EndpointPort) discoveryv1.EndpointPort {
	return discoveryv1.EndpointPort{
		Name:        &port.Name,
		Port:        &port.Port,
		Protocol:    &port.Protocol,
		AppProtocol: port.AppProtocol,
	}
}

func hasBackends(service *corev1.Service) bool {
	return len(service.Spec.Selector) > 0 && service.Spec.Type != corev1.ServiceTypeExternalName
}

func inheritedLabels(service *corev1.Service) labels.Set {
	if service.Spec.ClusterIP == corev1.ClusterIPNone {
		return labels.Merge(service.Labels, labels.Set{corev1.IsHeadlessService: ""})
	}
	return service.Labels
}

func podReference(pod *corev1.Pod) *corev1.ObjectReference {
	return &corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}
}
