package validate

import (
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/validate/content"
)

// Autoscaler follows validateHorizontalPodAutoscalerSpec.
func Autoscaler(f Field, autoscaler, _ *autoscalingv2.HorizontalPodAutoscaler) {
	at, spec := f.child("spec"), autoscaler.Spec
	at.child("minReplicas").invalidIf(*spec.MinReplicas < 1, *spec.MinReplicas, "must be greater than or equal to 1")
	at.child("maxReplicas").invalidIf(spec.MaxReplicas < 1, spec.MaxReplicas, "must be greater than 0")
	at.child("maxReplicas").invalidIf(spec.MaxReplicas < *spec.MinReplicas, spec.MaxReplicas,
		"must be greater than or equal to `minReplicas`")
	at.child("scaleTargetRef", "kind").required(content.IsPathSegmentName, spec.ScaleTargetRef.Kind)
	at.child("scaleTargetRef", "name").required(content.IsPathSegmentName, spec.ScaleTargetRef.Name)
	version := spec.ScaleTargetRef.APIVersion
	lacksGroup := !strings.Contains(version, "/") && spec.ScaleTargetRef.Kind != "ReplicationController"
	at.child("scaleTargetRef", "apiVersion").invalidIf(lacksGroup, version, "apiVersion must specify API group")
}
