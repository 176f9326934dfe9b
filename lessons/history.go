package lessons

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
	"oplab/sim"
)

// A run remembers at most maxMoments, whose weights add up to at most maxHistoryBytes. They err high, so that is under 2 MB.
const maxMoments, maxHistoryBytes = 200, 2250 << 10

// maxBurst is how many decisions at one instant can each get a moment. A moment costs more as the queue grows, so the rest share a tick's.
const maxBurst = 20

var errInPast = errors.New("You are looking at the past. Go back to now, or go on from here.")

// history is the moments of a step, oldest first. The last is the cluster as the run last left it.
type history struct {
	moments []*moment
	// past is the one on show, or nil for the present. The cluster stands still meanwhile.
	past      *moment
	shortened bool
	// burst counts the decisions that have been made at one instant, burstAt.
	burst   int
	burstAt time.Time
}

// moment is a cluster that never goes on. Forks of it do.
type moment struct {
	play.Stop
	cluster *sim.Cluster
	marks
	// weight estimates the memory that it holds and the next one does not.
	weight int
	// reset is nil unless the step has been reset since the moment.
	reset *resetPoint
}

// marks tell two states of a cluster apart.
type marks struct {
	activity       int64
	entry, request int
	deed           *object.Command
}

func (r *run) marks() (now marks) {
	r.cluster.Inspect(func(c observe.Cluster) { now = marks{c.Activity(), c.LastEntry(), c.LastRequest(), c.LastCommand()} })
	return now
}

// keepsHistory is false where the past would tell what the board may not.
func (r *run) keepsHistory() bool {
	return r.lesson.ID != play.ExamID && r.step().Sort == nil && !r.step().Board.Hidden
}

// remember takes in the cluster as it is now. What the board mentions gets a moment of its own. So does the state just
// before each command, which is what undoes it. All that happens in between shares one.
func (r *run) remember() {
	h, now := &r.history, r.marks()
	var last *moment
	if len(h.moments) > 0 {
		last = h.moments[len(h.moments)-1]
	}
	if !r.keepsHistory() || r.rehearsal || last != nil && last.marks == now {
		return
	}
	next := &moment{Stop: play.Stop{At: r.cluster.Now()}, cluster: r.cluster.Snapshot().Fork(), marks: now}
	next.cluster.Control(observe.Control.Compact)
	if last != nil && last.entry != now.entry {
		next.Entry = r.noteworthy(last.entry)
	}
	if len(h.moments) > 1 && last.Entry == nil && next.Entry == nil && last.deed == now.deed {
		h.moments[len(h.moments)-1] = next
		return
	}
	h.moments = append(h.moments, next)
	h.weigh(len(h.moments) - 3)
	h.weigh(len(h.moments) - 2)
	h.trim()
}

func (r *run) rememberDecision() {
	h := &r.history
	if now := r.cluster.Now(); !now.Equal(h.burstAt) {
		h.burst, h.burstAt = 0, now
	}
	if h.burst++; h.burst <= maxBurst {
		r.remember()
	}
}

// noteworthy returns the entry after seq that stands for them all: a command, or else the last that the board mentions.
func (r *run) noteworthy(seq int) (found *observe.Entry) {
	view := r.view()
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
			if _, mentioned := board.Features(&view, r.step().Board, entry); mentioned {
				found = &entry
			}
		}
	}
	return found
}

func (h *history) weigh(i int) {
	if i >= 0 {
		h.moments[i].weight = h.moments[i].cluster.Unshared(h.moments[i+1].cluster)
	}
}

func (h *history) weight() (total int) {
	for _, m := range h.moments {
		total += m.weight
	}
	return total
}

// trim thins out the older moments, and then forgets the oldest.
func (h *history) trim() {
	for len(h.moments) > 2 {
		if len(h.moments) <= maxMoments && h.weight() <= maxHistoryBytes {
			return
		}
		victim := h.spare()
		h.moments, h.shortened = slices.Delete(h.moments, victim, victim+1), h.shortened || victim == 0
		h.weigh(victim - 1)
	}
}

// spare returns the moment that will be missed least. Commands, and the moments that undo them, outlast what
// lies between. The one before the latest command stays for as long as any does.
func (h *history) spare() int {
	for i := 1; i < len(h.moments)*3/4; i++ {
		if deed := h.moments[i].deed; deed == h.moments[i-1].deed && deed == h.moments[i+1].deed {
			return i
		}
	}
	if latest := h.moments[len(h.moments)-1].deed; h.moments[0].deed != latest && h.moments[1].deed == latest {
		return 1
	}
	return 0
}

// earlier returns the moments that are not just the present.
func (h *history) earlier() []*moment {
	if n := len(h.moments); n > 0 && h.moments[n-1].Entry == nil {
		return h.moments[:n-1]
	}
	return h.moments
}

func (r *run) timeline() play.Timeline {
	h := &r.history
	if !r.keepsHistory() {
		return play.Timeline{}
	}
	earlier := h.earlier()
	t := play.Timeline{At: len(earlier), Shortened: h.shortened, MayBranch: r.mayBranch()}
	for _, m := range earlier {
		t.Stops = append(t.Stops, m.Stop)
	}
	if t.Stops = append(t.Stops, play.Stop{At: r.cluster.Now()}); h.past != nil {
		t.At = max(0, slices.Index(earlier, h.past))
	}
	t.LastRunning = func(controller string) int {
		for i, m := range slices.Backward(earlier) {
			running := false
			if m.cluster.Inspect(func(c observe.Cluster) { running = c.ControllerState(controller).Running }); running {
				return i
			}
		}
		return -1
	}
	return t
}

// show puts a moment on show, or nil for the present. The one that is left drops what was cached to draw it.
func (h *history) show(m *moment) {
	if h.past != nil {
		h.past.cluster.Control(observe.Control.Compact)
	}
	h.past = m
}

// rewind shows a stop. One past the last, or none, is the present.
func (r *run) rewind(stop string) error {
	earlier := r.history.earlier()
	switch i, err := strconv.Atoi(stop); {
	case stop == "" || err == nil && i >= len(earlier):
		r.history.show(nil)
	case err != nil || i < 0:
		return noSuch("moment", stop)
	default:
		r.history.show(earlier[i])
	}
	return nil
}

// showPast puts the moment on show in the place of a screen's present.
func (r *run) showPast(screen *play.Screen) {
	past := r.history.past
	requests := slices.DeleteFunc(slices.Clone(screen.Cluster.Requests), func(q *observe.Request) bool { return q.Seq > past.request })
	if past.reset != nil {
		requests = nil // They are those of the cluster that came after the reset.
	}
	past.cluster.Inspect(func(c observe.Cluster) { screen.Cluster = c.View() })
	then := *screen.Progress
	then.Refused = nil
	screen.Cluster.Requests, screen.Look, screen.Playing, screen.Progress = requests, past.cluster.Inspect, nil, &then
}
