package engine

import (
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
)

// These are times at normal speed.
const (
	// beatTime is how long each beat of a decision is shown.
	beatTime = 400 * time.Millisecond
	// frameTime groups events that happen close together into one update of the page.
	frameTime = 50 * time.Millisecond
	// longestWait is the longest that a learner has to watch a line wait while nothing happens.
	longestWait = 1500 * time.Millisecond
)

// A lab does a long burst of reconciles in batches, so that a terminal's line can run between two batches.
const (
	tickBatch = 20
	// commandBatch is the batch between two commands. It is large enough for an everyday change to finish.
	commandBatch = 100
)

// These limit [pacer.settle] when a line never ends: in time on the cluster's clock, and in ticks.
const (
	longestLine = 400 * 24 * time.Hour
	maxTicks    = 100_000
)

// pacer moves the cluster's clock. It runs the reconciles that are due, resumes the lines that wait for them, and
// has the goals checked. When a controller on the board makes a decision, the pacer plays that decision in five beats.
//
// In most steps the cluster is paused while a decision plays, so the learner sees every decision. A terminal must
// never wait for the board, so in a lab the cluster keeps running. The first decision of a burst then plays with its
// beats on the cluster's clock, and the other decisions are not shown.
type pacer struct {
	*stepState
	runner *runner
	goals  *goalChecker
	inLab  bool

	// playing is the decision that is being shown, or nil.
	playing *play.Playing
	// nextBeat is when a decision that plays while the cluster runs moves to its next beat.
	nextBeat time.Time
	// workedRevision is the cluster's revision when the controllers last stopped. A later write came from outside.
	workedRevision int64
}

// reset is for a cluster that has just taken the place of another.
func (p *pacer) reset() {
	p.playing = nil
	p.workedRevision = p.cluster.revision()
}

// keepsRunning reports whether the cluster runs on while a decision plays.
func (p *pacer) keepsRunning() bool { return p.inLab && !p.pace.Stepping }

// paused reports whether the cluster is stopped for a decision that is being shown.
func (p *pacer) paused() bool { return p.playing != nil && p.playing.After == nil }

// next implements [play.Run.Next].
func (p *pacer) next() (time.Duration, bool) {
	if p.history.InPast() {
		return 0, false
	}
	if p.paused() {
		return beatTime, true
	}
	at, busy := p.due()
	wait := at.Sub(p.cluster.Now())
	if len(p.runner.running) > 0 {
		wait = min(wait, longestWait)
	}
	return wait, busy
}

// tick implements [play.Run.Tick].
func (p *pacer) tick() bool {
	switch {
	case p.history.InPast():
		return false
	case !p.paused():
		at, busy := p.due()
		if !busy {
			return false
		}
		if at.After(p.cluster.Now()) {
			at = at.Add(frameTime)
		}
		return p.work(at, tickBatch)
	case p.playing.Beat < play.BeatWrite:
		p.playing.Beat++
		return false
	}
	// The decision has played to its end. Its immediate results, such as the node of a new pod, appear with it.
	// If one of those is another decision, that decision starts to play at once.
	p.playing = nil
	p.work(p.cluster.Now(), tickBatch)
	return true
}

// idle implements [play.Run.Idle].
func (p *pacer) idle(d time.Duration) {
	if p.paused() || p.history.InPast() {
		return
	}
	until := p.cluster.Now().Add(d)
	if at, busy := p.due(); !busy || until.Before(at) {
		p.cluster.Step(until)
	}
}

// runControllers implements [play.Workspace.RunControllers].
func (p *pacer) runControllers() {
	if p.history.InPast() {
		return
	}
	if p.paused() {
		p.playing = nil
	}
	p.work(p.cluster.Now(), commandBatch)
}

// runQueue runs the tasks that can run now, and then checks the goals if anything has changed.
func (p *pacer) runQueue() {
	if p.runner.runQueue() {
		p.goals.check()
	}
}

