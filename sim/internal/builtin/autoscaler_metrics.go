package builtin

import (
	"errors"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/registry"
)

// maxReportedMetrics bounds the Events that one look at an autoscaler records.
const maxReportedMetrics = 20

// reportMetrics says why no replica count can be computed for the pods that a selector matches, and returns a summary.
// It follows computeReplicasForMetrics.
func (a autoscaling) reportMetrics(selector string) (summary string) {
	if problem := a.reportSelector(selector); problem != "" {
		return problem
	}
	metrics := a.hpa.Spec.Metrics
	a.hpa.Status.CurrentMetrics = make([]autoscalingv2.MetricStatus, len(metrics))
	apis := metricsAPIs(apiserver.UnavailableAPIs(a.Cluster().Backend))
	for i, metric := range metrics[:min(len(metrics), maxReportedMetrics)] {
		reason := "FailedGet" + string(metric.Type) + "Metric"
		subject, message := apis.failure(metric, a.hpa.Namespace)
		a.warn(reason, message)
		if i == 0 {
			a.set(autoscalingv2.ScalingActive, false, reason,
				"the HPA was unable to compute the replica count: "+message)
			summary = fmt.Sprintf(
				"invalid metrics (%d invalid out of %[1]d), first error is: failed to get %s metric value: %s",
				len(metrics), subject, message)
		}
	}
	return summary
}

// reportSelector reports and returns the problem with a target's selector, if there is one.
// It follows validateAndParseSelector.
func (a autoscaling) reportSelector(text string) (problem string) {
	if text == "" {
		problem = "selector is required"
		a.warn("SelectorRequired", problem)
		a.set(autoscalingv2.ScalingActive, false, "InvalidSelector", "the HPA target's scale is missing a selector")
		return problem
	}
	var reason string
	if selector, err := labels.Parse(text); err != nil {
		reason = "InvalidSelector"
		problem = "couldn't convert selector into a corresponding internal selector object: " + err.Error()
	} else if rivals := a.sharingPods(selector); len(rivals) > 1 {
		reason = "AmbiguousSelector"
		problem = fmt.Sprintf("pods by selector %s are controlled by more than one HPA (e.g. %v)", text, rivals[:2])
	} else {
		return ""
	}
	a.warn(reason, problem)
	a.set(autoscalingv2.ScalingActive, false, reason, problem)
	return problem
}

// sharingPods names the autoscalers that have this autoscaler's target, including this one, if the target has pods.
func (a autoscaling) sharingPods(selector labels.Selector) (names []string) {
	if !slices.ContainsFunc(a.List(object.ResourceOf[corev1.Pod](), a.hpa.Namespace), object.Matching(selector)) {
		return nil
	}
	target := scaleTargetOf(a.Stored(a.hpa))
	for _, other := range a.List(autoscalers, a.hpa.Namespace) {
		if scaleTargetOf(other) == target {
			names = append(names, other.Namespace+"/"+other.Name)
		}
	}
	return names
}

// metricsAPIs lists the APIs that are registered and do not answer. Any other metrics API is not registered.
type metricsAPIs []apiserver.Unavailable

// failure returns what upstream calls a metric, and the error that it gets when it asks for that metric.
func (apis metricsAPIs) failure(metric autoscalingv2.MetricSpec, namespace string) (subject, message string) {
	switch {
	case metric.Resource != nil:
		source := metric.Resource
		return string(source.Name) + " resource", apis.resourceFailure(source.Name, source.Target)
	case metric.ContainerResource != nil:
		source := metric.ContainerResource
		return source.Container + " container", apis.resourceFailure(source.Name, source.Target)
	case metric.Pods != nil:
		return "pods", fmt.Sprintf("unable to get metric %s: %v", metric.Pods.Metric.Name, apis.customFailure())
	case metric.Object != nil:
		id, described := metric.Object.Metric, metric.Object.DescribedObject
		return "object", fmt.Sprintf("unable to get metric %s on %s %s/%s: %v",
			id.Name, described.Kind, namespace, described.Name, apis.customFailure())
	case metric.External != nil:
		id := metric.External.Metric
		return id.Name + " external", fmt.Sprintf(
			"unable to get external metric %s/%s/%+v: unable to fetch metrics from external metrics API: %v",
			namespace, id.Name, id.Selector, apis.get(id.Name, "external.metrics.k8s.io"))
	}
	return "unknown", fmt.Sprintf("unknown metric source type %q", metric.Type)
}

func (apis metricsAPIs) resourceFailure(name corev1.ResourceName, target autoscalingv2.MetricTarget) string {
	measure := "utilization"
	if target.AverageValue != nil {
		measure = "usage"
	}
	return fmt.Sprintf("failed to get %s %s: unable to get metrics for resource %[1]s: "+
		"unable to fetch metrics from resource metrics API: %[3]v", name, measure, apis.get("pods", "metrics.k8s.io"))
}

// customFailure is the same whether or not the API is registered, because upstream first looks for it in discovery.
func (apis metricsAPIs) customFailure() error {
	err := errors.New("unable to fetch metrics from custom metrics API: " +
		"no custom metrics API (custom.metrics.k8s.io) registered")
	return registry.Explain(err, apis.cause("custom.metrics.k8s.io"))
}

// get returns client-go's error for a request to a metrics API.
func (apis metricsAPIs) get(resource, group string) error {
	cause := apis.cause(group)
	if cause == nil {
		return fmt.Errorf("the server could not find the requested resource (get %s.%s)", resource, group)
	}
	err := fmt.Errorf("the server is currently unable to handle the request (get %s.%s)", resource, group)
	return registry.Explain(err, cause)
}

// cause returns why a group does not answer, or nil if it is not registered.
func (apis metricsAPIs) cause(group string) error {
	for _, api := range apis {
		if api.Version.Group == group {
			return api.Cause
		}
	}
	return nil
}
