package lessons

import (
	"errors"
	"slices"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// resetPoint is what a reset discarded besides the cluster. Going on from a moment before the reset brings it back.
type resetPoint struct {
	progress savedStep
	began    beginning
	loaded   bool
}

// clone returns a history that shows the present, and whose moments can be weighed and dropped apart from h's.
func (h *history) clone() history {
	copied := history{shortened: h.shortened}
	for _, m := range h.moments {
		copied.moments = append(copied.moments, new(*m))
	}
	return copied
}

// endedAt returns a copy of the history as it is to be kept through a reset.
func (h *history) endedAt(point *resetPoint) history {
	copied := h.clone()
	for _, m := range copied.moments {
		if m.reset == nil {
			m.reset = point
		}
	}
	return copied
}

// follow puts an earlier history in front of a new one, whose first moment becomes the stop of the action that began it.
func (h *history) follow(earlier history, action string) {
	if len(earlier.moments) == 0 || len(h.moments) == 0 {
		return
	}
	first := h.moments[0]
	first.Entry = &observe.Entry{Kind: observe.Action, Text: action, At: first.At}
	h.moments, h.shortened = slices.Concat(earlier.moments, h.moments), earlier.shortened
	h.weigh(len(earlier.moments) - 1)
	h.trim()
}

func (r *run) mayBranch() bool {
	return r.step().Order == nil && r.step().Control == nil && r.step().Predict == nil
}

// branch makes the moment on show the present. What came after it can be brought back by Undo. Files stay as they are.
func (r *run) branch() error {
	past := r.history.past
	switch {
	case past == nil:
		return errors.New("Move the time bar back first.")
	case !r.mayBranch():
		return errors.New("This step runs from its start. Reset it to go again.")
	}
	goOn := func() error {
		r.goOnFrom(past)
		return nil
	}
	if !r.worthUndoing() && r.undo != nil {
		return goOn() // The work is in the attempt that waits to be brought back.
	}
	return r.undoably(play.Branch, r.capture(), goOn)
}

func (r *run) goOnFrom(past *moment) {
	h, p := &r.history, r.progress
	r.Close()
	r.cluster, r.playing, r.pristine, p.Refused = past.cluster.Snapshot().Fork(), nil, -1, nil
	r.replaced = "The cluster goes on from an earlier moment. Your files are not changed."
	h.moments = append(slices.Clone(h.moments[:max(0, slices.Index(h.moments, past))]), past)
	past.weight = 0
	h.show(nil)
	if point := past.reset; point != nil {
		r.began, r.loaded = point.began, point.loaded
		r.restoreProgress(point.progress)
		for _, m := range h.moments {
			if m.reset == point {
				m.reset = nil
			}
		}
	}
	_, r.worked = r.objects()
	for id, result := range p.Results {
		if !result.Ended() {
			delete(p.Results, id)
		}
	}
	if !p.Solution.Ended() {
		p.Solution = nil
	}
	r.say("The cluster goes on from here.")
}
