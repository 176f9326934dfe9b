package kinds

import (
	"context"
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/sim/internal/apiserver/validate"
)

var deployments = kind[appsv1.Deployment]{
	shortNames: []string{"deploy"}, categories: []string{"all"}, countsGenerations: true,
	defaults: func(d *appsv1.Deployment) {
		orDefault(&d.Spec.Replicas, new(int32(1)))
		orDefault(&d.Spec.RevisionHistoryLimit, new(int32(10)))
		orDefault(&d.Spec.ProgressDeadlineSeconds, new(int32(600)))
		strategy := &d.Spec.Strategy
		orDefault(&strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
		if strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
			orDefault(&strategy.RollingUpdate, &appsv1.RollingUpdateDeployment{})
			orDefault(&strategy.RollingUpdate.MaxSurge, new(intstr.FromString("25%")))
			orDefault(&strategy.RollingUpdate.MaxUnavailable, new(intstr.FromString("25%")))
		}
		defaultPodSpec(&d.Spec.Template.Spec)
	},
	prepare: func(_ context.Context, d, old *appsv1.Deployment) {
		// Annotations are copied to the ReplicaSets, so a change to them also raises the generation.
		if old != nil && !maps.Equal(d.Annotations, old.Annotations) {
			d.Generation = old.Generation + 1
		}
	},
	validate:       validate.Deployment,
	validateStatus: validate.DeploymentStatus,
	columns: append([]column[appsv1.Deployment]{
		col("Ready", func(d *appsv1.Deployment) any {
			return fmt.Sprintf("%d/%d", d.Status.ReadyReplicas, *d.Spec.Replicas)
		}),
		col("Up-to-date", func(d *appsv1.Deployment) any { return int64(d.Status.UpdatedReplicas) }),
		col("Available", func(d *appsv1.Deployment) any { return int64(d.Status.AvailableReplicas) }),
	}, templateColumns(func(d *appsv1.Deployment) (*corev1.PodSpec, *metav1.LabelSelector) {
		return &d.Spec.Template.Spec, d.Spec.Selector
	})...),
	extend: scalable(func(d *appsv1.Deployment) (*int32, int32, *metav1.LabelSelector) {
		return d.Spec.Replicas, d.Status.Replicas, d.Spec.Selector
	}),
}

var replicaSets = kind[appsv1.ReplicaSet]{
	shortNames: []string{"rs"}, categories: []string{"all"}, countsGenerations: true,
	defaults: func(rs *appsv1.ReplicaSet) {
		orDefault(&rs.Spec.Replicas, new(int32(1)))
		defaultPodSpec(&rs.Spec.Template.Spec)
	},
	validate:       validate.ReplicaSet,
	validateStatus: validate.ReplicaSetStatus,
	columns: append([]column[appsv1.ReplicaSet]{
		col("Desired", func(rs *appsv1.ReplicaSet) any { return int64(*rs.Spec.Replicas) }),
		col("Current", func(rs *appsv1.ReplicaSet) any { return int64(rs.Status.Replicas) }),
		col("Ready", func(rs *appsv1.ReplicaSet) any { return int64(rs.Status.ReadyReplicas) }),
	}, templateColumns(func(rs *appsv1.ReplicaSet) (*corev1.PodSpec, *metav1.LabelSelector) {
		return &rs.Spec.Template.Spec, rs.Spec.Selector
	})...),
	extend: scalable(func(rs *appsv1.ReplicaSet) (*int32, int32, *metav1.LabelSelector) {
		return rs.Spec.Replicas, rs.Status.Replicas, rs.Spec.Selector
	}),
}

// templateColumns are the last columns of every kind that makes pods.
func templateColumns[T any](parts func(*T) (*corev1.PodSpec, *metav1.LabelSelector)) []column[T] {
	containers := func(text func(corev1.Container) string) func(*T) any {
		return func(obj *T) any {
			spec, _ := parts(obj)
			return joined(spec.Containers, "", text)
		}
	}
	return []column[T]{
		age[T](),
		wide("Containers", containers(func(c corev1.Container) string { return c.Name })),
		wide("Images", containers(func(c corev1.Container) string { return c.Image })),
		wide("Selector", func(obj *T) any {
			_, selector := parts(obj)
			return metav1.FormatLabelSelector(selector)
		}),
	}
}
