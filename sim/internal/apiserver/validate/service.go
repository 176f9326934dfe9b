package validate

import (
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// Service follows ValidateServiceCreate and ValidateServiceUpdate.
func Service(f Field, service, old *corev1.Service) {
	at, spec := f.child("spec"), &service.Spec
	headless, external := spec.ClusterIP == corev1.ClusterIPNone, spec.Type == corev1.ServiceTypeExternalName
	if old != nil && old.Spec.ClusterIP != "" && spec.ClusterIP != "" {
		at.child("clusterIPs").index(0).invalidIf(spec.ClusterIP != old.Spec.ClusterIP, spec.ClusterIPs, "may not change once set")
	}
	at.child("ports").need(len(spec.Ports) > 0 || headless || external)
	if external {
		const reason = "may not be set for ExternalName services"
		at.child("clusterIPs").forbiddenIf(len(spec.ClusterIPs) > 0, reason)
		at.child("ipFamilies").forbiddenIf(len(spec.IPFamilies) > 0, reason)
		at.child("ipFamilyPolicy").forbiddenIf(spec.IPFamilyPolicy != nil, reason)
		at.child("externalName").required(dnsSubdomain, strings.TrimSuffix(spec.ExternalName, "."))
	}
	exposed := spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer
	at.child("clusterIPs").index(0).invalidIf(exposed && headless, spec.ClusterIP, "may not be set to 'None' for "+string(spec.Type)+" services")
	servicePorts(at.child("ports"), spec.Ports)
	at.child("selector").labels(spec.Selector)
	if oneOf(at.child("sessionAffinity"), spec.SessionAffinity, corev1.ServiceAffinityClientIP, corev1.ServiceAffinityNone) && spec.SessionAffinityConfig != nil {
		seconds := *spec.SessionAffinityConfig.ClientIP.TimeoutSeconds
		at.child("sessionAffinityConfig", "clientIP", "timeoutSeconds").invalidIf(seconds <= 0 || seconds > 86400, seconds, "must be greater than 0 and less than 86400")
	}
	for i, address := range spec.ExternalIPs {
		at.child("externalIPs").index(i).reachableIP(address)
	}
	oneOf(at.child("type"), spec.Type, corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	distinctPorts(at.child("ports"), spec)
	at.child("LoadBalancerSourceRanges").forbiddenIf(len(spec.LoadBalancerSourceRanges) > 0 && spec.Type != corev1.ServiceTypeLoadBalancer,
		"may only be used when `type` is 'LoadBalancer'")
	for i, block := range spec.LoadBalancerSourceRanges {
		at.child("LoadBalancerSourceRanges").index(i).cidr(strings.TrimSpace(block))
	}
	if policy := at.child("externalTrafficPolicy"); exposed || spec.Type == corev1.ServiceTypeClusterIP && len(spec.ExternalIPs) > 0 {
		oneOf(policy, spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster, corev1.ServiceExternalTrafficPolicyLocal)
	} else {
		policy.invalidIf(spec.ExternalTrafficPolicy != "", spec.ExternalTrafficPolicy, "may only be set for externally-accessible services")
	}
	nilOrOneOf(at.child("internalTrafficPolicy"), spec.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster, corev1.ServiceInternalTrafficPolicyLocal)
	nilOrOneOf(at.child("trafficDistribution"), spec.TrafficDistribution, "PreferClose", "PreferSameZone", "PreferSameNode")
	if headless && spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		f.report.Warnings = append(f.report.Warnings, "spec.SessionAffinity is ignored for headless services")
	}
}

// ServiceAddresses checks what a Service asks of the allocator, which runs before all other checks.
func ServiceAddresses(f Field, spec *corev1.ServiceSpec) {
	at, seen := f.child("spec"), sets.New[corev1.IPFamily]()
	for i, family := range spec.IPFamilies {
		oneOf(at.child("ipFamilies").index(i), family, corev1.IPv4Protocol, corev1.IPv6Protocol)
		unique(at.child("ipFamilies").index(i), seen, family)
	}
	nilOrOneOf(at.child("ipFamilyPolicy"), spec.IPFamilyPolicy, corev1.IPFamilyPolicyPreferDualStack, corev1.IPFamilyPolicyRequireDualStack, corev1.IPFamilyPolicySingleStack)
	if spec.ClusterIP != "" && spec.ClusterIP != corev1.ClusterIPNone {
		at.child("clusterIPs").index(0).ip(spec.ClusterIP)
	}
}

func servicePorts(f Field, ports []corev1.ServicePort) {
	names := sets.New[string]()
	for i, port := range ports {
		at := f.index(i)
		if at.child("name").need(port.Name != "" || len(ports) == 1) && port.Name != "" {
			at.child("name").is(dnsLabel, port.Name)
			unique(at.child("name"), names, port.Name)
		}
		at.child("port").port(port.Port)
		at.child("protocol").protocol(port.Protocol)
		at.child("targetPort").portOrName(port.TargetPort)
		if port.AppProtocol != nil {
			at.child("appProtocol").is(qualifiedName, *port.AppProtocol)
		}
	}
}

func distinctPorts(f Field, spec *corev1.ServiceSpec) {
	nodePorts, ports := map[corev1.Protocol]sets.Set[int32]{}, sets.New[corev1.ServicePort]()
	for i, port := range spec.Ports {
		if at := f.index(i).child("nodePort"); port.NodePort != 0 {
			at.forbiddenIf(spec.Type == corev1.ServiceTypeClusterIP, "may not be used when `type` is 'ClusterIP'")
			if nodePorts[port.Protocol] == nil {
				nodePorts[port.Protocol] = sets.New[int32]()
			}
			unique(at, nodePorts[port.Protocol], port.NodePort)
		}
	}
	for i, port := range spec.Ports {
		unique(f.index(i), ports, corev1.ServicePort{Protocol: port.Protocol, Port: port.Port})
	}
}

func (f Field) reachableIP(address string) {
	parsed, err := netip.ParseAddr(address)
	if f.ip(address); err == nil {
		f.invalidIf(parsed.IsUnspecified(), address, "may not be unspecified ("+address+")")
		f.invalidIf(parsed.IsLoopback(), address, "may not be in the loopback range (127.0.0.0/8, ::1/128)")
		f.invalidIf(parsed.IsLinkLocalUnicast(), address, "may not be in the link-local range (169.254.0.0/16, fe80::/10)")
	}
}

// Endpoints follows ValidateEndpoints.
func Endpoints(f Field, endpoints, _ *corev1.Endpoints) {
	for i, subset := range endpoints.Subsets {
		at := f.child("subsets").index(i)
		at.need(len(subset.Addresses)+len(subset.NotReadyAddresses) > 0, "must specify `addresses` or `notReadyAddresses`")
		for j, address := range subset.Addresses {
			at.child("addresses").index(j).child("ip").reachableIP(address.IP)
			at.child("addresses").index(j).child("hostname").optional(dnsLabel, address.Hostname)
		}
		for j, port := range subset.Ports {
			at := at.child("ports").index(j)
			at.child("name").need(port.Name != "" || len(subset.Ports) == 1)
			at.child("name").optional(dnsLabel, port.Name)
			at.child("port").port(port.Port)
			at.child("protocol").protocol(port.Protocol)
		}
	}
}

// EndpointSlice follows ValidateEndpointSlice and its update.
func EndpointSlice(f Field, slice, old *discoveryv1.EndpointSlice) {
	if f.child("addressType").need(slice.AddressType != "") {
		oneOf(f.child("addressType"), slice.AddressType, discoveryv1.AddressTypeFQDN, discoveryv1.AddressTypeIPv4, discoveryv1.AddressTypeIPv6)
	}
	for i, endpoint := range slice.Endpoints {
		at := f.child("endpoints").index(i)
		at.child("addresses").need(len(endpoint.Addresses) > 0, "must contain at least 1 address")
		for j, address := range endpoint.Addresses {
			if slice.AddressType != discoveryv1.AddressTypeFQDN {
				at.child("addresses").index(j).reachableIP(address)
			}
		}
		if endpoint.Hostname != nil {
			at.child("hostname").is(dnsLabel, *endpoint.Hostname)
		}
	}
	names := sets.New[string]()
	for i, port := range slice.Ports {
		at := f.child("ports").index(i)
		at.child("name").optional(dnsLabel, ptr.Deref(port.Name, ""))
		unique(at.child("name"), names, ptr.Deref(port.Name, ""))
		at.child("protocol").protocol(*port.Protocol)
	}
	if old != nil {
		f.child("addressType").immutable(slice.AddressType, old.AddressType)
	}
}
