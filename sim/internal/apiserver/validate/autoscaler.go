package validate

import (
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	maxStabilizationSeconds = 3600
	maxPolicyPeriodSeconds  = 1800
)

// Autoscaler follows validateHorizontalPodAutoscalerSpec.
func Autoscaler(f Field, autoscaler, old *autoscalingv2.HorizontalPodAutoscaler) {
	at, spec := f.child("spec"), autoscaler.Spec
	nonNegative(at.child("minReplicas"), spec.MinReplicas)
	if maximum := at.child("maxReplicas"); maximum.need(spec.MaxReplicas != 0) {
		maximum.invalidIf(spec.MaxReplicas < 0, spec.MaxReplicas, "must be greater than or equal to 1")
	}
	at.child("maxReplicas").invalidIf(spec.MaxReplicas < *spec.MinReplicas, spec.MaxReplicas,
		"must be greater than or equal to `minReplicas`")

	target := spec.ScaleTargetRef
	scalableReference(at.child("scaleTargetRef"), target)
	if old == nil || old.Spec.ScaleTargetRef.APIVersion != target.APIVersion {
		referenceVersion(at.child("scaleTargetRef"), target, target.Kind != "ReplicationController")
	}

	for i, metric := range spec.Metrics {
		autoscalerMetric(at.child("metrics").index(i), metric)
	}
	needsNoPods := func(metric autoscalingv2.MetricSpec) bool {
		return metric.Type == autoscalingv2.ObjectMetricSourceType ||
			metric.Type == autoscalingv2.ExternalMetricSourceType
	}
	at.child("metrics").forbiddenIf(*spec.MinReplicas == 0 && !slices.ContainsFunc(spec.Metrics, needsNoPods),
		"must specify at least one Object or External metric to support scaling to zero replicas")
	if spec.Behavior != nil {
		scalingRules(at.child("behavior", "scaleUp"), spec.Behavior.ScaleUp)
		scalingRules(at.child("behavior", "scaleDown"), spec.Behavior.ScaleDown)
	}
}

func scalableReference(f Field, ref autoscalingv2.CrossVersionObjectReference) {
	f.child("kind").required(content.IsPathSegmentName, ref.Kind)
	f.child("name").required(content.IsPathSegmentName, ref.Name)
}

func referenceVersion(f Field, ref autoscalingv2.CrossVersionObjectReference, needsGroup bool) {
	version, err := schema.ParseGroupVersion(ref.APIVersion)
	if err != nil {
		f.child("apiVersion").invalid(ref.APIVersion, err.Error())
		return
	}
	f.child("apiVersion").invalidIf(needsGroup && version.Group == "", ref.APIVersion,
		"apiVersion must specify API group")
}

// scalingRules follows validateScalingRules.
func scalingRules(f Field, rules *autoscalingv2.HPAScalingRules) {
	const notPositive = "must be greater than zero"
	atMost := func(f Field, value, limit int32) {
		f.invalidIf(value > limit, value, fmt.Sprintf("must be less than or equal to %d", limit))
	}
	if window := rules.StabilizationWindowSeconds; window != nil {
		at := f.child("stabilizationWindowSeconds")
		at.invalidIf(*window < 0, *window, "must be greater than or equal to zero")
		atMost(at, *window, maxStabilizationSeconds)
	}
	nilOrOneOf(f.child("selectPolicy"), rules.SelectPolicy,
		autoscalingv2.DisabledPolicySelect, autoscalingv2.MaxChangePolicySelect, autoscalingv2.MinChangePolicySelect)
	f.child("policies").need(len(rules.Policies) > 0, "must specify at least one Policy")
	for i, policy := range rules.Policies {
		at := f.child("policies").index(i)
		oneOf(at.child("type"), policy.Type, autoscalingv2.PercentScalingPolicy, autoscalingv2.PodsScalingPolicy)
		at.child("value").invalidIf(policy.Value <= 0, policy.Value, notPositive)
		at.child("periodSeconds").invalidIf(policy.PeriodSeconds <= 0, policy.PeriodSeconds, notPositive)
		atMost(at.child("periodSeconds"), policy.PeriodSeconds, maxPolicyPeriodSeconds)
	}
	if tolerance := rules.Tolerance; tolerance != nil {
		f.child("tolerance").invalidIf(tolerance.Sign() < 0, tolerance.String(), notNegative)
	}
}
