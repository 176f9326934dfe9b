package kinds

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"oplab/internal/object"
	"oplab/sim/internal/apiserver/registry"
)

var services = kind[corev1.Service]{
	shortNames: []string{"svc"}, categories: []string{"all"}, validName: validation.NameIsDNSLabel,
	createsOnUpdate: true, returnsDeleted: true,
	defaults: func(service *corev1.Service) {
		spec := &service.Spec
		orDefault(&spec.Type, corev1.ServiceTypeClusterIP)
		orDefault(&spec.SessionAffinity, corev1.ServiceAffinityNone)
		if spec.Type != corev1.ServiceTypeExternalName {
			orDefault(&spec.InternalTrafficPolicy, new(corev1.ServiceInternalTrafficPolicyCluster))
		}
		if hasNodePorts(service) {
			orDefault(&spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
		}
		for i := range spec.Ports {
			orDefault(&spec.Ports[i].Protocol, corev1.ProtocolTCP)
			orDefault(&spec.Ports[i].TargetPort, intstr.FromInt32(spec.Ports[i].Port))
		}
	},
	prepare:  allocateAddresses,
	validate: validateService,
	validateUpdate: func(service, old *corev1.Service) field.ErrorList {
		if was, is := old.Spec.ClusterIP, service.Spec.ClusterIP; was != "" && is != "" && was != is {
			return field.ErrorList{field.Invalid(specPath.Child("clusterIPs").Index(0), service.Spec.ClusterIPs, "may not change once set")}
		}
		return nil
	},
	columns: []column[corev1.Service]{
		col("Type", func(s *corev1.Service) any { return string(s.Spec.Type) }),
		col("Cluster-IP", func(s *corev1.Service) any { return cmp.Or(s.Spec.ClusterIP, "<none>") }),
		col("External-IP", func(s *corev1.Service) any {
			if s.Spec.Type == corev1.ServiceTypeLoadBalancer {
				return "<pending>"
			}
			return cmp.Or(s.Spec.ExternalName, abridged(s.Spec.ExternalIPs, "<none>"))
		}),
		col("Port(s)", func(s *corev1.Service) any {
			return joined(s.Spec.Ports, "<none>", func(p corev1.ServicePort) string {
				if p.NodePort > 0 {
					return fmt.Sprintf("%d:%d/%s", p.Port, p.NodePort, p.Protocol)
				}
				return fmt.Sprintf("%d/%s", p.Port, p.Protocol)
			})
		}),
		age[corev1.Service](),
		wide("Selector", func(s *corev1.Service) any { return labels.FormatLabels(s.Spec.Selector) }),
	},
}

func hasNodePorts(service *corev1.Service) bool {
	return service.Spec.Type == corev1.ServiceTypeNodePort || service.Spec.Type == corev1.ServiceTypeLoadBalancer
}

// allocateAddresses gives a Service a free cluster IP and node ports, or the ones that it had.
func allocateAddresses(ctx context.Context, service, old *corev1.Service) {
	spec, backend := &service.Spec, registry.From(ctx)
	if spec.Type == corev1.ServiceTypeExternalName {
		return
	}
	addresses, nodePorts := sets.New[string](), sets.New[int32]()
	for _, other := range object.List[corev1.Service](backend, "") {
		addresses.Insert(other.Spec.ClusterIP)
		for _, port := range other.Spec.Ports {
			nodePorts.Insert(port.NodePort)
		}
	}
	if old != nil {
		orDefault(&spec.ClusterIP, old.Spec.ClusterIP)
	}
	for spec.ClusterIP == "" {
		if ip := fmt.Sprintf("10.96.%d.%d", 1+backend.Chance.IntN(255), 1+backend.Chance.IntN(254)); !addresses.Has(ip) {
			spec.ClusterIP = ip
		}
	}
	spec.ClusterIPs, spec.IPFamilies = []string{spec.ClusterIP}, []corev1.IPFamily{corev1.IPv4Protocol}
	orDefault(&spec.IPFamilyPolicy, new(corev1.IPFamilyPolicySingleStack))

	if !hasNodePorts(service) {
		return
	}
	const firstNodePort, nodePortCount = 30000, 2768
	for i := range spec.Ports {
		port := &spec.Ports[i]
		if old != nil && i < len(old.Spec.Ports) {
			orDefault(&port.NodePort, old.Spec.Ports[i].NodePort)
		}
		start := backend.Chance.IntN(nodePortCount)
		for n := 0; port.NodePort == 0 && n < nodePortCount; n++ {
			if candidate := int32(firstNodePort + (start+n)%nodePortCount); !nodePorts.Has(candidate) {
				port.NodePort = candidate
			}
		}
		nodePorts.Insert(port.NodePort)
	}
}

func validateService(service *corev1.Service) field.ErrorList {
	spec, path := service.Spec, specPath.Child("ports")
	errs := oneOf(specPath.Child("type"), spec.Type,
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	if len(spec.Ports) == 0 && spec.Type != corev1.ServiceTypeExternalName && spec.ClusterIP != corev1.ClusterIPNone {
		errs = append(errs, field.Required(path, ""))
	}
	for i, port := range spec.Ports {
		if port.Name == "" && len(spec.Ports) > 1 {
			errs = append(errs, field.Required(path.Index(i).Child("name"), ""))
		}
		errs = append(errs, validatePort(path.Index(i).Child("port"), port.Port)...)
	}
	return errs
}

var endpoints = kind[corev1.Endpoints]{
	shortNames: []string{"ep"}, createsOnUpdate: true,
	extend: func(b *builder) {
		b.resource.Warning = "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice"
	},
	columns: []column[corev1.Endpoints]{
		col("Endpoints", func(e *corev1.Endpoints) any {
			var targets []string
			for _, subset := range e.Subsets {
				for _, port := range subset.Ports {
					for _, address := range subset.Addresses {
						targets = append(targets, net.JoinHostPort(address.IP, strconv.Itoa(int(port.Port))))
					}
				}
			}
			if len(e.Subsets) == 0 {
				return "<none>"
			}
			return abridged(targets, "")
		}),
		age[corev1.Endpoints](),
	},
}

var endpointSlices = kind[discoveryv1.EndpointSlice]{
	columns: []column[discoveryv1.EndpointSlice]{
		col("AddressType", func(s *discoveryv1.EndpointSlice) any { return string(s.AddressType) }),
		col("Ports", func(s *discoveryv1.EndpointSlice) any {
			return joined(s.Ports, "<unset>", func(p discoveryv1.EndpointPort) string {
				if p.Port == nil {
					return "*"
				}
				return strconv.Itoa(int(*p.Port))
			})
		}),
		col("Endpoints", func(s *discoveryv1.EndpointSlice) any {
			var addresses []string
			for _, endpoint := range s.Endpoints {
				addresses = append(addresses, endpoint.Addresses...)
			}
			return abridged(addresses, "<unset>")
		}),
		age[discoveryv1.EndpointSlice](),
	},
}
