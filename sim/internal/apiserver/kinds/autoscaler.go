package kinds

import (
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/apiserver/validate"
)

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
