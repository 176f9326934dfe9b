package inspect

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/text/words"
)

// The tabs of an object.
const (
	WhyTab    = "why"
	YAMLTab   = "yaml"
	FamilyTab = "family"
	EventsTab = "events"
)

const (
	// maxRelatives is how many of an object's children, and how many of its events, are listed.
	maxRelatives = 40
	// maxMessage is how many characters of a message are shown.
	maxMessage = 500
)

// Object is the inspector's panel for one object. Only the fields for its Tab are filled in.
type Object struct {
	Ref object.Ref
	Tab string
	// Stored is false if there is no such object now.
	Stored bool

	// NotSimulated has a sentence for each part of the object that the lab does not act on.
	NotSimulated []string
	Causes       []Cause
	Checks       []Check

	Listing Listing

	Owners, Children []Link
	MoreChildren     int

	Events []Event
	Writes []Write
}

// Event is a Kubernetes Event about the object.
type Event struct {
	At                    time.Time
	Warning               bool
	Reason, Message, From string
	Count                 int32
}

func buildObject(in inspector, ref object.Ref, tab string) *Object {
	o := ref.In(in)
	if o == nil {
		return &Object{Ref: ref, Tab: WhyTab, Checks: checker{in}.checkMissing(ref), Writes: in.writesTo(ref)}
	}
	shown := &Object{Ref: o.Ref(), Tab: tab, Stored: true}
	switch tab {
	case YAMLTab:
		shown.Listing = buildListing(in, o)
	case FamilyTab:
		for _, owner := range in.ownersOf(o) {
			shown.Owners = append(shown.Owners, linkTo(owner))
		}
		children := in.Dependents(o.UID)
		for _, child := range children[:min(len(children), maxRelatives)] {
			shown.Children = append(shown.Children, linkTo(child.Ref()))
		}
		shown.MoreChildren = len(children) - len(shown.Children)
	case EventsTab:
		shown.Events = in.eventsOf(o)
		shown.Writes = in.writesTo(ref)
	default:
		shown.Tab = WhyTab
		shown.NotSimulated = in.NotSimulated(o)
		shown.Causes = causesOf(in, o)
		shown.Checks = checker{in}.check(o, maxDepth)
	}
	return shown
}

// eventsOf returns the Events about an object, the latest first.
func (in inspector) eventsOf(o *object.Object) (events []Event) {
	stored := in.List(object.ResourceOf[corev1.Event](), cmp.Or(o.Namespace, corev1.NamespaceDefault))
	slices.SortFunc(stored, func(a, b *object.Object) int { return cmp.Compare(b.Revision, a.Revision) })
	for _, each := range stored {
		if e := object.As[corev1.Event](each); e.InvolvedObject.UID == o.UID && len(events) < maxRelatives {
			events = append(events, Event{
				At:      e.LastTimestamp.Time,
				Warning: e.Type == corev1.EventTypeWarning,
				Reason:  e.Reason,
				Message: words.Cut(e.Message, maxMessage),
				From:    e.Source.Component,
				Count:   e.Count,
			})
		}
	}
	return events
}
