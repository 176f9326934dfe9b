package kinds

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

var events = kind[corev1.Event]{
	shortNames: []string{"ev"}, createsOnUpdate: true, validName: pathSegment, validate: validate.Event,
	selectable: func(e *corev1.Event) fields.Set {
		set := eventFields(e, "involvedObject")
		set["source"] = cmp.Or(e.Source.Component, e.ReportingController)
		set["reportingComponent"] = e.ReportingController
		return set
	},
	columns: []column[corev1.Event]{
		{name: "Last Seen", cell: func(e *corev1.Event, now time.Time) any { return registry.Age(lastSeen(e), now) }},
		col("Type", func(e *corev1.Event) any { return e.Type }),
		col("Reason", func(e *corev1.Event) any { return e.Reason }),
		col("Object", func(e *corev1.Event) any {
			return strings.TrimSuffix(strings.ToLower(e.InvolvedObject.Kind)+"/"+e.InvolvedObject.Name, "/")
		}),
		wide("Subobject", func(e *corev1.Event) any { return e.InvolvedObject.FieldPath }),
		wide("Source", func(e *corev1.Event) any {
			component := cmp.Or(e.Source.Component, e.ReportingController)
			host := cmp.Or(e.Source.Host, e.ReportingInstance)
			return strings.TrimSuffix(component+", "+host, ", ")
		}),
		col("Message", func(e *corev1.Event) any { return strings.TrimSpace(e.Message) }),
		{
			name: "First Seen",
			wide: true,
			cell: func(e *corev1.Event, now time.Time) any { return registry.Age(firstSeen(e), now) },
		},
		wide("Count", func(e *corev1.Event) any {
			if e.Series != nil {
				return int64(e.Series.Count)
			}
			return int64(max(e.Count, 1))
		}),
		wide("Name", func(e *corev1.Event) any { return e.Name }),
	},
}

func firstSeen(e *corev1.Event) time.Time { return cmp.Or(e.FirstTimestamp.Time, e.EventTime.Time) }

func lastSeen(e *corev1.Event) time.Time {
	if e.Series != nil {
		return e.Series.LastObservedTime.Time
	}
	return cmp.Or(e.LastTimestamp.Time, firstSeen(e))
}

// eventFields returns an Event's selectable fields. The argument about is the name of the field
// that refers to the Event's object, which differs between the two API groups.
func eventFields(e *corev1.Event, about string) fields.Set {
	ref := e.InvolvedObject
	return fields.Set{
		about + ".kind":            ref.Kind,
		about + ".namespace":       ref.Namespace,
		about + ".name":            ref.Name,
		about + ".uid":             string(ref.UID),
		about + ".apiVersion":      ref.APIVersion,
		about + ".resourceVersion": ref.ResourceVersion,
		about + ".fieldPath":       ref.FieldPath,
		"reason":                   e.Reason,
		"type":                     e.Type,
	}
}

// newEvents is the Event kind of events.k8s.io. It serves the same stored objects, with other names for some fields.
var newEvents = kind[eventsv1.Event]{
	shortNames: []string{"ev"}, createsOnUpdate: true,
	storage: &registry.InMemory{Kind: "Event", Resource: corev1.Resource("events"), Codec: newEventCodec{}},
	validate: func(f validate.Field, e, old *eventsv1.Event) {
		validate.StrictEvent(f, asCoreEvent(e), asCoreEvent(old))
	},
	selectable: func(e *eventsv1.Event) fields.Set {
		set := eventFields(asCoreEvent(e), "regarding")
		set["reportingController"] = e.ReportingController
		return set
	},
	columns: func() (columns []column[eventsv1.Event]) {
		for _, c := range events.columns {
			cell := func(e *eventsv1.Event, now time.Time) any { return c.cell(asCoreEvent(e), now) }
			columns = append(columns, column[eventsv1.Event]{name: c.name, wide: c.wide, cell: cell})
		}
		return columns
	}(),
}

func asCoreEvent(e *eventsv1.Event) *corev1.Event {
	if e == nil {
		return nil
	}
	return &corev1.Event{
		ObjectMeta:          e.ObjectMeta,
		InvolvedObject:      e.Regarding,
		Related:             e.Related,
		Type:                e.Type,
		Reason:              e.Reason,
		Action:              e.Action,
		Message:             e.Note,
		EventTime:           e.EventTime,
		Series:              (*corev1.EventSeries)(e.Series),
		ReportingController: e.ReportingController,
		ReportingInstance:   e.ReportingInstance,
		Source:              e.DeprecatedSource,
		FirstTimestamp:      e.DeprecatedFirstTimestamp,
		LastTimestamp:       e.DeprecatedLastTimestamp,
		Count:               e.DeprecatedCount,
	}
}

// newEventCodec stores an events.k8s.io Event in its core form.
type newEventCodec struct{}

func (newEventCodec) Identifier() runtime.Identifier { return "events as core" }

func (newEventCodec) Encode(obj runtime.Object, w io.Writer) error {
	return Codecs.LegacyCodec(corev1.SchemeGroupVersion).Encode(asCoreEvent(obj.(*eventsv1.Event)), w)
}

func (newEventCodec) Decode(
	data []byte, _ *schema.GroupVersionKind, into runtime.Object,
) (runtime.Object, *schema.GroupVersionKind, error) {
	var e corev1.Event
	err := json.Unmarshal(data, &e)
	*into.(*eventsv1.Event) = eventsv1.Event{
		ObjectMeta:               e.ObjectMeta,
		Regarding:                e.InvolvedObject,
		Related:                  e.Related,
		Type:                     e.Type,
		Reason:                   e.Reason,
		Action:                   e.Action,
		Note:                     e.Message,
		EventTime:                e.EventTime,
		Series:                   (*eventsv1.EventSeries)(e.Series),
		ReportingController:      e.ReportingController,
		ReportingInstance:        e.ReportingInstance,
		DeprecatedSource:         e.Source,
		DeprecatedFirstTimestamp: e.FirstTimestamp,
		DeprecatedLastTimestamp:  e.LastTimestamp,
		DeprecatedCount:          e.Count,
	}
	return into, new(eventsv1.SchemeGroupVersion.WithKind("Event")), err
}
