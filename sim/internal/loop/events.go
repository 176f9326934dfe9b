package loop

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/store"
)

const (
	// eventLifetime is kube-apiserver's default --event-ttl.
	eventLifetime = time.Hour
	// maxEvents keeps Events from filling a cluster. The oldest are deleted first.
	maxEvents = 1000
	// eventSweepInterval is the least time between two searches for expired Events.
	eventSweepInterval = 10 * time.Second
	// At most maxEventBurst Events about one object are created within eventBurstWindow. The number is client-go's.
	maxEventBurst    = 25
	eventBurstWindow = 10 * time.Second
)

// From returns a context for recording Events under another component's name.
func (c *Context) From(component string) *Context {
	other := *c
	other.component = component
	return &other
}

// Event records a normal Event about an object.
func (c *Context) Event(about metav1.Object, reason, format string, args ...any) {
	c.record(about, corev1.EventTypeNormal, reason, fmt.Sprintf(format, args...))
}

// Warn records a warning Event about an object.
func (c *Context) Warn(about metav1.Object, reason, format string, args ...any) {
	c.record(about, corev1.EventTypeWarning, reason, fmt.Sprintf(format, args...))
}

// record increases the count of a repeated Event, or creates a new Event. As in client-go, it ignores errors.
func (c *Context) record(about metav1.Object, eventType, reason, message string) {
	earlier, recent := c.findEvent(about, reason, message)
	if earlier != nil {
		_ = c.Merge(earlier, map[string]any{"count": earlier.Count + 1, "lastTimestamp": c.Timestamp()})
		return
	}
	if recent >= maxEventBurst {
		return
	}
	// As in a real cluster, names sort in the order of creation. kubectl relies on that for the Events of one second.
	name := fmt.Sprintf("%s.%08x%s", about.GetName(), c.loop.Revision, c.eventSuffix(about, reason, message))
	apiVersion, kind := c.typeOf(about).Kind.ToAPIVersionAndKind()
	_ = c.Create(&corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: eventNamespace(about), Name: name},
		InvolvedObject: corev1.ObjectReference{
			APIVersion:      apiVersion,
			Kind:            kind,
			Namespace:       about.GetNamespace(),
			Name:            about.GetName(),
			UID:             about.GetUID(),
			ResourceVersion: about.GetResourceVersion(),
		},
		Type:                eventType,
		Reason:              reason,
		Message:             message,
		Count:               1,
		FirstTimestamp:      c.Timestamp(),
		LastTimestamp:       c.Timestamp(),
		Source:              corev1.EventSource{Component: c.component},
		ReportingController: c.component,
	})
}

// Recorded reports whether the same Event exists already.
func (c *Context) Recorded(about metav1.Object, reason, message string) bool {
	earlier, _ := c.findEvent(about, reason, message)
	return earlier != nil
}

// findEvent returns the same Event if it exists. Otherwise it counts the recent Events about the object.
func (c *Context) findEvent(about metav1.Object, reason, message string) (same *corev1.Event, recent int) {
	prefix := store.Key(object.ResourceOf[corev1.Event](), eventNamespace(about), about.GetName()+".")
	suffix := c.eventSuffix(about, reason, message)
	for _, stored := range c.loop.Under(prefix) {
		if strings.HasSuffix(stored.Name, suffix) {
			return object.As[corev1.Event](stored), 0
		}
		if c.Now().Sub(stored.Created) <= eventBurstWindow {
			recent++
		}
	}
	return nil, recent
}

// eventSuffix returns the end of an Event's name. It is a hash, so a repeated Event is found without decoding any.
func (c *Context) eventSuffix(about metav1.Object, reason, message string) string {
	identity := fnv.New32a()
	_, _ = fmt.Fprint(identity, about.GetUID(), c.component, reason, message)
	return fmt.Sprintf("%08x", identity.Sum32())
}

func eventNamespace(about metav1.Object) string {
	return cmp.Or(about.GetNamespace(), metav1.NamespaceDefault)
}

// deleteExpiredEvents takes the place of etcd's leases. It is called as the clock moves, so an Event needs no timer.
func deleteExpiredEvents(s *store.Store, now time.Time) {
	expired := func(event *object.Object) bool {
		// The first test avoids decoding most Events.
		return now.Sub(event.Created) > eventLifetime &&
			now.Sub(object.As[corev1.Event](event).LastTimestamp.Time) > eventLifetime
	}
	events := s.List(object.ResourceOf[corev1.Event](), "")
	slices.SortFunc(events, func(a, b *object.Object) int { return cmp.Compare(a.Revision, b.Revision) })
	for i, event := range events {
		if len(events)-i > maxEvents || expired(event) {
			s.Delete(event)
		}
	}
}
