package loop

import (
	"slices"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/registry"
)

const (
	// Writes from outside and writes by controllers have separate limits, because controllers write much more often.
	maxOutsideTraces    = 60
	maxControllerTraces = 100
	// maxEnqueued is how many queued keys one trace names.
	maxEnqueued = 12
	// maxMessage is how many characters of an error are remembered.
	maxMessage = 600
)

// traces holds the latest writes. Neither the slice nor a trace is changed in place, so forks and views share them.
type traces struct {
	requests []*observe.Request
	lastSeq  int
	// lastCommand is the command that led to the latest write from outside.
	lastCommand *object.Command
}

// add gives a trace its sequence number and keeps it. If that exceeds a limit, the oldest trace of its sort is dropped.
func (t *traces) add(request observe.Request) {
	t.lastSeq++
	request.Seq = t.lastSeq
	byController := request.Origin.Controller != ""
	limit := maxControllerTraces
	if !byController {
		limit = maxOutsideTraces
		t.lastCommand = request.Origin.Command
	}

	kept := append(slices.Clip(t.requests), &request)
	count := 0
	for i, r := range slices.Backward(kept) {
		if byController != (r.Origin.Controller != "") {
			continue
		}
		count++
		if count > limit {
			kept = slices.Delete(kept, i, i+1)
			break
		}
	}
	t.requests = kept
}

// recordOutcome adds the outcome of a reconcile to the traces of the writes that had queued its key.
func (t *traces) recordOutcome(outcome observe.Enqueued) {
	waiting := observe.Enqueued{Controller: outcome.Controller, Key: outcome.Key}
	cloned := false
	for i, request := range t.requests {
		at := slices.Index(request.Enqueued, waiting)
		// A write that this reconcile made is waiting for the next reconcile.
		if at < 0 || request.Seq >= outcome.First {
			continue
		}
		if !cloned {
			t.requests = slices.Clone(t.requests)
			cloned = true
		}
		updated := *request
		updated.Enqueued = slices.Clone(request.Enqueued)
		updated.Enqueued[at] = outcome
		t.requests[i] = &updated
	}
}

// traceEnqueued adds a queued key to the trace of the write that is in progress. The trace may be nil.
func traceEnqueued(trace *registry.Trace, w worker, key Key) {
	if trace == nil || w.elects || len(trace.Enqueued) == maxEnqueued {
		return
	}
	enqueued := observe.Enqueued{Controller: w.Name, Key: w.refOf(key)}
	if !slices.Contains(trace.Enqueued, enqueued) {
		trace.Enqueued = append(trace.Enqueued, enqueued)
	}
}
