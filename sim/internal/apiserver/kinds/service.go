package kinds

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/sim/internal/apiserver/validate"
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
		if len(spec.ClusterIPs) > 0 {
			orDefault(&spec.ClusterIP, spec.ClusterIPs[0])
		} else if spec.ClusterIP != "" {
			spec.ClusterIPs = []string{spec.ClusterIP}
		}
		if spec.SessionAffinity != corev1.ServiceAffinityClientIP {
			spec.SessionAffinityConfig = nil
		} else {
			orDefault(&spec.SessionAffinityConfig, &corev1.SessionAffinityConfig{})
			orDefault(&spec.SessionAffinityConfig.ClientIP, &corev1.ClientIPConfig{})
			orDefault(&spec.SessionAffinityConfig.ClientIP.TimeoutSeconds,
				new(corev1.DefaultClientIPServiceAffinitySeconds))
		}
		if spec.Type == corev1.ServiceTypeLoadBalancer {
			orDefault(&spec.AllocateLoadBalancerNodePorts, new(true))
		}
		if isExternallyAccessible(spec) {
			orDefault(&spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
		}
		for i := range spec.Ports {
			orDefault(&spec.Ports[i].Protocol, corev1.ProtocolTCP)
			if target := &spec.Ports[i].TargetPort; target.IntVal == 0 && target.StrVal == "" {
				*target = intstr.FromInt32(spec.Ports[i].Port)
			}
		}
		for i, ingress := range service.Status.LoadBalancer.Ingress {
			if ingress.IP != "" {
				orDefault(&service.Status.LoadBalancer.Ingress[i].IPMode, new(corev1.LoadBalancerIPModeVIP))
			}
		}
	},
	prepare: func(_ context.Context, service, _ *corev1.Service) {
		if service.Spec.Type != corev1.ServiceTypeLoadBalancer {
			service.Status.LoadBalancer = corev1.LoadBalancerStatus{}
		}
	},
	validate: validate.Service, validateStatus: validate.ServiceStatus, extend: allocating,
	selectable: func(s *corev1.Service) fields.Set {
		return fields.Set{"spec.type": string(s.Spec.Type), "spec.clusterIP": s.Spec.ClusterIP}
	},
	columns: []column[corev1.Service]{
		col("Type", func(s *corev1.Service) any { return string(s.Spec.Type) }),
		col("Cluster-IP", func(s *corev1.Service) any { return cmp.Or(s.Spec.ClusterIP, "<none>") }),
		col("External-IP", func(s *corev1.Service) any {
			var addresses []string
			for _, ingress := range s.Status.LoadBalancer.Ingress {
				addresses = append(addresses, cmp.Or(ingress.IP, ingress.Hostname))
			}
			listed := strings.Join(append(addresses, s.Spec.ExternalIPs...), ",")
			switch s.Spec.Type {
			case corev1.ServiceTypeExternalName:
				return s.Spec.ExternalName
			case corev1.ServiceTypeLoadBalancer:
				return cmp.Or(listed, "<pending>")
			default:
				return cmp.Or(listed, "<none>")
			}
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

func hasNodePorts(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer
}

func isExternallyAccessible(spec *corev1.ServiceSpec) bool {
	return hasNodePorts(spec) || spec.Type == corev1.ServiceTypeClusterIP && len(spec.ExternalIPs) > 0
}
