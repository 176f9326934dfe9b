package history

import (
	"slices"

	"oplab/internal/cluster/observe"
)

// Clone returns a copy that shows the present. Later changes to either history do not affect the other.
func (h *History[R]) Clone() *History[R] {
	clone := New[R](h.board, h.enabled)
	clone.shortened = h.shortened
	for _, m := range h.moments {
		clone.moments = append(clone.moments, new(*m))
	}
	return clone
}

// Restore replaces the moments with copies of another history's. It does nothing if other is nil or empty.
func (h *History[R]) Restore(other *History[R]) {
	if other != nil && len(other.moments) > 0 {
		*h = *other.Clone()
	}
}

// BeforeReset returns a copy of the history to pass to AfterReset once the step has been reset.
// [History.Branch] returns state if the learner continues from one of these moments.
func (h *History[R]) BeforeReset(state *R) *History[R] {
	clone := h.Clone()
	for _, m := range clone.moments {
		if m.reset == nil {
			m.reset = state
		}
	}
	return clone
}

// AfterReset puts the moments from before a reset in front of this history's, and labels the first moment after
// the reset. It does nothing if before is nil.
func (h *History[R]) AfterReset(before *History[R]) {
	if before == nil || len(before.moments) == 0 || len(h.moments) == 0 {
		return
	}
	first := h.moments[0]
	first.Entry = &observe.Entry{Kind: observe.Action, Text: "Reset", At: first.At}
	h.moments = slices.Concat(before.moments, h.moments)
	h.shortened = before.shortened
	h.measure(len(before.moments) - 1)
	h.trim()
}
