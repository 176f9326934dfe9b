package kinds

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/apiserver/validate"
)

var networkPolicies = kind[networkingv1.NetworkPolicy]{
	shortNames: []string{"netpol"}, countsGenerations: true, validate: validate.NetworkPolicy,
	defaults: func(p *networkingv1.NetworkPolicy) {
		if len(p.Spec.PolicyTypes) == 0 {
			p.Spec.PolicyTypes = []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}
			if len(p.Spec.Egress) > 0 {
				p.Spec.PolicyTypes = append(p.Spec.PolicyTypes, networkingv1.PolicyTypeEgress)
			}
		}
		var ports [][]networkingv1.NetworkPolicyPort
		for _, rule := range p.Spec.Ingress {
			ports = append(ports, rule.Ports)
		}
		for _, rule := range p.Spec.Egress {
			ports = append(ports, rule.Ports)
		}
		for _, list := range ports {
			for i := range list {
				orDefault(&list[i].Protocol, new(corev1.ProtocolTCP))
			}
		}
	},
	columns: []column[networkingv1.NetworkPolicy]{
		col("Pod-Selector", func(p *networkingv1.NetworkPolicy) any {
			return metav1.FormatLabelSelector(&p.Spec.PodSelector)
		}),
		age[networkingv1.NetworkPolicy](),
	},
}

var ingresses = kind[networkingv1.Ingress]{
	shortNames: []string{"ing"}, countsGenerations: true, validate: validate.Ingress,
	columns: []column[networkingv1.Ingress]{
		col("Class", func(i *networkingv1.Ingress) any { return ptr.Deref(i.Spec.IngressClassName, "<none>") }),
		col("Hosts", func(i *networkingv1.Ingress) any {
			var hosts []string
			for _, rule := range i.Spec.Rules {
				if rule.Host != "" {
					hosts = append(hosts, rule.Host)
				}
			}
			return firstThree(hosts, "*")
		}),
		col("Address", func(i *networkingv1.Ingress) any {
			return joined(i.Status.LoadBalancer.Ingress, "", func(a networkingv1.IngressLoadBalancerIngress) string {
				return cmp.Or(a.IP, a.Hostname)
			})
		}),
		col("Ports", func(i *networkingv1.Ingress) any {
			if len(i.Spec.TLS) > 0 {
				return "80, 443"
			}
			return "80"
		}),
		age[networkingv1.Ingress](),
	},
}

var ingressClasses = kind[networkingv1.IngressClass]{
	clusterScoped: true, countsGenerations: true, validate: validate.IngressClass,
	defaults: func(c *networkingv1.IngressClass) {
		if ref := c.Spec.Parameters; ref != nil {
			orDefault(&ref.Scope, new(networkingv1.IngressClassParametersReferenceScopeCluster))
		}
	},
	columns: []column[networkingv1.IngressClass]{
		col("Name", func(c *networkingv1.IngressClass) any {
			if c.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true" {
				return c.Name + " (default)"
			}
			return c.Name
		}),
		col("Controller", func(c *networkingv1.IngressClass) any { return c.Spec.Controller }),
		col("Parameters", func(c *networkingv1.IngressClass) any {
			ref := c.Spec.Parameters
			if ref == nil {
				return "<none>"
			}
			return schema.GroupKind{Group: ptr.Deref(ref.APIGroup, ""), Kind: ref.Kind}.String() + "/" + ref.Name
		}),
		age[networkingv1.IngressClass](),
	},
}
