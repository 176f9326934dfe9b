package kinds

import (
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/validate"
)

var serviceCIDRs = kind[networkingv1.ServiceCIDR]{
	clusterScoped: true, validate: validate.ServiceCIDR,
	columns: []column[networkingv1.ServiceCIDR]{
		col("CIDRs", func(c *networkingv1.ServiceCIDR) any { return strings.Join(c.Spec.CIDRs, ",") }),
		age[networkingv1.ServiceCIDR](),
	},
	extend: computing(defaultServiceCIDR),
}

// defaultServiceCIDR describes the range that Services get their addresses from.
func defaultServiceCIDR(cluster object.Reader) []*networkingv1.ServiceCIDR {
	meta := sinceStart(cluster, "kubernetes")
	meta.Finalizers = []string{"networking.k8s.io/service-cidr-finalizer"}
	ready := metav1.Condition{
		Type:               networkingv1.ServiceCIDRConditionReady,
		Status:             metav1.ConditionTrue,
		Message:            "Kubernetes Service CIDR is ready",
		LastTransitionTime: meta.CreationTimestamp,
	}
	return []*networkingv1.ServiceCIDR{{
		ObjectMeta: meta,
		Spec:       networkingv1.ServiceCIDRSpec{CIDRs: []string{serviceRange.String()}},
		Status:     networkingv1.ServiceCIDRStatus{Conditions: []metav1.Condition{ready}},
	}}
}

var ipAddresses = kind[networkingv1.IPAddress]{
	clusterScoped: true, shortNames: []string{"ip"}, validName: validate.IPAddressName, validate: validate.IPAddress,
	columns: []column[networkingv1.IPAddress]{
		col("ParentRef", func(a *networkingv1.IPAddress) any {
			ref := a.Spec.ParentRef
			resource := schema.GroupResource{Group: ref.Group, Resource: ref.Resource}
			return path.Join(strings.ToLower(resource.String()), ref.Namespace, ref.Name)
		}),
	},
	extend: computing(serviceAddresses),
}

// serviceAddresses returns the records that upstream's allocator keeps, one for each Service that has an address.
func serviceAddresses(cluster object.Reader) (addresses []*networkingv1.IPAddress) {
	for _, service := range object.List[corev1.Service](cluster, "") {
		if service.Spec.ClusterIP == "" || service.Spec.ClusterIP == corev1.ClusterIPNone {
			continue
		}
		meta := derivedFrom(service, service.Spec.ClusterIP)
		meta.Labels = map[string]string{
			"ipaddress.kubernetes.io/ip-family":  string(corev1.IPv4Protocol),
			"ipaddress.kubernetes.io/managed-by": "ipallocator.k8s.io",
		}
		parent := &networkingv1.ParentReference{Resource: "services", Namespace: service.Namespace, Name: service.Name}
		addresses = append(addresses, &networkingv1.IPAddress{
			ObjectMeta: meta,
			Spec:       networkingv1.IPAddressSpec{ParentRef: parent},
		})
	}
	return addresses
}
