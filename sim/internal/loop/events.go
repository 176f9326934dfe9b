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
	// maxEvents keeps Events from filling a cluster. The oldest go first.
	maxEvents = 1000
	// maxEventsAbout is the burst that client-go allows about one object.
	maxEventsAbout = 25
	sweepEvery     = 10 * time.Second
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

// record counts a repeated Event instead of storing it again. As in client-go, a lost Event is no error.
func (c *Context) record(about metav1.Object, eventType, reason, message string) {
	earlier, recent := c.findEvent(about, reason, message)
	if earlier != nil {
		_ = c.Merge(earlier, map[string]any{"count": earlier.Count + 1, "lastTimestamp": c.Timestamp()})
		return
	}
	if recent >= maxEventsAbout {
		return
	}
	// Names sort in the order of creation, as real ones do, which is how kubectl orders the Events of one second.
	name := fmt.Sprintf("%s.%08x%s", about.GetName(), c.loop.Revision, c.eventEnding(about, reason, message))
	apiVersion, kind := object.TypeOf(about).Kind.ToAPIVersionAndKind()
	_ = c.Create(&corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: eventNamespace(about), Name: name},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: apiVersion, Kind: kind, Namespace: about.GetNamespace(), Name: about.GetName(),
			UID: about.GetUID(), ResourceVersion: about.GetResourceVersion(),
		},
		Type: eventType, Reason: reason, Message: message, Count: 1, FirstTimestamp: c.Timestamp(), LastTimestamp: c.Timestamp(),
		Source: corev1.EventSource{Component: c.component}, ReportingController: c.component,
	})
}

// Recorded reports whether the same Event exists already.
func (c *Context) Recorded(about metav1.Object, reason, message string) bool {
	earlier, _ := c.findEvent(about, reason, message)
	return earlier != nil
}

// findEvent returns the same Event, or else how many others have just been recorded about the object.
func (c *Context) findEvent(about metav1.Object, reason, message string) (same *corev1.Event, recent int) {
	ending := c.eventEnding(about, reason, message)
	for _, stored := range c.loop.Under(store.Key(object.ResourceOf[corev1.Event](), eventNamespace(about), about.GetName()+".")) {
		if strings.HasSuffix(stored.Name, ending) {
			return object.As[corev1.Event](stored), 0
		}
		if c.Now().Sub(stored.Created) <= sweepEvery {
			recent++
		}
	}
	return nil, recent
}

func (c *Context) eventEnding(about metav1.Object, reason, message string) string {
	identity := fnv.New32a()
	_, _ = fmt.Fprint(identity, about.GetUID(), c.component, reason, message)
	return fmt.Sprintf("%08x", identity.Sum32())
}

func eventNamespace(about metav1.Object) string {
	return cmp.Or(about.GetNamespace(), metav1.NamespaceDefault)
}

// sweepEvents stands in for etcd's leases. It runs as the clock moves, so that an Event needs no timer.
func (l *Loop) sweepEvents() {
	if l.Now().Sub(l.swept) < sweepEvery {
		return
	}
	l.swept = l.Now()
	events := l.List(object.ResourceOf[corev1.Event](), "")
	slices.SortFunc(events, func(a, b *object.Object) int { return cmp.Compare(a.Revision, b.Revision) })
	expired := func(since time.Time) bool { return l.Now().Sub(since) > eventLifetime }
	for i, event := range events {
		if len(events)-i > maxEvents || expired(event.Created) && expired(object.As[corev1.Event](event).LastTimestamp.Time) {
			l.Delete(event)
		}
	}
}
