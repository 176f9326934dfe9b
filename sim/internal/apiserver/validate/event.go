package validate

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Event follows legacyValidateEvent, which is the only check for an Event in the core group.
func Event(f Field, e, _ *corev1.Event) {
	about := e.InvolvedObject.Namespace
	misplaced := cmp.Or(about, metav1.NamespaceDefault) != e.Namespace
	if !e.EventTime.IsZero() {
		misplaced = about == "" && e.Namespace != metav1.NamespaceDefault && e.Namespace != metav1.NamespaceSystem
	}
	f.child("involvedObject", "namespace").invalidIf(misplaced, about, "does not match event.namespace")
	if e.EventTime.IsZero() {
		return
	}
	f.child("reportingController").need(e.ReportingController != "")
	f.child("reportingController").is(qualifiedName, e.ReportingController)
	f.child("reportingInstance").need(e.ReportingInstance != "")
	f.child("action").need(e.Action != "")
	f.child("reason").need(e.Reason != "")
	f.child("message").invalidIf(len(e.Message) > 1024, "", "can have at most 1024 characters")
}

// StrictEvent checks an Event of events.k8s.io, in which only the series may change. It takes the Event's core form.
func StrictEvent(f Field, e, old *corev1.Event) {
	Event(f, e, old)
	if e.Series != nil {
		f.child("series", "count").invalidIf(e.Series.Count < 2, "", "should be at least 2")
		f.child("series", "lastObservedTime").need(!e.Series.LastObservedTime.IsZero())
	}
	if old == nil {
		f.child("eventTime").need(!e.EventTime.IsZero())
		f.child("type").invalidIf(e.Type != corev1.EventTypeNormal && e.Type != corev1.EventTypeWarning, "",
			"has invalid value: "+e.Type)
		return
	}
	f.child("involvedObject").immutable(e.InvolvedObject, old.InvolvedObject)
	f.child("reason").immutable(e.Reason, old.Reason)
	f.child("message").immutable(e.Message, old.Message)
	f.child("type").immutable(e.Type, old.Type)
	f.child("eventTime").immutable(e.EventTime, old.EventTime)
	f.child("action").immutable(e.Action, old.Action)
	f.child("reportingController").immutable(e.ReportingController, old.ReportingController)
	f.child("reportingInstance").immutable(e.ReportingInstance, old.ReportingInstance)
}
