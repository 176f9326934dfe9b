package kinds

import (
	"context"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/sim/internal/apiserver/validate"
)

var daemonSets = kind[appsv1.DaemonSet]{
	shortNames: []string{"ds"}, categories: []string{"all"}, countsGenerations: true,
	defaults: func(d *appsv1.DaemonSet) {
		orDefault(&d.Spec.RevisionHistoryLimit, new(int32(10)))
		strategy := &d.Spec.UpdateStrategy
		orDefault(&strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType)
		if strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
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
	validate:       validate.DaemonSet,
	validateStatus: validate.DaemonSetStatus,
	columns: append([]column[appsv1.DaemonSet]{
		col("Desired", func(d *appsv1.DaemonSet) any { return int64(d.Status.DesiredNumberScheduled) }),
		col("Current", func(d *appsv1.DaemonSet) any { return int64(d.Status.CurrentNumberScheduled) }),
		col("Ready", func(d *appsv1.DaemonSet) any { return int64(d.Status.NumberReady) }),
		col("Up-to-date", func(d *appsv1.DaemonSet) any { return int64(d.Status.UpdatedNumberScheduled) }),
		col("Available", func(d *appsv1.DaemonSet) any { return int64(d.Status.NumberAvailable) }),
		col("Node Selector", func(d *appsv1.DaemonSet) any {
			return labels.FormatLabels(d.Spec.Template.Spec.NodeSelector)
		}),
	}, templateColumns(func(d *appsv1.DaemonSet) (*corev1.PodSpec, *metav1.LabelSelector) {
		return &d.Spec.Template.Spec, d.Spec.Selector
	})...),
}
