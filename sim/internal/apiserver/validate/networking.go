package validate

import (
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"
)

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
	directions := policy.Spec.PolicyTypes
	if len(directions) > 2 {
		at.child("policyTypes").invalid(directions, "may not specify more than two policyTypes")
		return
	}
	for i, direction := range directions {
		oneOf(at.child("policyTypes").index(i), direction, networkingv1.PolicyTypeIngress,
			networkingv1.PolicyTypeEgress)
	}
}

func trafficRule(
	f Field, ports []networkingv1.NetworkPolicyPort, direction string, peers []networkingv1.NetworkPolicyPeer,
) {
	for i, port := range ports {
		portRange(f.child("ports").index(i), port)
	}
	for i, peer := range peers {
		at := f.child(direction).index(i)
		at.child("podSelector").selector(peer.PodSelector)
		at.child("namespaceSelector").selector(peer.NamespaceSelector)
		if peer.IPBlock != nil {
			ipBlock(at.child("ipBlock"), peer.IPBlock)
		}
		chosen := len(setFields(peer))
		at.need(chosen > 0, "must specify a peer")
		at.forbiddenIf(chosen > 1 && peer.IPBlock != nil, "may not specify both ipBlock and another peer")
	}
}

func portRange(f Field, port networkingv1.NetworkPolicyPort) {
	nilOrOneOf(f.child("protocol"), port.Protocol, corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP)
	if port.Port != nil {
		f.child("port").portOrName(*port.Port)
	}
	switch at, end := f.child("endPort"), port.EndPort; {
	case end == nil:
	case port.Port == nil:
		at.invalid(*end, "may not be specified when `port` is not specified")
	case port.Port.Type == intstr.String:
		at.invalid(*end, "may not be specified when `port` is non-numeric")
	default:
		at.invalidIf(*end < port.Port.IntVal, *end, "must be greater than or equal to `port`")
		at.port(*end)
	}
}

func ipBlock(f Field, block *networkingv1.IPBlock) {
	if !f.child("cidr").need(block.CIDR != "") {
		return
	}
	f.child("cidr").cidr(block.CIDR)
	whole, err := netip.ParsePrefix(block.CIDR)
	if err != nil {
		return
	}
	for i, except := range block.Except {
		at := f.child("except").index(i)
		at.cidr(except)
		if part, err := netip.ParsePrefix(except); err == nil {
			inside := whole.Contains(part.Addr()) && part.Bits() > whole.Bits()
			at.invalidIf(!inside, except, "must be a strict subset of `cidr`")
		}
	}
}

// IPAddressName checks the name of an IPAddress, which is the address itself.
func IPAddressName(name string, _ bool) (messages []string) {
	for _, err := range validation.IsValidIP(nil, name) {
		messages = append(messages, err.Detail)
	}
	return messages
}

// IPAddress follows ValidateIPAddress and its update.
func IPAddress(f Field, address, old *networkingv1.IPAddress) {
	at, ref := f.child("spec", "parentRef"), address.Spec.ParentRef
	if at.need(ref != nil) {
		at.child("group").optional(dnsSubdomain, ref.Group)
		at.child("resource").required(content.IsPathSegmentName, ref.Resource)
		at.child("name").required(content.IsPathSegmentName, ref.Name)
		at.child("namespace").optional(content.IsPathSegmentName, ref.Namespace)
	}
	if old != nil {
		at.declaredImmutable(ref, old.Spec.ParentRef)
	}
}

// ServiceCIDR follows ValidateServiceCIDR and its update. An update may only add a range of the other IP family.
func ServiceCIDR(f Field, ranges, old *networkingv1.ServiceCIDR) {
	at, blocks := f.child("spec", "cidrs"), ranges.Spec.CIDRs
	if old != nil {
		if len(blocks) < len(old.Spec.CIDRs) {
			at.immutable(blocks, old.Spec.CIDRs)
			return
		}
		for i, was := range old.Spec.CIDRs {
			at.index(i).immutable(blocks[i], was)
		}
	}
	at.need(len(blocks) > 0, "at least one CIDR required")
	if len(blocks) > 2 {
		at.invalid(unversioned(ranges.Spec), "may only hold up to 2 values")
		return
	}
	for i, block := range blocks {
		f.add(validation.IsValidCIDR(at.index(i).path, block)...)
	}
	if len(blocks) == 2 {
		family := netutils.IPFamilyOfCIDRString(blocks[0])
		at.invalidIf(family != netutils.IPFamilyUnknown && family == netutils.IPFamilyOfCIDRString(blocks[1]), blocks,
			"may specify no more than one IP for each IP family, i.e 192.168.0.0/24 and 2001:db8::/64")
	}
}
