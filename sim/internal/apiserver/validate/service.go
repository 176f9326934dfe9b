package validate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// Service follows ValidateServiceCreate and ValidateServiceUpdate.
func Service(f Field, service, old *corev1.Service) {
	at, spec := f.child("spec"), &service.Spec
	headless := spec.ClusterIP == corev1.ClusterIPNone
	external := spec.Type == corev1.ServiceTypeExternalName
	if old != nil && old.Spec.ClusterIP != "" && spec.ClusterIP != "" {
		at.child("clusterIPs").index(0).invalidIf(spec.ClusterIP != old.Spec.ClusterIP, spec.ClusterIPs,
			"may not change once set")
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
	at.child("clusterIPs").index(0).invalidIf(exposed && headless, spec.ClusterIP,
		"may not be set to 'None' for "+string(spec.Type)+" services")
	servicePorts(at.child("ports"), spec.Ports)
	at.child("selector").labels(spec.Selector)
	knownAffinity := oneOf(at.child("sessionAffinity"), spec.SessionAffinity, corev1.ServiceAffinityClientIP,
		corev1.ServiceAffinityNone)
	if knownAffinity && spec.SessionAffinityConfig != nil {
		seconds := *spec.SessionAffinityConfig.ClientIP.TimeoutSeconds
		timeout := at.child("sessionAffinityConfig", "clientIP", "timeoutSeconds")
		timeout.invalidIf(seconds <= 0 || seconds > 86400, seconds, "must be greater than 0 and less than 86400")
	}
	for i, address := range spec.ExternalIPs {
		at.child("externalIPs").index(i).reachableIP(address)
	}
	oneOf(at.child("type"), spec.Type, corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName,
		corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	distinctPorts(at.child("ports"), spec)
	loadBalancer(at, spec, old)
	policy := at.child("externalTrafficPolicy")
	if exposed || spec.Type == corev1.ServiceTypeClusterIP && len(spec.ExternalIPs) > 0 {
		oneOf(policy, spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster,
			corev1.ServiceExternalTrafficPolicyLocal)
	} else {
		policy.invalidIf(spec.ExternalTrafficPolicy != "", spec.ExternalTrafficPolicy,
			"may only be set for externally-accessible services")
	}
	nilOrOneOf(at.child("internalTrafficPolicy"), spec.InternalTrafficPolicy,
		corev1.ServiceInternalTrafficPolicyCluster, corev1.ServiceInternalTrafficPolicyLocal)
	nilOrOneOf(at.child("trafficDistribution"), spec.TrafficDistribution, "PreferClose", "PreferSameZone",
		"PreferSameNode")
	adviseService(f, spec)
}

// loadBalancer checks the fields that only a Service of type LoadBalancer may have.
func loadBalancer(f Field, spec *corev1.ServiceSpec, old *corev1.Service) {
	misplacedRanges := len(spec.LoadBalancerSourceRanges) > 0 && spec.Type != corev1.ServiceTypeLoadBalancer
	f.child("LoadBalancerSourceRanges").forbiddenIf(misplacedRanges,
		"may only be used when `type` is 'LoadBalancer'")
	for i, block := range spec.LoadBalancerSourceRanges {
		f.child("LoadBalancerSourceRanges").index(i).cidr(strings.TrimSpace(block))
	}
	if spec.Type != corev1.ServiceTypeLoadBalancer {
		const reason = "may only be used when `type` is 'LoadBalancer'"
		f.child("allocateLoadBalancerNodePorts").forbiddenIf(spec.AllocateLoadBalancerNodePorts != nil, reason)
		f.child("loadBalancerClass").forbiddenIf(spec.LoadBalancerClass != nil, reason)
	} else if old != nil && old.Spec.Type == spec.Type {
		f.child("loadBalancerClass").invalidIf(differ(spec.LoadBalancerClass, old.Spec.LoadBalancerClass),
			spec.LoadBalancerClass, "may not change once set")
	}
	checksHealth := spec.Type == corev1.ServiceTypeLoadBalancer && spec.ExternalTrafficPolicy == "Local"
	f.child("healthCheckNodePort").invalidIf(spec.HealthCheckNodePort != 0 && !checksHealth, spec.HealthCheckNodePort,
		"may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'")
}

// adviseService follows GetWarningsForService.
func adviseService(f Field, spec *corev1.ServiceSpec) {
	headless := spec.ClusterIP == corev1.ClusterIPNone
	external := spec.Type == corev1.ServiceTypeExternalName
	if headless && spec.LoadBalancerIP != "" {
		f.advise("spec.loadBalancerIP is ignored for headless services")
	}
	switch {
	case len(spec.ExternalIPs) == 0:
	case headless:
		f.advise("spec.externalIPs is ignored for headless services")
	case external:
		f.advise(`spec.externalIPs is ignored when spec.type is "ExternalName"`)
	default:
		f.advise("spec.externalIPs is deprecated and may no longer be implemented in some clusters")
	}
	if headless && spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		f.advise("spec.SessionAffinity is ignored for headless services")
	}
	if !external && spec.ExternalName != "" {
		f.advise(`spec.externalName is ignored when spec.type is not "ExternalName"`)
	}
	if ptr.Deref(spec.TrafficDistribution, "") == "PreferClose" {
		f.child("spec", "trafficDistribution").warn(`"PreferClose" is deprecated; use "PreferSameZone"`)
	}
}

// ServiceAddresses checks the fields that the IP allocator reads. The allocator runs before all other checks.
func ServiceAddresses(f Field, spec *corev1.ServiceSpec) {
	at := f.child("spec")
	seen := sets.New[corev1.IPFamily]()
	for i, family := range spec.IPFamilies {
		oneOf(at.child("ipFamilies").index(i), family, corev1.IPv4Protocol, corev1.IPv6Protocol)
		unique(at.child("ipFamilies").index(i), seen, family)
	}
	nilOrOneOf(at.child("ipFamilyPolicy"), spec.IPFamilyPolicy, corev1.IPFamilyPolicyPreferDualStack,
		corev1.IPFamilyPolicyRequireDualStack, corev1.IPFamilyPolicySingleStack)
	if spec.ClusterIP != "" && spec.ClusterIP != corev1.ClusterIPNone {
		at.child("clusterIPs").index(0).ip(spec.ClusterIP)
	}
}

// SingleStack refuses IPv6, because the lab's cluster has only IPv4 addresses. It follows initIPFamilies.
func SingleStack(f Field, spec *corev1.ServiceSpec) {
	if spec.ClusterIP == corev1.ClusterIPNone && len(spec.Selector) == 0 {
		return // A user writes this Service's endpoints, and they may be in any IP family.
	}
	policy := ptr.Deref(spec.IPFamilyPolicy, "")
	f.child("spec", "ipFamilyPolicy").invalidIf(policy == corev1.IPFamilyPolicyRequireDualStack, policy,
		"this cluster is not configured for dual-stack services")
	for i, family := range spec.IPFamilies {
		f.child("spec", "ipFamilies").index(i).invalidIf(family != corev1.IPv4Protocol, family,
			"not configured on this cluster")
	}
}

// ServiceStatus follows ValidateLoadBalancerStatus.
func ServiceStatus(f Field, service, _ *corev1.Service) {
	at, addresses := f.child("status", "loadBalancer", "ingress"), service.Status.LoadBalancer.Ingress
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer {
		at.forbiddenIf(len(addresses) > 0, "may only be used when `spec.type` is 'LoadBalancer'")
		return
	}
	for i, address := range addresses {
		if address.IP != "" {
			at.index(i).child("ip").ip(address.IP)
		}
		at.index(i).child("hostname").optional(dnsSubdomain, address.Hostname)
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
	nodePorts := map[corev1.Protocol]sets.Set[int32]{}
	ports := sets.New[corev1.ServicePort]()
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
