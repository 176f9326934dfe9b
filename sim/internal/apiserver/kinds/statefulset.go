package kinds

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/sim/internal/apiserver/validate"
)

var statefulSets = kind[appsv1.StatefulSet]{
	shortNames: []string{"sts"}, categories: []string{"all"}, countsGenerations: true, validName: validation.NameIsDNSLabel,
	defaults: func(s *appsv1.StatefulSet) {
		spec := &s.Spec
		orDefault(&spec.Replicas, new(int32(1)))
		orDefault(&spec.RevisionHistoryLimit, new(int32(10)))
		orDefault(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
		orDefault(&spec.UpdateStrategy, appsv1.StatefulSetUpdateStrategy{
			Type: appsv1.RollingUpdateStatefulSetStrategyType, RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{},
		})
		orDefault(&spec.UpdateStrategy.Type, appsv1.RollingUpdateStatefulSetStrategyType)
		if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil {
			orDefault(&rolling.Partition, new(int32(0)))
		}
		orDefault(&spec.PersistentVolumeClaimRetentionPolicy, &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
		orDefault(&spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
		orDefault(&spec.PersistentVolumeClaimRetentionPolicy.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
		for i := range spec.VolumeClaimTemplates {
			claim := &spec.VolumeClaimTemplates[i]
			claim.APIVersion, claim.Kind = "v1", "PersistentVolumeClaim"
			claims.defaults(claim)
			orDefault(&claim.Status.Phase, corev1.ClaimPending)
		}
		defaultPodSpec(&spec.Template.Spec)
	},
	validate: validate.StatefulSet,
	columns: append([]column[appsv1.StatefulSet]{
		col("Ready", func(s *appsv1.StatefulSet) any { return fmt.Sprintf("%d/%d", s.Status.ReadyReplicas, *s.Spec.Replicas) }),
	}, templateColumns(func(s *appsv1.StatefulSet) (*corev1.PodSpec, *metav1.LabelSelector) {
		return &s.Spec.Template.Spec, nil
	})[:3]...),
	extend: scalable(func(s *appsv1.StatefulSet) (*int32, int32, *metav1.LabelSelector) {
		return s.Spec.Replicas, s.Status.Replicas, s.Spec.Selector
	}),
}

var daemonSets = kind[appsv1.DaemonSet]{
	shortNames: []string{"ds"}, categories: []string{"all"}, countsGenerations: true,
	defaults: func(d *appsv1.DaemonSet) {
		orDefault(&d.Spec.RevisionHistoryLimit, new(int32(10)))
		strategy := &d.Spec.UpdateStrategy
		if orDefault(&strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType); strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
			orDefault(&strategy.RollingUpdate, &appsv1.RollingUpdateDaemonSet{})
			orDefault(&strategy.RollingUpdate.MaxSurge, new(intstr.FromInt32(0)))
			orDefault(&strategy.RollingUpdate.MaxUnavailable, new(intstr.FromInt32(1)))
		}
		defaultPodSpec(&d.Spec.Template.Spec)
	},
	prepare: func(_ context.Context, d, old *appsv1.DaemonSet) {
		generation := 0
		if old != nil {
			generation, _ = strconv.Atoi(old.Annotations[appsv1.DeprecatedTemplateGeneration])
		}
		if old == nil || !equality.Semantic.DeepEqual(d.Spec.Template, old.Spec.Template) {
			generation++
		}
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, appsv1.DeprecatedTemplateGeneration, strconv.Itoa(generation))
	},
	validate: validate.DaemonSet,
	columns: append([]column[appsv1.DaemonSet]{
		col("Desired", func(d *appsv1.DaemonSet) any { return int64(d.Status.DesiredNumberScheduled) }),
		col("Current", func(d *appsv1.DaemonSet) any { return int64(d.Status.CurrentNumberScheduled) }),
		col("Ready", func(d *appsv1.DaemonSet) any { return int64(d.Status.NumberReady) }),
		col("Up-to-date", func(d *appsv1.DaemonSet) any { return int64(d.Status.UpdatedNumberScheduled) }),
		col("Available", func(d *appsv1.DaemonSet) any { return int64(d.Status.NumberAvailable) }),
		col("Node Selector", func(d *appsv1.DaemonSet) any { return labels.FormatLabels(d.Spec.Template.Spec.NodeSelector) }),
	}, templateColumns(func(d *appsv1.DaemonSet) (*corev1.PodSpec, *metav1.LabelSelector) {
		return &d.Spec.Template.Spec, d.Spec.Selector
	})...),
}

var controllerRevisions = kind[appsv1.ControllerRevision]{
	columns: []column[appsv1.ControllerRevision]{
		col("Controller", func(r *appsv1.ControllerRevision) any {
			owner := metav1.GetControllerOf(r)
			if owner == nil {
				return "<none>"
			}
			return strings.ToLower(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind().String()) + "/" + owner.Name
		}),
		col("Revision", func(r *appsv1.ControllerRevision) any { return r.Revision }),
		age[appsv1.ControllerRevision](),
	},
}
