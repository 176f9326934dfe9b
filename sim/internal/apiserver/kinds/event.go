package kinds

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"

	"oplab/sim/internal/apiserver/registry"
)

var events = kind[corev1.Event]{
	shortNames: []string{"ev"}, createsOnUpdate: true, validName: pathSegment,
	selectable: func(e *corev1.Event) fields.Set {
		about := e.InvolvedObject
		return fields.Set{
			"involvedObject.kind": about.Kind, "involvedObject.namespace": about.Namespace, "involvedObject.name": about.Name,
			"involvedObject.uid": string(about.UID), "involvedObject.apiVersion": about.APIVersion,
			"involvedObject.fieldPath": about.FieldPath, "reason": e.Reason, "source": e.Source.Component, "type": e.Type,
		}
	},
	columns: []column[corev1.Event]{
		{name: "Last Seen", cell: func(e *corev1.Event, now time.Time) any { return registry.Age(e.LastTimestamp.Time, now) }},
		col("Type", func(e *corev1.Event) any { return e.Type }),
		col("Reason", func(e *corev1.Event) any { return e.Reason }),
		col("Object", func(e *corev1.Event) any { return strings.ToLower(e.InvolvedObject.Kind) + "/" + e.InvolvedObject.Name }),
		wide("Subobject", func(e *corev1.Event) any { return e.InvolvedObject.FieldPath }),
		wide("Source", func(e *corev1.Event) any { return cmp.Or(e.Source.Component, e.ReportingController) }),
		col("Message", func(e *corev1.Event) any { return strings.TrimSpace(e.Message) }),
		{name: "First Seen", wide: true, cell: func(e *corev1.Event, now time.Time) any { return registry.Age(e.FirstTimestamp.Time, now) }},
		wide("Count", func(e *corev1.Event) any { return int64(max(e.Count, 1)) }),
		wide("Name", func(e *corev1.Event) any { return e.Name }),
	},
}
