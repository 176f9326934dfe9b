package builtin

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
)

// backendGroup holds those of a Service's pods that serve it on the same ports.
// There can be several groups, because the name of a target port can stand for a different number in each pod.
type backendGroup struct {
	ports []corev1.EndpointPort
	pods  []*corev1.Pod
}

// backends returns the selected pods that have an address.
func backends(cluster object.Reader, service *corev1.Service) (groups []backendGroup) {
	selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
	samePort := func(a, b corev1.EndpointPort) bool { return a.Name == b.Name && a.Port == b.Port }
	for _, pod := range object.Where[corev1.Pod](cluster, service.Namespace, object.Matching(selector)) {
		if pod.Status.PodIP == "" || podstate.Finished(pod) {
			continue
		}
		ports := servedPorts(service, pod)
		i := slices.IndexFunc(groups, func(g backendGroup) bool { return slices.EqualFunc(g.ports, ports, samePort) })
		if i < 0 {
			i = len(groups)
			groups = append(groups, backendGroup{ports: ports})
		}
		groups[i].pods = append(groups[i].pods, pod)
	}
	return groups
}

func servedPorts(service *corev1.Service, pod *corev1.Pod) (ports []corev1.EndpointPort) {
	for _, port := range service.Spec.Ports {
		if number := targetPort(port, pod); number != 0 {
			ports = append(ports, corev1.EndpointPort{
				Name:        port.Name,
				Port:        number,
				Protocol:    port.Protocol,
				AppProtocol: port.AppProtocol,
			})
		}
	}
	return ports
}

// targetPort returns the number on which a pod serves a Service's port, or zero. It follows FindPort.
func targetPort(port corev1.ServicePort, pod *corev1.Pod) int32 {
	if port.TargetPort.Type == intstr.Int {
		return port.TargetPort.IntVal
	}
	for _, container := range slices.Concat(pod.Spec.Containers, filter(pod.Spec.InitContainers, podstate.IsSidecar)) {
		for _, p := range container.Ports {
			if p.Name == port.TargetPort.StrVal && p.Protocol == port.Protocol {
				return p.ContainerPort
			}
		}
	}
	return 0
}

// hostnameIn returns the name that a pod has in a Service's domain, or "". It follows ShouldSetHostname.
func hostnameIn(service *corev1.Service, pod *corev1.Pod) string {
	if pod.Spec.Subdomain != service.Name {
		return ""
	}
	return pod.Spec.Hostname
}

func byAddress(a, b *corev1.Pod) int { return cmp.Compare(a.Status.PodIP, b.Status.PodIP) }
