package lessons

import (
	"slices"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
)

// How long things take to show, at normal speed.
const (
	beatTime = 400 * time.Millisecond
	// frameTime gathers things that happen close together into one update.
	frameTime = 50 * time.Millisecond
	// longestWait is the most that a learner sits through while a command waits and nothing happens.
	longestWait = 1500 * time.Millisecond
)

func (r *run) Next() (time.Duration, bool) {
	if r.history.past != nil {
		return 0, false
	}
	if r.held() {
		return beatTime, true
	}
	at, busy := r.due()
	wait := at.Sub(r.cluster.Now())
	if len(r.commands) > 0 {
		wait = min(wait, longestWait)
	}
	return wait, busy
}

func (r *run) Tick() bool {
	switch {
	case r.history.past != nil:
		return false
	case !r.held():
		at, busy := r.due()
		if now := r.cluster.Now(); busy && at.After(now) {
			at = at.Add(frameTime)
		}
		return busy && r.work(at, tickTurns)
	case r.playing.Beat < play.BeatWrite:
		r.playing.Beat++
		return false
	}
	// What follows at once from the decision, such as the new pod's node, shows with it.
	// If that is another decision, it starts to play with no gap.
	r.playing = nil
	r.work(r.cluster.Now(), tickTurns)
	return true
}

func (r *run) Idle(d time.Duration) {
	until := r.cluster.Now().Add(d)
	if at, busy := r.due(); !r.held() && r.history.past == nil && (!busy || until.Before(at)) {
		r.cluster.Step(until)
	}
}

// held reports whether the cluster stands still for a decision that is being shown.
func (r *run) held() bool { return r.playing != nil && r.playing.After == nil }

// due returns when a controller, a command or the dial of a lab next has something to do.
func (r *run) due() (time.Time, bool) {
	at, busy := r.cluster.Next()
	wakeAt := func(wake time.Time) {
		if !busy || wake.Before(at) {
			at, busy = wake, true
		}
	}
	for _, c := range r.commands {
		if r.wantsTurn(c) {
			wakeAt(r.cluster.Now())
		} else {
			wakeAt(c.until)
		}
	}
	if r.pace.Alarm.After(r.cluster.Now()) {
		wakeAt(r.pace.Alarm)
	}
	if r.playing != nil && !r.held() {
		wakeAt(r.nextBeat)
	}
	return at, busy
}

func (r *run) wantsTurn(c *command) bool {
	_, revision := r.objects()
	return c.seen != revision || !c.until.After(r.cluster.Now())
}

// work lets the cluster and the commands go on until end, or until there is a decision to play.
// A lab also stops after so many turns. It reports whether something on the board has failed.
func (r *run) work(end time.Time, turns int) (faulted bool) {
	defer func() { _, r.worked = r.objects() }()
	defer r.remember()
	for ; ; turns-- {
		r.turnDial()
		at, busy := r.due()
		if !busy || at.After(r.cluster.Now()) {
			r.judgeIfChanged() // Goals see each state that the cluster rests in.
		}
		if !busy || at.After(end) || r.flowing() && turns == 0 {
			return faulted
		}
		ran, featured, failed := r.stepCluster(at)
		if faulted = faulted || failed; featured != nil {
			if r.playing = featured; !r.flowing() {
				return false
			}
			r.playAlongside()
		}
		if ran {
			continue
		}
		for _, c := range slices.Clone(r.commands) {
			if slices.Contains(r.commands, c) && r.wantsTurn(c) {
				r.resume(c)
			}
		}
		r.carryOn()
	}
}

// stepCluster runs one reconcile, and looks at what it put in the journal.
func (r *run) stepCluster(limit time.Time) (ran bool, featured *play.Playing, faulted bool) {
	lastEntry := func() (seq int) {
		r.cluster.Inspect(func(c observe.Cluster) { seq = c.LastEntry() })
		return seq
	}
	seen := lastEntry()
	before, from := r.objects()
	if ran = r.cluster.Step(limit); lastEntry() == seen {
		return ran, nil, false
	}
	if r.rememberDecision(); r.flowing() && r.playing != nil {
		return ran, nil, false
	}
	view := r.view()
	entry := view.Journal[len(view.Journal)-1]
	onDial, mentioned := board.Features(&view, r.step().Board, entry)
	if onDial {
		featured = &play.Playing{Entry: entry, Before: before, From: from, To: view.Revision}
	}
	return true, featured, mentioned && entry.Kind == observe.Problem
}

// What settle allows a line that keeps waiting, on the cluster's clock and in steps.
const longestLine, maxTicks = 400 * 24 * time.Hour, 100_000

// settle runs with no pauses until the commands have ended and the cluster is at rest, or has had its time.
func (r *run) settle() { r.settleWithin(longestLine) }

func (r *run) settleWithin(limit time.Duration) {
	giveUp, deadline := r.cluster.Now().Add(limit), r.cluster.Now().Add(settleTime)
	for range maxTicks {
		if len(r.commands) > 0 {
			deadline = giveUp
		} else if soon := r.cluster.Now().Add(settleTime); soon.Before(deadline) {
			deadline = soon
		}
		if at, busy := r.due(); !r.held() && (!busy || at.After(deadline)) {
			break
		}
		r.Tick()
	}
	r.playing = nil
	r.judge()
}
