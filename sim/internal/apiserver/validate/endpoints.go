package validate

import (
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

// Endpoints follows ValidateEndpoints.
func Endpoints(f Field, endpoints, _ *corev1.Endpoints) {
	for i, subset := range endpoints.Subsets {
		at := f.child("subsets").index(i)
		at.need(len(subset.Addresses)+len(subset.NotReadyAddresses) > 0,
			"must specify `addresses` or `notReadyAddresses`")
		for j, address := range subset.Addresses {
			endpointAddress(at.child("addresses").index(j), address)
		}
		for j, address := range subset.NotReadyAddresses {
			endpointAddress(at.child("notReadyAddresses").index(j), address)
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

func endpointAddress(f Field, address corev1.EndpointAddress) {
	f.child("ip").reachableIP(address.IP)
	f.child("hostname").optional(dnsLabel, address.Hostname)
	f.child("nodeName").optional(dnsSubdomain, ptr.Deref(address.NodeName, ""))
	f.child("ip").invalidIf(netutils.ParseIPSloppy(address.IP) == nil, address.IP, "must be a valid IP address")
}

// EndpointSlice follows ValidateEndpointSlice and its update.
func EndpointSlice(f Field, slice, old *discoveryv1.EndpointSlice) {
	if f.child("addressType").need(slice.AddressType != "") {
		oneOf(f.child("addressType"), slice.AddressType, discoveryv1.AddressTypeFQDN, discoveryv1.AddressTypeIPv4,
			discoveryv1.AddressTypeIPv6)
	}
	for i, endpoint := range slice.Endpoints {
		at := f.child("endpoints").index(i)
		at.child("addresses").need(len(endpoint.Addresses) > 0, "must contain at least 1 address")
		for j, address := range endpoint.Addresses {
			if slice.AddressType != discoveryv1.AddressTypeIPv4 && slice.AddressType != discoveryv1.AddressTypeIPv6 {
				continue
			}
			family := netutils.IPFamilyOfString(address)
			mismatch := family != netutils.IPFamilyUnknown && "IPv"+string(family) != string(slice.AddressType)
			at.child("addresses").invalidIf(mismatch, address, "must be an "+string(slice.AddressType)+" address")
			at.child("addresses").index(j).reachableIP(address)
		}
		at.child("nodeName").optional(dnsSubdomain, ptr.Deref(endpoint.NodeName, ""))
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
