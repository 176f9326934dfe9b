package registry

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/store"
)

// maxKept is the largest body or object that a trace keeps, in bytes.
const maxKept = 64 << 10

// Trace records one write's way through the API server. A read has a nil Trace.
// The methods that record a step do nothing on nil.
type Trace struct {
	observe.Request
	DryRun bool
	// Admitted is the object on its way through admission.
	Admitted runtime.Object
}

// ForTrace returns data, or nil if it is too large for a trace.
func ForTrace(data []byte) []byte {
	if len(data) > maxKept {
		return nil
	}
	return data
}

// Reach records that the write has passed all the stages before the given stage.
func (t *Trace) Reach(stage observe.Stage) {
	if t != nil {
		t.Reached = max(t.Reached, stage)
	}
}

// Called records a call of a webhook.
func (t *Trace) Called(call observe.WebhookCall) {
	if t != nil {
		t.Webhooks = append(t.Webhooks, call)
	}
}

// Patched records that the webhook that was called last has changed the object.
func (t *Trace) Patched(before, after []byte) {
	if t != nil {
		call := &t.Webhooks[len(t.Webhooks)-1]
		call.Before, call.After = ForTrace(before), ForTrace(after)
	}
}

// Refuse records an error, and the stage that returned it.
func (t *Trace) Refuse(reason metav1.StatusReason, message string) {
	t.Refusal, t.RefusedBy = message, t.Reached
	// An update reads the stored object early, so the store can return these errors before the other stages have run.
	if t.Reached == observe.Decode && reason == metav1.StatusReasonNotFound || reason == metav1.StatusReasonConflict {
		t.RefusedBy = observe.Store
	}
	if t.Admitted != nil {
		data, _ := json.Marshal(t.Admitted) // Every API type has a JSON form.
		t.After = ForTrace(data)
	}
}

// stored records a write to the store. Either object may be nil. They are the same object if nothing changed.
func (t *Trace) stored(old, next *object.Object, revision int64) {
	if t == nil {
		return
	}
	if old != next {
		t.Writes++
	}
	if t.Key != "" {
		return
	}
	subject := store.Change{Old: old, New: next}.Object()
	t.Reached = observe.Store
	t.Subject = subject.Ref()
	t.Key = store.KeyOf(subject)
	t.Revision = revision
	t.Removed = next == nil
	if old != nil {
		t.Before = ForTrace(old.JSON)
	}
	if next != nil {
		t.After = ForTrace(next.JSON)
	}
}

// originOf returns the origin of an object that is being written. The origin is set when the object is created.
// A later write from outside the cluster only adds its field manager to it.
func (t *Trace) originOf(old *object.Object) *object.Origin {
	switch {
	case old != nil && t != nil && t.Origin.Source != nil:
		return old.Origin.ChangedBy(t.Origin.Source.Managers[0])
	case old != nil:
		return old.Origin
	case t != nil:
		return t.Origin
	}
	return nil
}
