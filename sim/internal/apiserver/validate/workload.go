package validate

import (
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	podNames         = "Pod names and hostnames"
	selectorMismatch = "`selector` does not match template `labels`"
)

// Deployment follows ValidateDeployment and its update.
func Deployment(f Field, d, old *appsv1.Deployment) {
	at, spec := f.child("spec"), &d.Spec
	nonNegative(at.child("replicas"), spec.Replicas)
	replicated(at, "deployment", spec.Selector, &spec.Template)
	switch strategy, rolling := at.child("strategy"), spec.Strategy.RollingUpdate; spec.Strategy.Type {
	case appsv1.RecreateDeploymentStrategyType:
		strategy.child("rollingUpdate").forbiddenIf(rolling != nil,
			"may not be specified when strategy `type` is 'Recreate'")
	case appsv1.RollingUpdateDeploymentStrategyType:
		unavailable := strategy.child("rollingUpdate", "maxUnavailable")
		unavailable.countOrPercent(rolling.MaxUnavailable)
		strategy.child("rollingUpdate", "maxSurge").countOrPercent(rolling.MaxSurge)
		unavailable.invalidIf(amount(rolling.MaxUnavailable) == 0 && amount(rolling.MaxSurge) == 0,
			*rolling.MaxUnavailable, "may not be 0 when `maxSurge` is 0")
		unavailable.atMost100Percent(rolling.MaxUnavailable)
	default:
		f.add(field.NotSupported(strategy.path, unversioned(spec.Strategy), []string{"Recreate", "RollingUpdate"}))
	}
	nonNegative(at.child("minReadySeconds"), &spec.MinReadySeconds)
	nonNegative(at.child("revisionHistoryLimit"), spec.RevisionHistoryLimit)
	deadline := *spec.ProgressDeadlineSeconds
	nonNegative(at.child("progressDeadlineSeconds"), &deadline)
	at.child("progressDeadlineSeconds").invalidIf(deadline <= spec.MinReadySeconds, deadline,
		"must be greater than minReadySeconds")
	if old == nil {
		adviseLabelName(f, d.Name, podNames)
	} else {
		at.child("selector").immutable(spec.Selector, old.Spec.Selector)
	}
}

// ReplicaSet follows ValidateReplicaSet and its update.
func ReplicaSet(f Field, rs, old *appsv1.ReplicaSet) {
	at := f.child("spec")
	nonNegative(at.child("replicas"), rs.Spec.Replicas)
	nonNegative(at.child("minReadySeconds"), &rs.Spec.MinReadySeconds)
	replicated(at, "deployment", rs.Spec.Selector, &rs.Spec.Template)
	if old == nil {
		adviseLabelName(f, rs.Name, podNames)
	} else {
		at.child("selector").immutable(rs.Spec.Selector, old.Spec.Selector)
	}
}

// DaemonSet follows ValidateDaemonSet and its update.
func DaemonSet(f Field, set, old *appsv1.DaemonSet) {
	at, spec := f.child("spec"), &set.Spec
	if old != nil {
		at.child("selector").immutable(spec.Selector, old.Spec.Selector)
	}
	at.child("selector").selector(spec.Selector)
	selectsOwnPods(at, spec.Selector, &spec.Template)
	at.child("selector").invalidIf(selectsAll(spec.Selector), spec.Selector, "empty selector is invalid for daemonset")
	longRunning(at.child("template"), "DaemonSet", &spec.Template)
	nonNegative(at.child("minReadySeconds"), &spec.MinReadySeconds)
	strategy := at.child("updateStrategy")
	rolling := spec.UpdateStrategy.RollingUpdate
	switch spec.UpdateStrategy.Type {
	case appsv1.OnDeleteDaemonSetStrategyType:
	case appsv1.RollingUpdateDaemonSetStrategyType:
		unavailable := strategy.child("rollingUpdate", "maxUnavailable")
		surge := strategy.child("rollingUpdate", "maxSurge")
		unavailable.countOrPercent(rolling.MaxUnavailable)
		surge.countOrPercent(rolling.MaxSurge)
		unavailable.atMost100Percent(rolling.MaxUnavailable)
		surge.atMost100Percent(rolling.MaxSurge)
		removes := amount(rolling.MaxUnavailable) != 0
		adds := amount(rolling.MaxSurge) != 0
		surge.invalidIf(removes && adds, *rolling.MaxSurge, "may not be set when maxUnavailable is non-zero")
		unavailable.need(removes || adds, "cannot be 0 when maxSurge is 0")
	default:
		f.add(field.NotSupported(strategy.path, unversioned(spec.UpdateStrategy),
			[]string{"RollingUpdate", "OnDelete"}))
	}
	nonNegative(at.child("revisionHistoryLimit"), spec.RevisionHistoryLimit)
}

