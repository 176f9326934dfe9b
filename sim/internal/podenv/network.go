package podenv

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/sandbox"
	"oplab/sim/internal/sandbox/sh"
)

const serviceDomain = ".svc.cluster.local"

// Call implements [sandbox.World]. It takes the place of the cluster's DNS and of kube-proxy.
// The outcome is unknown for a host outside the cluster.
func (p Pod) Call(host string, port int, path string) sh.Response {
	if _, err := netip.ParseAddr(host); err == nil {
		return p.callAddress(host, port, path)
	}
	short := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(host, "."), ".cluster.local"), ".svc")
	labels := strings.Split(short, ".")
	// A name is SERVICE, SERVICE.NAMESPACE, POD.SERVICE or POD.SERVICE.NAMESPACE.
	local := append(slices.Clone(labels), p.Namespace)
	for _, name := range [][]string{local, labels} {
		n := len(name)
		if n < 2 || n > 3 {
			continue
		}
		if service := object.Get[corev1.Service](p.Cluster, name[n-1], name[n-2]); service != nil {
			response := p.callService(service, strings.Join(name[:n-2], ""), port, path)
			response.Name = strings.Join(name, ".") + serviceDomain
			return response
		}
	}
	isNamespace := object.Get[corev1.Namespace](p.Cluster, "", labels[len(labels)-1]) != nil
	if isInside := len(labels) == 1 || isNamespace || short != host; isInside && !strings.HasSuffix(short, ".pod") {
		return sh.Response{Outcome: sh.NoSuchHost}
	}
	return sh.Response{}
}

func (p Pod) callAddress(address string, port int, path string) sh.Response {
	for _, service := range object.List[corev1.Service](p.Cluster, "") {
		if service.Spec.ClusterIP == address && port != 0 {
			return p.callService(service, "", port, path)
		}
	}
	for _, pod := range object.List[corev1.Pod](p.Cluster, "") {
		if pod.Status.PodIP == address && port != 0 {
			return p.callPod(pod, address, port, path)
		}
	}
	return sh.Response{}
}

// callService calls the first ready endpoint of a Service, or the endpoint that has a host name.
func (p Pod) callService(service *corev1.Service, hostname string, port int, path string) sh.Response {
	address := service.Spec.ClusterIP
	isHeadless := address == corev1.ClusterIPNone
	i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return int(p.Port) == port })
	switch {
	case service.Spec.Type == corev1.ServiceTypeExternalName:
		return sh.Response{}
	case isHeadless:
	case hostname != "":
		return sh.Response{Outcome: sh.NoSuchHost}
	case port == 0:
		return sh.Response{Outcome: sh.Answered, Address: address}
	case i < 0: // kube-proxy has no rule for the port, so the packets are lost.
		return sh.Response{Outcome: sh.TimedOut, Address: address}
	}
	for _, slice := range object.List[discoveryv1.EndpointSlice](p.Cluster, service.Namespace) {
		if slice.Labels[discoveryv1.LabelServiceName] != service.Name {
			continue
		}
		for _, endpoint := range slice.Endpoints {
			isNamed := hostname == "" || ptr.Deref(endpoint.Hostname, "") == hostname
			if !isNamed || !ptr.Deref(endpoint.Conditions.Ready, true) {
				continue
			}
			var pod *corev1.Pod
			if ref := endpoint.TargetRef; ref != nil {
				pod = object.Get[corev1.Pod](p.Cluster, service.Namespace, ref.Name)
			}
			if isHeadless && len(endpoint.Addresses) > 0 {
				return p.callPod(pod, endpoint.Addresses[0], port, path)
			}
			for _, target := range slice.Ports {
				if i >= 0 && ptr.Deref(target.Name, "") == service.Spec.Ports[i].Name && target.Port != nil {
					return p.callPod(pod, address, int(*target.Port), path)
				}
			}
		}
	}
	if isHeadless {
		return sh.Response{Outcome: sh.NoSuchHost}
	}
	return sh.Response{Outcome: sh.Refused, Address: address}
}

// callPod returns an answer that is not known if the pod is nil, or has no checkpoint.
func (p Pod) callPod(pod *corev1.Pod, address string, port int, path string) sh.Response {
	response := sh.Response{Outcome: sh.Answered}
	if pod != nil && port != 0 && p.StateOf(pod) != nil {
		p.Pod = pod
		response = sandbox.Serve(sandbox.Open(p.StateOf(pod), pod, p), port, path)
	}
	response.Address = address
	return response
}
