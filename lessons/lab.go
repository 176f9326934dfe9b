package lessons

import (
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/sim"
)

// A lab's terminal works on the run's cluster from outside, and must never be kept waiting for
// the board. So the cluster does not stop for a decision. The first of a burst plays on the dial,
// with its beats on the cluster's clock, and the others pass while it does.

// A lab does a long burst in slices of this many reconciles, so that a line can get in between them.
// The pause between two commands is enough for an everyday change to run its course.
const tickTurns, reactTurns = 20, 100

// Cluster returns the learner's cluster, for the terminal.
func (r *run) Cluster() *sim.Cluster { return r.cluster }

func (r *run) Workspace() play.Workspace { return r }
func (r *run) Name() string              { return "" }
func (r *run) Step() *play.Step          { return r.step() }
func (r *run) Replaced() string          { return r.replaced }

func (r *run) SetPace(pace play.Pace) { r.pace = pace }

func (r *run) RecordWrites(line string) bool {
	if _, revision := r.objects(); (revision == r.judged || revision == r.worked) && !r.outsideChanged() {
		if r.judgedFiles != r.Changes() {
			r.noteAction()
			r.judge()
		}
		return false
	}
	if line != "" {
		r.noteAction()
		r.record(observe.Entry{Kind: observe.Action, Text: line})
	}
	if r.remember(); !r.held() {
		r.playing = nil // It may be hiding the object that was just written.
	}
	r.progress.Lane = ""
	r.judge()
	return true
}

func (r *run) RunControllers() {
	if r.history.past != nil {
		return
	}
	if r.held() {
		r.playing = nil
	}
	r.work(r.cluster.Now(), reactTurns)
}

// flowing reports whether the cluster goes on while a decision plays.
func (r *run) flowing() bool { return r.step().Lab != nil && !r.pace.Stepping }

func (r *run) playAlongside() {
	r.playing.After, _ = r.objects()
	r.nextBeat = r.cluster.Now().Add(beatTime)
}

// turnDial moves a decision that plays alongside the cluster on to the beat that is due.
func (r *run) turnDial() {
	for r.playing != nil && !r.held() && !r.nextBeat.After(r.cluster.Now()) {
		r.nextBeat = r.nextBeat.Add(beatTime)
		if r.playing.Beat++; r.playing.Beat > play.BeatWrite {
			r.playing = nil
		}
	}
}
