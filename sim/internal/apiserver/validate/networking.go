package validate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Ingress follows ValidateIngressSpec.
func Ingress(f Field, ingress, _ *networkingv1.Ingress) {
	at, spec := f.child("spec"), ingress.Spec
	at.invalidIf(len(spec.Rules) == 0 && spec.DefaultBackend == nil, spec.Rules,
		"either `defaultBackend` or `rules` must be specified")
	if spec.DefaultBackend != nil {
		ingressBackend(at.child("defaultBackend"), *spec.DefaultBackend)
	}
	for i, rule := range spec.Rules {
		at := at.child("rules").index(i)
		at.child("host").optional(dnsSubdomain, strings.TrimPrefix(rule.Host, "*."))
		if rule.HTTP == nil || !at.child("http", "paths").need(len(rule.HTTP.Paths) > 0) {
			continue
		}
		for j, path := range rule.HTTP.Paths {
			ingressPath(at.child("http", "paths").index(j), path)
		}
	}
	if spec.IngressClassName != nil {
		at.child("ingressClassName").is(dnsSubdomain, *spec.IngressClassName)
	}
}

func ingressPath(f Field, path networkingv1.HTTPIngressPath) {
	if !f.child("pathType").need(path.PathType != nil, "pathType must be specified") {
		return
	}
	const free = networkingv1.PathTypeImplementationSpecific
	known := oneOf(f.child("pathType"), *path.PathType, networkingv1.PathTypeExact, free, networkingv1.PathTypePrefix)
	if known && (path.Path != "" || *path.PathType != free) {
		f.child("path").invalidIf(!strings.HasPrefix(path.Path, "/"), path.Path, "must be an absolute path")
	}
	ingressBackend(f.child("backend"), path.Backend)
}

func ingressBackend(f Field, backend networkingv1.IngressBackend) {
	service := backend.Service
	if service == nil {
		f.invalidIf(backend.Resource == nil, "", "resource or service backend is required")
		return
	}
	f.child("service", "name").required(validation.IsDNS1035Label, service.Name)
	hasPort := f.need(service.Port != networkingv1.ServiceBackendPort{}, "port name or number is required")
	if hasPort && service.Port.Name == "" {
		f.child("service", "port", "number").port(service.Port.Number)
	}
}

// NetworkPolicy follows ValidateNetworkPolicySpec.
func NetworkPolicy(f Field, policy, _ *networkingv1.NetworkPolicy) {
	at := f.child("spec")
	at.child("podSelector").selector(&policy.Spec.PodSelector)
	for i, rule := range policy.Spec.Ingress {
		trafficRule(at.child("ingress").index(i), rule.Ports, "from", rule.From)
	}
	for i, rule := range policy.Spec.Egress {
		trafficRule(at.child("egress").index(i), rule.Ports, "to", rule.To)
	}
	for i, direction := range policy.Spec.PolicyTypes {
		oneOf(at.child("policyTypes").index(i), direction, networkingv1.PolicyTypeIngress,
			networkingv1.PolicyTypeEgress)
	}
}

func trafficRule(
	f Field, ports []networkingv1.NetworkPolicyPort, direction string, peers []networkingv1.NetworkPolicyPeer,
) {
	for i, port := range ports {
		nilOrOneOf(f.child("ports").index(i).child("protocol"), port.Protocol, corev1.ProtocolTCP,
			corev1.ProtocolUDP, corev1.ProtocolSCTP)
		if port.Port != nil {
			f.child("ports").index(i).child("port").portOrName(*port.Port)
		}
	}
	for i, peer := range peers {
		at := f.child(direction).index(i)
		at.child("podSelector").selector(peer.PodSelector)
		at.child("namespaceSelector").selector(peer.NamespaceSelector)
		if block := at.child("ipBlock", "cidr"); peer.IPBlock != nil && block.need(peer.IPBlock.CIDR != "") {
			block.cidr(peer.IPBlock.CIDR)
		}
		at.need(len(setFields(peer)) > 0, "must specify a peer")
	}
}