// due returns the next time at which a controller, a line, a terminal or a playing decision has something to do.
func (p *pacer) due() (at time.Time, busy bool) {
	at, busy = p.cluster.Next()
	consider := func(t time.Time) {
		if !busy || t.Before(at) {
			at, busy = t, true
		}
	}
	for _, line := range p.runner.running {
		if p.runner.isReady(line) {
			consider(p.cluster.Now())
		} else {
			consider(line.command.WakeAt())
		}
	}
	if p.pace.Alarm.After(p.cluster.Now()) {
		consider(p.pace.Alarm)
	}
	if p.playing != nil && !p.paused() {
		consider(p.nextBeat)
	}
	return at, busy
}

// work runs the controllers and the lines until end, or until a decision pauses the cluster. If the cluster keeps
// running, work also stops after one batch. It reports whether something on the board has failed.
func (p *pacer) work(end time.Time, batch int) (failed bool) {
	defer func() {
		p.recordMoment()
		p.workedRevision = p.cluster.revision()
	}()
	for ; ; batch-- {
		p.advanceBeats()
		at, busy := p.due()
		if !busy || at.After(p.cluster.Now()) {
			p.goals.checkIfChanged() // The goals see each state in which the cluster is idle.
		}
		if !busy || at.After(end) || p.keepsRunning() && batch == 0 {
			return failed
		}
		result := p.reconcile(at)
		failed = failed || result.failed
		if result.decision != nil {
			p.play(result.decision)
			if p.paused() {
				return false
			}
		}
		if !result.ran {
			// The controllers have done all that is due, so the lines that wait for them can look again.
			p.runner.resumeReady()
			p.runQueue()
		}
	}
}

type reconcileResult struct {
	// ran is false if no reconcile was due.
	ran bool
	// decision is not nil if the reconcile should be played.
	decision *play.Playing
	// failed is true if the reconcile failed, and the board shows that.
	failed bool
}

// reconcile runs the next reconcile that is due by limit, and looks at what it added to the journal.
func (p *pacer) reconcile(limit time.Time) reconcileResult {
	lastEntry := p.cluster.lastEntry()
	before, revision := p.cluster.objects()
	ran := p.cluster.Step(limit)
	if p.cluster.lastEntry() == lastEntry {
		return reconcileResult{ran: ran}
	}
	p.history.RecordReconcile(p.cluster.Cluster)
	if p.keepsRunning() && p.playing != nil {
		return reconcileResult{ran: ran} // An earlier decision of this burst is still playing.
	}
	view := p.cluster.view()
	entry := view.Journal[len(view.Journal)-1]
	onDial, mentioned := board.Features(&view, p.variant.Board, entry)
	result := reconcileResult{ran: true, failed: mentioned && entry.Kind == observe.Problem}
	if onDial {
		result.decision = &play.Playing{Entry: entry, Before: before, From: revision, To: view.Revision}
	}
	return result
}

// play starts to show a decision.
func (p *pacer) play(decision *play.Playing) {
	p.playing = decision
	if p.keepsRunning() {
		decision.After, _ = p.cluster.objects()
		p.nextBeat = p.cluster.Now().Add(beatTime)
	}
}

// advanceBeats moves a decision that plays while the cluster runs to the beat that is due, or ends it.
func (p *pacer) advanceBeats() {
	for p.playing != nil && !p.paused() && !p.nextBeat.After(p.cluster.Now()) {
		p.nextBeat = p.nextBeat.Add(beatTime)
		p.playing.Beat++
		if p.playing.Beat > play.BeatWrite {
			p.playing = nil
		}
	}
}

// settle ticks without waiting until all the lines have ended and the cluster is idle.
// On the cluster's clock, it gives the lines up to lineLimit, and the cluster up to settleTime after the last line.
func (p *pacer) settle(lineLimit time.Duration) {
	lineDeadline := p.cluster.Now().Add(lineLimit)
	deadline := p.cluster.Now().Add(settleTime)
	for range maxTicks {
		if len(p.runner.running) > 0 {
			deadline = lineDeadline
		} else if soon := p.cluster.Now().Add(settleTime); soon.Before(deadline) {
			deadline = soon
		}
		if at, busy := p.due(); !p.paused() && (!busy || at.After(deadline)) {
			break
		}
		p.tick()
	}
	p.playing = nil
	p.goals.check()
}
