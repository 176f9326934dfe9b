package kinds

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/sim/internal/apiserver/validate"
)

var statefulSets = kind[appsv1.StatefulSet]{
	shortNames:        []string{"sts"},
	categories:        []string{"all"},
	countsGenerations: true,
	validName:         validation.NameIsDNSLabel,
	defaults: func(s *appsv1.StatefulSet) {
		spec := &s.Spec
		orDefault(&spec.Replicas, new(int32(1)))
		orDefault(&spec.RevisionHistoryLimit, new(int32(10)))
		orDefault(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
		orDefault(&spec.UpdateStrategy, appsv1.StatefulSetUpdateStrategy{
			Type:          appsv1.RollingUpdateStatefulSetStrategyType,
			RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{},
		})
		orDefault(&spec.UpdateStrategy.Type, appsv1.RollingUpdateStatefulSetStrategyType)
		rolling := spec.UpdateStrategy.RollingUpdate
		if rolling != nil && spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType {
			orDefault(&rolling.Partition, new(int32(0)))
			orDefault(&rolling.MaxUnavailable, new(intstr.FromInt32(1)))
		}
		orDefault(&spec.PersistentVolumeClaimRetentionPolicy, &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
		retention := spec.PersistentVolumeClaimRetentionPolicy
		orDefault(&retention.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
		orDefault(&retention.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
		for i := range spec.VolumeClaimTemplates {
			claim := &spec.VolumeClaimTemplates[i]
			claim.APIVersion = "v1"
			claim.Kind = "PersistentVolumeClaim"
			claims.defaults(claim)
			orDefault(&claim.Status.Phase, corev1.ClaimPending)
		}
		defaultPodSpec(&spec.Template.Spec)
	},
	validate:       validate.StatefulSet,
	validateStatus: validate.StatefulSetStatus,
	columns: append([]column[appsv1.StatefulSet]{
		col("Ready", func(s *appsv1.StatefulSet) any {
			return fmt.Sprintf("%d/%d", s.Status.ReadyReplicas, *s.Spec.Replicas)
		}),
	}, templateColumns(func(s *appsv1.StatefulSet) (*corev1.PodSpec, *metav1.LabelSelector) {
		return &s.Spec.Template.Spec, nil
	})[:3]...),
	extend: scalable(func(s *appsv1.StatefulSet) (*int32, int32, *metav1.LabelSelector) {
		return s.Spec.Replicas, s.Status.Replicas, s.Spec.Selector
	}),
}