// StatefulSet follows ValidateStatefulSet and its update.
func StatefulSet(f Field, set, old *appsv1.StatefulSet) {
	at, spec := f.child("spec"), &set.Spec
	policy := spec.PodManagementPolicy
	knownPolicy := policy == appsv1.OrderedReadyPodManagement || policy == appsv1.ParallelPodManagement
	at.child("podManagementPolicy").invalidIf(!knownPolicy, policy, "must be 'OrderedReady' or 'Parallel'")
	switch strategy, rolling := at.child("updateStrategy"), spec.UpdateStrategy.RollingUpdate; {
	case spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		strategy.child("rollingUpdate").invalidIf(rolling != nil, unversioned(rolling),
			"only allowed for updateStrategy 'RollingUpdate'")
	case spec.UpdateStrategy.Type != appsv1.RollingUpdateStatefulSetStrategyType:
		strategy.invalid(unversioned(spec.UpdateStrategy), "must be 'RollingUpdate' or 'OnDelete'")
	case rolling != nil:
		nonNegative(strategy.child("rollingUpdate", "partition"), rolling.Partition)
		unavailable := strategy.child("rollingUpdate", "maxUnavailable")
		unavailable.countOrPercent(rolling.MaxUnavailable)
		unavailable.invalidIf(amount(rolling.MaxUnavailable) == 0, *rolling.MaxUnavailable, "cannot be 0")
		unavailable.atMost100Percent(rolling.MaxUnavailable)
	}
	retention := spec.PersistentVolumeClaimRetentionPolicy
	oneOf(at.child("persistentVolumeClaimRetentionPolicy", "whenDeleted"), retention.WhenDeleted, "Retain", "Delete")
	oneOf(at.child("persistentVolumeClaimRetentionPolicy", "whenScaled"), retention.WhenScaled, "Retain", "Delete")
	for i, claim := range spec.VolumeClaimTemplates {
		if old == nil {
			claimSpec(at.child("volumeClaimTemplates").index(i).child("spec"), &claim.Spec)
		}
	}
	nonNegative(at.child("replicas"), spec.Replicas)
	nonNegative(at.child("minReadySeconds"), &spec.MinReadySeconds)
	if spec.Ordinals != nil {
		nonNegative(at.child("ordinals", "start"), &spec.Ordinals.Start)
	}
	if old == nil {
		at.child("serviceName").optional(dnsLabel, spec.ServiceName)
	}
	replicated(at, "statefulset", spec.Selector, withClaims(spec))
	if old != nil {
		at.child("selector").immutable(spec.Selector, old.Spec.Selector)
		at.child("volumeClaimTemplates").immutable(spec.VolumeClaimTemplates, old.Spec.VolumeClaimTemplates)
		at.child("serviceName").immutable(spec.ServiceName, old.Spec.ServiceName)
		at.child("podManagementPolicy").immutable(policy, old.Spec.PodManagementPolicy)
	}
}

// ControllerRevision follows ValidateControllerRevisionCreate and its update.
func ControllerRevision(f Field, revision, old *appsv1.ControllerRevision) {
	nonNegative(f.child("revision"), &revision.Revision)
	if old == nil {
		f.child("data").need(len(revision.Data.Raw) > 0, "data is mandatory")
		return
	}
	// A patch may write the same JSON with its keys in another order.
	var data, was any
	_ = json.Unmarshal(revision.Data.Raw, &data) // Missing data stays nil.
	_ = json.Unmarshal(old.Data.Raw, &was)
	f.child("data").immutable(data, was)
}

// withClaims returns a StatefulSet's template with the volumes that its claim templates add or replace.
func withClaims(spec *appsv1.StatefulSetSpec) *corev1.PodTemplateSpec {
	pods, claimed := spec.Template, map[string]bool{}
	pods.Spec.Volumes = nil
	for _, claim := range spec.VolumeClaimTemplates {
		if !claimed[claim.Name] {
			source := corev1.VolumeSource{
				PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name},
			}
			pods.Spec.Volumes = append(pods.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: source})
		}
		claimed[claim.Name] = true
	}
	for _, volume := range spec.Template.Spec.Volumes {
		if !claimed[volume.Name] {
			pods.Spec.Volumes = append(pods.Spec.Volumes, volume)
		}
	}
	return &pods
}

// replicated checks that a workload's pods would be valid, and that its selector would select them.
func replicated(f Field, kind string, selector *metav1.LabelSelector, pods *corev1.PodTemplateSpec) {
	at := f.child("selector")
	at.need(selector != nil)
	at.selector(selector)
	at.invalidIf(selectsAll(selector), selector, "empty selector is invalid for "+kind)
	if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		at.invalid(selector, "invalid label selector")
		return
	}
	selectsOwnPods(f, selector, pods)
	if kind == "statefulset" {
		longRunning(f.child("template"), "StatefulSet", pods)
	} else {
		longRunning(f.child("template"), "ReplicaSet", pods)
	}
}

func selectsAll(selector *metav1.LabelSelector) bool {
	return selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

func selectsOwnPods(f Field, selector *metav1.LabelSelector, pods *corev1.PodTemplateSpec) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	mismatch := err == nil && !parsed.Matches(labels.Set(pods.Labels))
	f.child("template", "metadata", "labels").invalidIf(mismatch, pods.Labels, selectorMismatch)
}

// longRunning checks the template of a kind that keeps its pods running.
func longRunning(f Field, kind string, pods *corev1.PodTemplateSpec) {
	template(f, pods)
	oneOf(f.child("spec", "restartPolicy"), pods.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	f.child("spec", "activeDeadlineSeconds").forbiddenIf(pods.Spec.ActiveDeadlineSeconds != nil,
		"activeDeadlineSeconds in "+kind+" is not Supported")
}

func template(f Field, pods *corev1.PodTemplateSpec) {
	f.child("labels").labels(pods.Labels)
	f.add(apivalidation.ValidateAnnotations(pods.Annotations, f.child("annotations").path)...)
	podAnnotations(f.child("annotations"), pods.Annotations)
	podSpec(f.child("spec"), &pods.Spec)
	f.child("spec", "ephemeralContainers").forbiddenIf(len(pods.Spec.EphemeralContainers) > 0,
		"ephemeral containers not allowed in pod template")
}
