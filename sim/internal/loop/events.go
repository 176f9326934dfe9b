package loop

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/object"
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
	identity := fnv.New64a()
	_, _ = fmt.Fprint(identity, about.GetUID(), reason, message)
	name := fmt.Sprintf("%s.%016x", about.GetName(), identity.Sum64())
	namespace := cmp.Or(about.GetNamespace(), metav1.NamespaceDefault)

	if earlier := object.Get[corev1.Event](c.loop.Tree, namespace, name); earlier != nil {
		again := earlier.DeepCopy()
		again.Count, again.LastTimestamp = earlier.Count+1, c.Timestamp()
		_ = c.Patch(earlier, again)
		return
	}
	if c.hasFlooded(namespace, about) {
		return
	}
	apiVersion, kind := object.TypeOf(about).Kind.ToAPIVersionAndKind()
	_ = c.Create(&corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: apiVersion, Kind: kind, Namespace: about.GetNamespace(), Name: about.GetName(),
			UID: about.GetUID(), ResourceVersion: about.GetResourceVersion(),
		},
		Type: eventType, Reason: reason, Message: message, Count: 1, FirstTimestamp: c.Timestamp(), LastTimestamp: c.Timestamp(),
		Source: corev1.EventSource{Component: c.component}, ReportingController: c.component,
	})
}

// hasFlooded reports whether a whole burst of Events has just been recorded about an object.
func (c *Context) hasFlooded(namespace string, about metav1.Object) bool {
	recent := slices.DeleteFunc(c.loop.Under(store.Key(object.ResourceOf[corev1.Event](), namespace, about.GetName()+".")), func(o *object.Object) bool {
		return c.Now().Sub(o.Created) > sweepEvery
	})
	return len(recent) >= maxEventsAbout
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
