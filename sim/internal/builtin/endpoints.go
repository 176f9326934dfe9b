package builtin

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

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

// reconcileEndpointSlice lists the pods that a Service selects. It uses only one EndpointSlice for each Service.
func reconcileEndpointSlice(c *loop.Context, key loop.Key) (loop.Result, error) {
	service := object.Get[corev1.Service](c, key.Namespace, key.Name)
	if service == nil || !hasBackends(service) || service.DeletionTimestamp != nil {
		return done, nil
	}
	slice := &discoveryv1.EndpointSlice{AddressType: discoveryv1.AddressTypeIPv4, ObjectMeta: metav1.ObjectMeta{
		Namespace: service.Namespace, GenerateName: service.Name + "-", OwnerReferences: loop.ControlledBy(service),
	}}
	existing := object.Owned[discoveryv1.EndpointSlice](c, service.UID)
	if len(existing) > 0 {
		slice = existing[0].DeepCopy()
	}
	slice.Labels = labels.Merge(inheritedLabels(service), labels.Set{
		discoveryv1.LabelServiceName: service.Name, discoveryv1.LabelManagedBy: "endpointslice-controller.k8s.io",
	})
	slice.Endpoints, slice.Ports = nil, nil
	pods, ports := backends(c, service)
	for _, pod := range pods {
		slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{
			Addresses: []string{pod.Status.PodIP}, NodeName: &pod.Spec.NodeName, TargetRef: podReference(pod),
			Conditions: discoveryv1.EndpointConditions{
				Ready:   new(podstate.Serving(pod) || service.Spec.PublishNotReadyAddresses),
				Serving: new(podstate.Ready(pod)), Terminating: new(pod.DeletionTimestamp != nil),
			},
		})
	}
	for _, port := range ports {
		slice.Ports = append(slice.Ports, slicePort(port))
	}
	switch {
	case len(existing) == 0:
		return done, c.Create(slice)
	case !equality.Semantic.DeepEqual(slice, existing[0]):
		return done, c.Update(slice)
	}
	return done, nil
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

	pods, ports := backends(c, service)
	subset := corev1.EndpointSubset{Ports: ports}
	for _, pod := range filter(pods, podstate.Active) {
		address := corev1.EndpointAddress{
			IP:        pod.Status.PodIP,
			NodeName:  &pod.Spec.NodeName,
			TargetRef: podReference(pod),
		}
		if podstate.Ready(pod) || service.Spec.PublishNotReadyAddresses {
			subset.Addresses = append(subset.Addresses, address)
		} else {
			subset.NotReadyAddresses = append(subset.NotReadyAddresses, address)
		}
		endpoints.Subsets = []corev1.EndpointSubset{subset}
	}
	switch {
	case existing == nil:
		return done, c.Create(endpoints)
	case !equality.Semantic.DeepEqual(endpoints, existing):
		return done, c.Update(endpoints)
	}
	return done, nil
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

// backends returns the selected pods that have an address, and the ports that the first of them serves.
func backends(cluster object.Reader, service *corev1.Service) ([]*corev1.Pod, []corev1.EndpointPort) {
	selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
	selected := object.Where[corev1.Pod](cluster, service.Namespace, object.Matching(selector))
	pods := filter(selected, func(pod *corev1.Pod) bool { return pod.Status.PodIP != "" && !podstate.Finished(pod) })
	if len(pods) == 0 {
		return nil, nil
	}
	var ports []corev1.EndpointPort
	for _, port := range service.Spec.Ports {
		if number := targetPort(port.TargetPort, pods[0]); number != 0 {
			ports = append(ports, corev1.EndpointPort{
				Name:        port.Name,
				Port:        number,
				Protocol:    port.Protocol,
				AppProtocol: port.AppProtocol,
			})
		}
	}
	return pods, ports
}

func targetPort(target intstr.IntOrString, pod *corev1.Pod) int32 {
	for _, container := range pod.Spec.Containers {
		named := func(p corev1.ContainerPort) bool { return target.Type == intstr.String && p.Name == target.StrVal }
		if i := slices.IndexFunc(container.Ports, named); i >= 0 {
			return container.Ports[i].ContainerPort
		}
	}
	return target.IntVal
}

func podReference(pod *corev1.Pod) *corev1.ObjectReference {
	return &corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}
}
