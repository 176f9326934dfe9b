package history

import (
	"slices"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
	"oplab/sim"
)

const (
	// MaxMoments is how many moments a history keeps.
	MaxMoments = 200
	// maxBytes limits the estimated size of the moments. The estimates are high, so the real size stays under 2 MB.
	maxBytes = 2250 << 10
	// maxBurst is how many reconciles at one instant can each get a moment. A moment copies the controllers' queues,
	// so a moment for each reconcile of a long burst would be slow.
	maxBurst = 20
)

// History is the moments of one step. It is not safe for concurrent use.
type History[R any] struct {
	// board decides which journal entries deserve a moment.
	board   play.BoardOptions
	enabled bool
	// moments are oldest first. The last is the cluster as it was at the latest call of Record.
	moments []*moment[R]
	// shown is the moment that the learner has rewound to, or nil for the present.
	shown *moment[R]
	// shortened is true once the oldest moment has been dropped.
	shortened bool
	// burst counts the reconciles that have run at the instant burstAt.
	burst   int
	burstAt time.Time
}

type moment[R any] struct {
	play.Stop
	position
	cluster *sim.Cluster
	// bytes estimates the memory that this moment holds and the next one does not share.
	bytes int
	// reset is nil unless the step has been reset since this moment.
	reset *R
}

// position says how far a cluster has got. Two states of a cluster with the same position look the same.
type position struct {
	activity       int64
	entry, request int
	command        *object.Command
}

func positionOf(cluster *sim.Cluster) (p position) {
	cluster.Inspect(func(c observe.Cluster) {
		p = position{c.Activity(), c.LastEntry(), c.LastRequest(), c.LastCommand()}
	})
	return p
}

// New returns an empty history for a step with the given board. A history that is not enabled records nothing.
func New[R any](board play.BoardOptions, enabled bool) *History[R] {
	return &History[R]{board: board, enabled: enabled}
}

// Clear drops all the moments.
func (h *History[R]) Clear() { *h = *New[R](h.board, h.enabled) }

// Record notes the cluster as it is now. An event that the board mentions gets a moment of its own. So does the
// state just before each command, so that the learner can undo the command. All other changes share a moment.
func (h *History[R]) Record(cluster *sim.Cluster) {
	if !h.enabled {
		return
	}
	now := positionOf(cluster)
	var last *moment[R]
	if len(h.moments) > 0 {
		last = h.moments[len(h.moments)-1]
	}
	if last != nil && last.position == now {
		return
	}
	next := &moment[R]{Stop: play.Stop{At: cluster.Now()}, position: now, cluster: cluster.Snapshot().Fork()}
	next.cluster.Control(observe.Control.Compact)
	if last != nil && last.entry != now.entry {
		next.Entry = h.mainEntry(cluster, last.entry)
	}
	if len(h.moments) > 1 && last.Entry == nil && next.Entry == nil && last.command == now.command {
		h.moments[len(h.moments)-1] = next
		return
	}
	h.moments = append(h.moments, next)
	h.measure(len(h.moments) - 3) // The moment after this one may have been replaced since it was measured.
	h.measure(len(h.moments) - 2)
	h.trim()
}

// RecordReconcile is Record for a change that a controller has made. It skips the later reconciles of a long burst.
func (h *History[R]) RecordReconcile(cluster *sim.Cluster) {
	if now := cluster.Now(); !now.Equal(h.burstAt) {
		h.burst = 0
		h.burstAt = now
	}
	h.burst++
	if h.burst <= maxBurst {
		h.Record(cluster)
	}
}

// mainEntry chooses the journal entry that labels a moment, from the entries after seq. It prefers a command, and
// then the latest entry that the board mentions. It returns nil if there is neither.
func (h *History[R]) mainEntry(cluster *sim.Cluster, seq int) (found *observe.Entry) {
	var view observe.View
	cluster.Inspect(func(c observe.Cluster) { view = c.View() })
	for _, entry := range slices.Backward(view.Journal) {
		switch {
		case entry.Seq <= seq:
			return found
		case entry.Kind == observe.Action && (found == nil || found.Subject != ""):
			return &entry
		case found != nil:
		case entry.Subject == "":
			found = &entry
		default:
			if _, mentioned := board.Features(&view, h.board, entry); mentioned {
				found = &entry
			}
		}
	}
	return found
}

// Bytes estimates the memory that the moments hold beyond the live cluster. It is zero for a nil history.
func (h *History[R]) Bytes() (total int) {
	if h == nil {
		return 0
	}
	for _, m := range h.moments {
		total += m.bytes
	}
	return total
}

// measure updates the size of the moment at index i. It ignores a negative index.
func (h *History[R]) measure(i int) {
	if i >= 0 {
		h.moments[i].bytes = h.moments[i].cluster.Unshared(h.moments[i+1].cluster)
	}
}

// trim drops moments until the history is within its limits, or has only two moments.
func (h *History[R]) trim() {
	for len(h.moments) > 2 && (len(h.moments) > MaxMoments || h.Bytes() > maxBytes) {
		i := h.leastUseful()
		h.moments = slices.Delete(h.moments, i, i+1)
		h.shortened = h.shortened || i == 0
		h.measure(i - 1)
	}
}

// leastUseful returns the index of the moment to drop next. Older moments that are not next to a command go first,
// and then the oldest moments. The moment before the latest command goes last, because it undoes that command.
func (h *History[R]) leastUseful() int {
	for i := 1; i < len(h.moments)*3/4; i++ {
		command := h.moments[i].command
		if command == h.moments[i-1].command && command == h.moments[i+1].command {
			return i
		}
	}
	latest := h.moments[len(h.moments)-1].command
	if h.moments[0].command != latest && h.moments[1].command == latest {
		return 1
	}
	return 0
}
