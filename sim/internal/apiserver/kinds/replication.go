package kinds

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/sim/internal/apiserver/validate"
)

var replicationControllers = kind[corev1.ReplicationController]{
	shortNames: []string{"rc"}, categories: []string{"all"}, countsGenerations: true, orphansByDefault: true,
	defaults: func(rc *corev1.ReplicationController) {
		orDefault(&rc.Spec.Replicas, new(int32(1)))
		template := rc.Spec.Template
		if template == nil {
			return
		}
		if len(rc.Spec.Selector) == 0 {
			rc.Spec.Selector = maps.Clone(template.Labels)
		}
		if len(rc.Labels) == 0 {
			rc.Labels = maps.Clone(template.Labels)
		}
		defaultPodSpec(&template.Spec)
	},
	validate:       validate.ReplicationController,
	validateStatus: validate.ReplicationControllerStatus,
	selectable: func(rc *corev1.ReplicationController) fields.Set {
		return fields.Set{"status.replicas": fmt.Sprint(rc.Status.Replicas)}
	},
	columns: append([]column[corev1.ReplicationController]{
		col("Desired", func(rc *corev1.ReplicationController) any { return int64(*rc.Spec.Replicas) }),
		col("Current", func(rc *corev1.ReplicationController) any { return int64(rc.Status.Replicas) }),
		col("Ready", func(rc *corev1.ReplicationController) any { return int64(rc.Status.ReadyReplicas) }),
	}, templateColumns(func(rc *corev1.ReplicationController) (*corev1.PodSpec, *metav1.LabelSelector) {
		return &rc.Spec.Template.Spec, &metav1.LabelSelector{MatchLabels: rc.Spec.Selector}
	})...),
	extend: scalable(func(rc *corev1.ReplicationController) (*int32, int32, *metav1.LabelSelector) {
		return rc.Spec.Replicas, rc.Status.Replicas, &metav1.LabelSelector{MatchLabels: rc.Spec.Selector}
	}),
}

var podTemplates = kind[corev1.PodTemplate]{
	countsGenerations: true, returnsDeleted: true, validate: validate.PodTemplate,
	defaults: func(t *corev1.PodTemplate) { defaultPodSpec(&t.Template.Spec) },
	columns: []column[corev1.PodTemplate]{
		col("Containers", func(t *corev1.PodTemplate) any {
			return joined(t.Template.Spec.Containers, "", func(c corev1.Container) string { return c.Name })
		}),
		col("Images", func(t *corev1.PodTemplate) any {
			return joined(t.Template.Spec.Containers, "", func(c corev1.Container) string { return c.Image })
		}),
		col("Pod Labels", func(t *corev1.PodTemplate) any { return labels.FormatLabels(t.Template.Labels) }),
	},
}
