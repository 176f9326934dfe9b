package kinds

import (
	"cmp"
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"oplab/sim/internal/apiserver/validate"
)

type autoscaler = autoscalingv2.HorizontalPodAutoscaler

var autoscalers = kind[autoscaler]{
	shortNames:        []string{"hpa"},
	categories:        []string{"all"},
	countsGenerations: true,
	defaults:          defaultAutoscaler,
	validate:          validate.Autoscaler,
	validateStatus:    validate.AutoscalerStatus,
	columns: []column[autoscaler]{
		col("Reference", func(a *autoscaler) any {
			return a.Spec.ScaleTargetRef.Kind + "/" + a.Spec.ScaleTargetRef.Name
		}),
		col("Targets", metricTargets),
		col("MinPods", func(a *autoscaler) any { return int64(*a.Spec.MinReplicas) }),
		col("MaxPods", func(a *autoscaler) any { return int64(a.Spec.MaxReplicas) }),
		col("Replicas", func(a *autoscaler) any { return int64(a.Status.CurrentReplicas) }),
		age[autoscaler](),
	},
}

// defaultAutoscaler follows SetDefaults_HorizontalPodAutoscaler.
func defaultAutoscaler(a *autoscaler) {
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
	if behavior := a.Spec.Behavior; behavior != nil {
		fourPods := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PodsScalingPolicy, Value: 4, PeriodSeconds: 15}
		all := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: 100, PeriodSeconds: 15}
		behavior.ScaleUp = withDefaultRules(behavior.ScaleUp, fourPods, all)
		behavior.ScaleDown = withDefaultRules(behavior.ScaleDown, all)
		orDefault(&behavior.ScaleUp.StabilizationWindowSeconds, new(int32(0)))
	}
}

func withDefaultRules(
	rules *autoscalingv2.HPAScalingRules, policies ...autoscalingv2.HPAScalingPolicy,
) *autoscalingv2.HPAScalingRules {
	rules = cmp.Or(rules, &autoscalingv2.HPAScalingRules{})
	orDefault(&rules.SelectPolicy, new(autoscalingv2.MaxChangePolicySelect))
	if rules.Policies == nil {
		rules.Policies = policies
	}
	return rules
}

// metricTargets prints the current value and the target of the first metrics. It follows formatHPAMetrics.
func metricTargets(a *autoscaler) any {
	const shown = 2
	var texts []string
	for i, metric := range a.Spec.Metrics[:min(len(a.Spec.Metrics), shown)] {
		var status autoscalingv2.MetricStatus
		if i < len(a.Status.CurrentMetrics) {
			status = a.Status.CurrentMetrics[i]
		}
		texts = append(texts, metricTarget(metric, currentValue(status)))
	}
	text := strings.Join(texts, ", ")
	if more := len(a.Spec.Metrics) - shown; more > 0 {
		text += fmt.Sprintf(" + %d more...", more)
	}
	return text
}

func metricTarget(metric autoscalingv2.MetricSpec, current autoscalingv2.MetricValueStatus) string {
	var name, suffix string
	var target autoscalingv2.MetricTarget
	switch {
	case metric.Resource != nil:
		name, target = string(metric.Resource.Name)+": ", metric.Resource.Target
	case metric.ContainerResource != nil:
		name, target = string(metric.ContainerResource.Name)+": ", metric.ContainerResource.Target
	case metric.Pods != nil:
		target = metric.Pods.Target
	case metric.Object != nil:
		target, suffix = metric.Object.Target, " (avg)"
	case metric.External != nil:
		target, suffix = metric.External.Target, " (avg)"
	default:
		return "<unknown type>"
	}
	switch {
	case target.AverageValue != nil:
		return name + metricValue(current.AverageValue) + "/" + target.AverageValue.String() + suffix
	case name != "" && target.AverageUtilization != nil:
		percent := "<unknown>"
		if current.AverageUtilization != nil {
			percent = fmt.Sprintf("%d%%", *current.AverageUtilization)
		}
		return fmt.Sprintf("%s%s/%d%%", name, percent, *target.AverageUtilization)
	}
	return name + metricValue(current.Value) + "/" + metricValue(target.Value)
}

func currentValue(status autoscalingv2.MetricStatus) autoscalingv2.MetricValueStatus {
	switch {
	case status.Resource != nil:
		return status.Resource.Current
	case status.ContainerResource != nil:
		return status.ContainerResource.Current
	case status.Pods != nil:
		return status.Pods.Current
	case status.Object != nil:
		return status.Object.Current
	case status.External != nil:
		return status.External.Current
	}
	return autoscalingv2.MetricValueStatus{}
}

func metricValue(value *resource.Quantity) string {
	if value == nil {
		return "<unknown>"
	}
	return value.String()
}
