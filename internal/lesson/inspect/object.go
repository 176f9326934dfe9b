package inspect

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
)

// The tabs of an object.
const (
	WhyTab    = "why"
	YAMLTab   = "yaml"
	FamilyTab = "family"
	EventsTab = "events"
)

// maxRelatives is how many of an object's children, and of its events, are listed. maxMessage is in characters.
const maxRelatives, maxMessage = 40, 500

// Object is the inspector on one object. Only the fields of its Tab are filled in.
type Object struct {
	Ref object.Ref
	Tab string
	// Stored is false if there is no such object now.
	Stored bool

	Causes []Cause
	Checks []Check

	Listing Listing

	Owners, Children []Link
	MoreChildren     int

	Events []Event
	Writes []Write
}

// Event is one of Kubernetes' own.
type Event struct {
	At                    time.Time
	Warning               bool
	Reason, Message, From string
	Count                 int32
}

func (in inspector) object(ref object.Ref, tab string) *Object {
	o := ref.In(in)
	if o == nil {
		return &Object{Ref: ref, Tab: WhyTab, Checks: in.checkMissing(ref), Writes: in.writesTo(ref)}
	}
	shown := &Object{Ref: o.Ref(), Tab: tab, Stored: true}
	switch tab {
	case YAMLTab:
		shown.Listing = in.listing(o)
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
		shown.Events, shown.Writes = in.eventsOf(o), in.writesTo(ref)
	default:
		shown.Tab, shown.Causes, shown.Checks = WhyTab, in.causes(o), in.check(o, maxDepth)
	}
	return shown
}

// eventsOf returns the latest first.
func (in inspector) eventsOf(o *object.Object) (events []Event) {
	stored := in.List(object.ResourceOf[corev1.Event](), cmp.Or(o.Namespace, corev1.NamespaceDefault))
	slices.SortFunc(stored, func(a, b *object.Object) int { return cmp.Compare(b.Revision, a.Revision) })
	for _, each := range stored {
		if e := object.As[corev1.Event](each); e.InvolvedObject.UID == o.UID && len(events) < maxRelatives {
			events = append(events, Event{e.LastTimestamp.Time, e.Type == corev1.EventTypeWarning, e.Reason, words.Cut(e.Message, maxMessage), e.Source.Component, e.Count})
		}
	}
	return events
}

// lastWrite returns the newest trace of a write to an object that keep accepts, or nil.
func (in inspector) lastWrite(ref object.Ref, keep func(*observe.Request) bool) *observe.Request {
	for _, request := range slices.Backward(in.Requests) {
		if in.named(request.Subject).Names(ref) && keep(request) {
			return request
		}
	}
	return nil
}
