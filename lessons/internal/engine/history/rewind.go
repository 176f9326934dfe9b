package history

import (
	"slices"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/sim"
)

// stops returns the moments that the time bar shows before the present.
// The last moment is left out if it has no label, because it is then the same as the present.
func (h *History[R]) stops() []*moment[R] {
	if n := len(h.moments); n > 0 && h.moments[n-1].Entry == nil {
		return h.moments[:n-1]
	}
	return h.moments
}

// Timeline describes the time bar. now is the time on the live cluster's clock.
func (h *History[R]) Timeline(now time.Time) play.Timeline {
	stops := h.stops()
	t := play.Timeline{At: len(stops), Shortened: h.shortened}
	for _, m := range stops {
		t.Stops = append(t.Stops, m.Stop)
	}
	t.Stops = append(t.Stops, play.Stop{At: now})
	if h.shown != nil {
		t.At = max(0, slices.Index(stops, h.shown))
	}
	t.LastRunning = func(controller string) int {
		for i, m := range slices.Backward(stops) {
			running := false
			m.cluster.Inspect(func(c observe.Cluster) { running = c.ControllerState(controller).Running })
			if running {
				return i
			}
		}
		return -1
	}
	return t
}

// Rewind shows a stop of the timeline, which must not be negative. Any stop past the last one is the present.
func (h *History[R]) Rewind(stop int) {
	h.ShowPresent()
	if stops := h.stops(); stop < len(stops) {
		h.shown = stops[stop]
	}
}

// ShowPresent stops showing an earlier moment.
func (h *History[R]) ShowPresent() {
	if h.shown != nil {
		h.shown.cluster.Control(observe.Control.Compact) // Free what was cached to draw the moment.
	}
	h.shown = nil
}

// InPast reports whether an earlier moment is shown.
func (h *History[R]) InPast() bool { return h.shown != nil }

// Shown returns the cluster of the moment that is shown, which the caller must not change. It requires InPast.
func (h *History[R]) Shown() *sim.Cluster { return h.shown.cluster }

// ShownRequests takes the live cluster's latest writes, and returns those that had been made by the moment that is
// shown. A moment keeps no writes of its own. It requires InPast.
func (h *History[R]) ShownRequests(live []*observe.Request) []*observe.Request {
	if h.shown.reset != nil {
		return nil // The live cluster started after the reset, so none of its writes led to this moment.
	}
	return slices.DeleteFunc(slices.Clone(live), func(r *observe.Request) bool { return r.Seq > h.shown.request })
}

// Branch makes the moment that is shown the last one, and returns a cluster that continues from it. If the step has
// been reset since that moment, Branch also returns the value that was given to BeforeReset. It requires InPast.
func (h *History[R]) Branch() (*sim.Cluster, *R) {
	from := h.shown
	cluster := from.cluster.Snapshot().Fork()
	earlier := h.moments[:max(0, slices.Index(h.moments, from))] // The moment may have been dropped while shown.
	h.moments = append(slices.Clone(earlier), from)
	from.bytes = 0
	h.ShowPresent()

	reset := from.reset
	for _, m := range h.moments {
		if m.reset == reset {
			m.reset = nil // That reset is no longer part of this history.
		}
	}
	return cluster, reset
}
