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

// Trace follows one write through the API server. Its methods do nothing on nil, which is the trace of a read.
type Trace struct {
	observe.Request
	DryRun bool
	// Admitted is the object on its way through admission.
	Admitted runtime.Object
}

// Kept returns data, or nil if it is too large for a trace.
func Kept(data []byte) []byte {
	if len(data) > maxKept {
		return nil
	}
	return data
}

// Reach notes that the write has passed all the stages before one.
func (t *Trace) Reach(stage observe.Stage) {
	if t != nil {
		t.Reached = max(t.Reached, stage)
	}
}

// Called notes a webhook's answer.
func (t *Trace) Called(call observe.WebhookCall) {
	if t != nil {
		t.Webhooks = append(t.Webhooks, call)
	}
}

// Patched notes that the webhook that was called last has changed the object.
func (t *Trace) Patched(saw, left []byte) {
	if t != nil {
		call := &t.Webhooks[len(t.Webhooks)-1]
		call.Saw, call.Left = Kept(saw), Kept(left)
	}
}

// Refuse puts an error down to the stage that gave it.
func (t *Trace) Refuse(reason metav1.StatusReason, message string) {
	t.Refusal, t.RefusedBy = message, t.Reached
	// An update looks at the stored object early, so these can come before the stages in between.
	if t.Reached == observe.Decode && reason == metav1.StatusReasonNotFound || reason == metav1.StatusReasonConflict {
		t.RefusedBy = observe.Store
	}
	if t.Admitted != nil {
		data, _ := json.Marshal(t.Admitted) // Every API type has a JSON form.
		t.After = Kept(data)
	}
}

// stored notes a write to the store. Either object may be nil, and they are the same if nothing changed.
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
	t.Reached, t.Subject, t.Key, t.Revision, t.Removed = observe.Store, subject.Ref(), store.KeyOf(subject), revision, next == nil
	if old != nil {
		t.Before = Kept(old.JSON)
	}
	if next != nil {
		t.After = Kept(next.JSON)
	}
}

// originOf returns the origin of an object that is being written: that of its creation.
// A later write from outside adds only its field manager.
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
