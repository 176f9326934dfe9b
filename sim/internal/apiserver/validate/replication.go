package validate

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// ReplicationController follows ValidateReplicationControllerSpec. Unlike a ReplicaSet's, its selector may change.
func ReplicationController(f Field, rc, old *corev1.ReplicationController) {
	at, spec := f.child("spec"), &rc.Spec
	nonNegative(at.child("minReadySeconds"), &spec.MinReadySeconds)
	at.child("selector").need(len(spec.Selector) > 0)
	nonNegative(at.child("replicas"), spec.Replicas)
	if pods := spec.Template; at.child("template").need(pods != nil) {
		mismatch := !labels.SelectorFromValidatedSet(spec.Selector).Matches(labels.Set(pods.Labels))
		at.child("template", "metadata", "labels").invalidIf(mismatch, pods.Labels, selectorMismatch)
		longRunning(at.child("template"), "ReplicationController", pods)
	}
	if old == nil {
		adviseLabelName(f, rc.Name, podNames)
	}
}

// PodTemplate follows ValidatePodTemplate.
func PodTemplate(f Field, t, _ *corev1.PodTemplate) { template(f.child("template"), &t.Template) }
