package kinds

import (
	"encoding/json"
	"maps"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/conversion"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

// Version 1 of HorizontalPodAutoscaler has a field for only one metric. These annotations carry the rest of version 2,
// so that a client which reads and writes version 1 loses nothing.
const (
	metricsAnnotation    = "autoscaling.alpha.kubernetes.io/metrics"
	behaviorAnnotation   = "autoscaling.alpha.kubernetes.io/behavior"
	conditionsAnnotation = "autoscaling.alpha.kubernetes.io/conditions"
)

type autoscalerV1 = autoscalingv1.HorizontalPodAutoscaler

// autoscalersV1 serves the stored autoscalers in version 1. Upstream's handlers convert each request to version 2,
// so both versions have the same validation and the same columns.
type autoscalersV1 struct{}

func (autoscalersV1) build() *builder {
	Scheme.AddTypeDefaultingFunc(&autoscalerV1{}, func(obj any) {
		orDefault(&obj.(*autoscalerV1).Spec.MinReplicas, new(int32(1)))
	})
	converts(autoscalerFromV1)
	converts(autoscalerToV1)
	converts(func(list *autoscalingv2.HorizontalPodAutoscalerList) *autoscalingv1.HorizontalPodAutoscalerList {
		out := &autoscalingv1.HorizontalPodAutoscalerList{ListMeta: list.ListMeta, Items: []autoscalerV1{}}
		for i := range list.Items {
			out.Items = append(out.Items, *autoscalerToV1(&list.Items[i]))
		}
		return out
	})

	stored := autoscalers.build()
	resource := *stored.resource
	resource.Version = autoscalingv1.SchemeGroupVersion.Version
	resource.Subresources = nil
	b := newBuilder(&resource)
	b.hub = stored.hub
	b.rest = stored.rest
	b.endpoint("", resource.GroupVersionKind(), b.rest)
	b.subresource("status", resource.GroupVersionKind(), stored.endpoints["status"].Storage, registry.PartVerbs...)
	return b
}

func converts[From, To any](convert func(*From) *To) {
	must(Scheme.AddConversionFunc(new(From), new(To), func(from, to any, _ conversion.Scope) error {
		*to.(*To) = *convert(from.(*From))
		return nil
	}))
}

func autoscalerToV1(in *autoscalingv2.HorizontalPodAutoscaler) *autoscalerV1 {
	out := &autoscalerV1{
		ObjectMeta: withoutVersion2(in.ObjectMeta),
		Spec: autoscalingv1.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv1.CrossVersionObjectReference(in.Spec.ScaleTargetRef),
			MinReplicas:    in.Spec.MinReplicas,
			MaxReplicas:    in.Spec.MaxReplicas,
		},
		Status: autoscalingv1.HorizontalPodAutoscalerStatus{
			ObservedGeneration: in.Status.ObservedGeneration,
			LastScaleTime:      in.Status.LastScaleTime,
			CurrentReplicas:    in.Status.CurrentReplicas,
			DesiredReplicas:    in.Status.DesiredReplicas,
		},
	}
	var others []autoscalingv1.MetricSpec
	for _, metric := range in.Spec.Metrics {
		if r := metric.Resource; r != nil && r.Name == corev1.ResourceCPU && r.Target.AverageUtilization != nil {
			orDefault(&out.Spec.TargetCPUUtilizationPercentage, r.Target.AverageUtilization)
		} else {
			others = append(others, metricToV1(metric))
		}
	}
	for _, metric := range in.Status.CurrentMetrics {
		if r := metric.Resource; r != nil && r.Name == corev1.ResourceCPU {
			out.Status.CurrentCPUUtilizationPercentage = r.Current.AverageUtilization
		}
	}
	annotate := func(key string, value any) {
		text, _ := json.Marshal(value) // Every API type has a JSON form.
		metav1.SetMetaDataAnnotation(&out.ObjectMeta, key, string(text))
	}
	if len(others) > 0 {
		annotate(metricsAnnotation, others)
	}
	if in.Spec.Behavior != nil {
		annotate(behaviorAnnotation, validate.InternalJSON(in.Spec.Behavior))
	}
	if len(in.Status.Conditions) > 0 {
		annotate(conditionsAnnotation, in.Status.Conditions)
	}
	return out
}

func autoscalerFromV1(in *autoscalerV1) *autoscalingv2.HorizontalPodAutoscaler {
	out := &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: withoutVersion2(in.ObjectMeta),
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference(in.Spec.ScaleTargetRef),
			MinReplicas:    in.Spec.MinReplicas,
			MaxReplicas:    in.Spec.MaxReplicas,
			Behavior:       annotated[*autoscalingv2.HorizontalPodAutoscalerBehavior](in, behaviorAnnotation),
		},
		Status: autoscalingv2.HorizontalPodAutoscalerStatus{
			ObservedGeneration: in.Status.ObservedGeneration,
			LastScaleTime:      in.Status.LastScaleTime,
			CurrentReplicas:    in.Status.CurrentReplicas,
			DesiredReplicas:    in.Status.DesiredReplicas,
			Conditions:         annotated[[]autoscalingv2.HorizontalPodAutoscalerCondition](in, conditionsAnnotation),
		},
	}
	metrics := annotated[[]autoscalingv1.MetricSpec](in, metricsAnnotation)
	if target := in.Spec.TargetCPUUtilizationPercentage; target != nil {
		cpu := &autoscalingv1.ResourceMetricSource{Name: corev1.ResourceCPU, TargetAverageUtilization: target}
		metrics = append(metrics, autoscalingv1.MetricSpec{Type: autoscalingv1.ResourceMetricSourceType, Resource: cpu})
	}
	for _, metric := range metrics {
		out.Spec.Metrics = append(out.Spec.Metrics, metricFromV1(metric))
	}
	if current := in.Status.CurrentCPUUtilizationPercentage; current != nil {
		cpu := &autoscalingv2.ResourceMetricStatus{Name: corev1.ResourceCPU}
		cpu.Current.AverageUtilization = current
		out.Status.CurrentMetrics = []autoscalingv2.MetricStatus{
			{Type: autoscalingv2.ResourceMetricSourceType, Resource: cpu},
		}
	}
	Scheme.Default(out)
	return out
}

// annotated decodes an annotation. As upstream does, it ignores an annotation that is malformed.
func annotated[V any](obj metav1.Object, key string) V {
	var value, none V
	if json.Unmarshal([]byte(obj.GetAnnotations()[key]), &value) != nil {
		return none
	}
	return value
}

func withoutVersion2(meta metav1.ObjectMeta) metav1.ObjectMeta {
	meta.Annotations = maps.Clone(meta.Annotations)
	for _, key := range []string{metricsAnnotation, behaviorAnnotation, conditionsAnnotation} {
		delete(meta.Annotations, key)
	}
	return meta
}
