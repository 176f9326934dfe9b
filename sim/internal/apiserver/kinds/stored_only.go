package kinds

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/apiserver/validate"
)

// The lab stores the kinds in this file because install manifests contain them. No controller acts on them.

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

type autoscaler = autoscalingv2.HorizontalPodAutoscaler

var autoscalers = kind[autoscaler]{
	shortNames: []string{"hpa"}, categories: []string{"all"}, validate: validate.Autoscaler,
	defaults: func(a *autoscaler) {
		orDefault(&a.Spec.MinReplicas, new(int32(1)))
		if len(a.Spec.Metrics) == 0 {
			target := autoscalingv2.MetricTarget{
				Type:               autoscalingv2.UtilizationMetricType,
				AverageUtilization: new(int32(80)),
			}
			a.Spec.Metrics = []autoscalingv2.MetricSpec{{
				Type:     autoscalingv2.ResourceMetricSourceType,
				Resource: &autoscalingv2.ResourceMetricSource{Name: corev1.ResourceCPU, Target: target},
			}}
		}
	},
	columns: []column[autoscaler]{
		col("Reference", func(a *autoscaler) any {
			return a.Spec.ScaleTargetRef.Kind + "/" + a.Spec.ScaleTargetRef.Name
		}),
		col("Targets", func(a *autoscaler) any {
			return strings.ReplaceAll(joined(a.Spec.Metrics, "<none>", metricTarget), ",", ", ")
		}),
		col("MinPods", func(a *autoscaler) any { return int64(*a.Spec.MinReplicas) }),
		col("MaxPods", func(a *autoscaler) any { return int64(a.Spec.MaxReplicas) }),
		col("Replicas", func(a *autoscaler) any { return int64(a.Status.CurrentReplicas) }),
		age[autoscaler](),
	},
}

func metricTarget(metric autoscalingv2.MetricSpec) string {
	switch r := metric.Resource; {
	case r != nil && r.Target.AverageUtilization != nil:
		return fmt.Sprintf("%s: <unknown>/%d%%", r.Name, *r.Target.AverageUtilization)
	case r != nil && r.Target.AverageValue != nil:
		return fmt.Sprintf("%s: <unknown>/%s", r.Name, r.Target.AverageValue)
	}
	return "<unknown>"
}

var priorityClasses = kind[schedulingv1.PriorityClass]{
	clusterScoped: true, shortNames: []string{"pc"}, countsGenerations: true, validate: validate.PriorityClass,
	defaults: func(p *schedulingv1.PriorityClass) { orDefault(&p.PreemptionPolicy, new(corev1.PreemptLowerPriority)) },
	columns: []column[schedulingv1.PriorityClass]{
		col("Value", func(p *schedulingv1.PriorityClass) any { return int64(p.Value) }),
		col("Global-Default", func(p *schedulingv1.PriorityClass) any { return p.GlobalDefault }),
		age[schedulingv1.PriorityClass](),
		col("PreemptionPolicy", func(p *schedulingv1.PriorityClass) any { return string(*p.PreemptionPolicy) }),
	},
}

var resourceQuotas = kind[corev1.ResourceQuota]{
	shortNames: []string{"quota"}, returnsDeleted: true,
	columns: []column[corev1.ResourceQuota]{
		col("Request", func(q *corev1.ResourceQuota) any { return usage(q, false) }),
		col("Limit", func(q *corev1.ResourceQuota) any { return usage(q, true) }),
		age[corev1.ResourceQuota](),
	},
}

func usage(quota *corev1.ResourceQuota, limits bool) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(quota.Status.Hard)) {
		if strings.HasPrefix(string(name), "limits.") == limits {
			used := quota.Status.Used[name]
			hard := quota.Status.Hard[name]
			entries = append(entries, fmt.Sprintf("%s: %s/%s", name, used.String(), hard.String()))
		}
	}
	return strings.Join(entries, ", ")
}

var limitRanges = kind[corev1.LimitRange]{
	shortNames: []string{"limits"}, createsOnUpdate: true,
	defaults: func(r *corev1.LimitRange) {
		for i := range r.Spec.Limits {
			if item := &r.Spec.Limits[i]; item.Type == corev1.LimitTypeContainer {
				item.Default = withDefaults(item.Default, item.Max)
				item.DefaultRequest = withDefaults(withDefaults(item.DefaultRequest, item.Default), item.Min)
			}
		}
	},
	columns: []column[corev1.LimitRange]{createdAt[corev1.LimitRange]()},
}

var apiServices = kind[apiregistrationv1.APIService]{
	clusterScoped: true, categories: []string{"api-extensions"}, validName: pathSegment,
	columns: []column[apiregistrationv1.APIService]{
		col("Service", func(s *apiregistrationv1.APIService) any {
			if s.Spec.Service == nil {
				return "Local"
			}
			return s.Spec.Service.Namespace + "/" + s.Spec.Service.Name
		}),
		col("Available", func(*apiregistrationv1.APIService) any { return "Unknown" }),
		age[apiregistrationv1.APIService](),
	},
}
