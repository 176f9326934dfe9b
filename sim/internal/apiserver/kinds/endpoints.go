package kinds

import (
	"cmp"
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"oplab/sim/internal/apiserver/validate"
)

var endpoints = kind[corev1.Endpoints]{
	shortNames: []string{"ep"}, createsOnUpdate: true, validate: validate.Endpoints,
	defaults: func(e *corev1.Endpoints) {
		for _, subset := range e.Subsets {
			for i := range subset.Ports {
				orDefault(&subset.Ports[i].Protocol, corev1.ProtocolTCP)
			}
		}
	},
	extend: func(b *builder) {
		b.resource.Warning = "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice"
	},
	columns: []column[corev1.Endpoints]{
		col("Endpoints", func(e *corev1.Endpoints) any {
			var targets []string
			for _, subset := range e.Subsets {
				for i := 0; len(subset.Ports) == 0 && i < len(subset.Addresses); i++ {
					targets = append(targets, subset.Addresses[i].IP)
				}
				for _, port := range subset.Ports {
					for _, address := range subset.Addresses {
						targets = append(targets, net.JoinHostPort(address.IP, strconv.Itoa(int(port.Port))))
					}
				}
			}
			if len(e.Subsets) == 0 {
				return "<none>"
			}
			return firstThree(targets, "")
		}),
		age[corev1.Endpoints](),
	},
}

var endpointSlices = kind[discoveryv1.EndpointSlice]{
	countsGenerations: true, validate: validate.EndpointSlice,
	defaults: func(s *discoveryv1.EndpointSlice) {
		for i := range s.Ports {
			orDefault(&s.Ports[i].Name, new(""))
			orDefault(&s.Ports[i].Protocol, new(corev1.ProtocolTCP))
		}
	},
	columns: []column[discoveryv1.EndpointSlice]{
		col("AddressType", func(s *discoveryv1.EndpointSlice) any { return string(s.AddressType) }),
		col("Ports", func(s *discoveryv1.EndpointSlice) any {
			return joined(s.Ports, "<unset>", func(p discoveryv1.EndpointPort) string {
				if p.Port == nil {
					return cmp.Or(*p.Name, "*")
				}
				return strconv.Itoa(int(*p.Port))
			})
		}),
		col("Endpoints", func(s *discoveryv1.EndpointSlice) any {
			var addresses []string
			for _, endpoint := range s.Endpoints {
				addresses = append(addresses, endpoint.Addresses...)
			}
			return firstThree(addresses, "<unset>")
		}),
		age[discoveryv1.EndpointSlice](),
	},
}
