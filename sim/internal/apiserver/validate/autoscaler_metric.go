package validate

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"
)

// autoscalerMetric follows validateMetricSpec. If a metric has several sources, only the first is checked.
func autoscalerMetric(f Field, metric autoscalingv2.MetricSpec) {
	f.child("type").need(metric.Type != "", "must specify a metric source type")
	oneOf(f.child("type"), metric.Type,
		autoscalingv2.ContainerResourceMetricSourceType, autoscalingv2.ExternalMetricSourceType,
		autoscalingv2.ObjectMetricSourceType, autoscalingv2.PodsMetricSourceType,
		autoscalingv2.ResourceMetricSourceType)
	switch {
	case metric.Object != nil:
		objectMetric(f.child("object"), metric.Object)
	case metric.External != nil:
		externalMetric(f.child("external"), metric.External)
	case metric.Pods != nil:
		namedMetric(f.child("pods"), metric.Pods.Metric, metric.Pods.Target)
		f.child("pods", "target", "averageValue").need(metric.Pods.Target.AverageValue != nil,
			"must specify a positive target averageValue")
	case metric.Resource != nil:
		f.child("resource", "name").need(metric.Resource.Name != "", "must specify a resource name")
		resourceTarget(f.child("resource", "target"), metric.Resource.Target)
	case metric.ContainerResource != nil:
		containerMetric(f.child("containerResource"), metric.ContainerResource)
	}

	sources := []struct {
		kind    autoscalingv2.MetricSourceType
		field   string
		present bool
	}{
		{autoscalingv2.ObjectMetricSourceType, "object", metric.Object != nil},
		{autoscalingv2.ExternalMetricSourceType, "external", metric.External != nil},
		{autoscalingv2.PodsMetricSourceType, "pods", metric.Pods != nil},
		{autoscalingv2.ResourceMetricSourceType, "resource", metric.Resource != nil},
		{autoscalingv2.ContainerResourceMetricSourceType, "containerResource", metric.ContainerResource != nil},
	}
	present := 0
	for _, source := range sources {
		f.child(source.field).need(source.present || source.kind != metric.Type,
			"must populate information for the given metric source")
		if source.present {
			present++
		}
	}
	for _, source := range sources {
		f.child(source.field).forbiddenIf(present > 1 && source.present && source.kind != metric.Type,
			"must populate the given metric source only")
	}
}

func objectMetric(f Field, source *autoscalingv2.ObjectMetricSource) {
	scalableReference(f.child("describedObject"), source.DescribedObject)
	referenceVersion(f.child("describedObject"), source.DescribedObject, false)
	namedMetric(f, source.Metric, source.Target)
	f.child("target", "averageValue").need(source.Target.Value != nil || source.Target.AverageValue != nil,
		"must set either a target value or averageValue")
}

func externalMetric(f Field, source *autoscalingv2.ExternalMetricSource) {
	target := source.Target
	namedMetric(f, source.Metric, target)
	f.child("target", "averageValue").need(target.Value != nil || target.AverageValue != nil,
		"must set either a target value for metric or a per-pod target")
	f.child("target", "value").forbiddenIf(target.Value != nil && target.AverageValue != nil,
		"may not set both a target value for metric and a per-pod target")
}

func containerMetric(f Field, source *autoscalingv2.ContainerResourceMetricSource) {
	if f.child("name").need(source.Name != "", "must specify a resource name") {
		containerResourceName(f.child("name"), source.Name)
	}
	if f.child("container").need(source.Container != "", "must specify a container") {
		f.child("container").is(dnsLabel, source.Container)
	}
	resourceTarget(f.child("target"), source.Target)
}

// containerResourceName checks a name as it would be checked in a container's requests.
func containerResourceName(f Field, name corev1.ResourceName) { quantity(f, name, resource.Quantity{}) }

func namedMetric(f Field, id autoscalingv2.MetricIdentifier, target autoscalingv2.MetricTarget) {
	if name := f.child("metric", "name"); name.need(id.Name != "", "must specify a metric name") {
		name.is(content.IsPathSegmentName, id.Name)
	}
	metricTarget(f.child("target"), target)
}

func resourceTarget(f Field, target autoscalingv2.MetricTarget) {
	metricTarget(f, target)
	f.child("averageUtilization").need(target.AverageUtilization != nil || target.AverageValue != nil,
		"must set either a target raw value or a target utilization")
	f.child("averageValue").forbiddenIf(target.AverageUtilization != nil && target.AverageValue != nil,
		"may not set both a target raw value and a target utilization")
}

func metricTarget(f Field, target autoscalingv2.MetricTarget) {
	f.child("type").need(target.Type != "", "must specify a metric target type")
	known := target.Type == autoscalingv2.UtilizationMetricType || target.Type == autoscalingv2.ValueMetricType ||
		target.Type == autoscalingv2.AverageValueMetricType
	f.child("type").invalidIf(!known, target.Type, "must be either Utilization, Value, or AverageValue")
	if value := target.Value; value != nil {
		f.child("value").invalidIf(value.Sign() <= 0, value, "must be positive")
	}
	if value := target.AverageValue; value != nil {
		f.child("averageValue").invalidIf(value.Sign() <= 0, value, "must be positive")
	}
	if percent := target.AverageUtilization; percent != nil {
		f.child("averageUtilization").invalidIf(*percent < 1, *percent, "must be greater than 0")
	}
}
