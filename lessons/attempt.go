package lessons

import (
	"maps"
	"slices"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// attempt is a learner's work in one step, put aside so that they can come back to it.
// A save may be reading it on another goroutine, so it does not change once the run holds it.
type attempt struct {
	savedStep
	// Files holds those that differ from one attempt to another, by path.
	Files map[string]fileState `json:"files,omitempty"`
	// ReplacedBy is the action that took its place, if it waits to be brought back by [play.Undo].
	ReplacedBy string `json:"replacedBy,omitempty"`
	// Undo is what the learner can bring back next, once this attempt is the present one.
	Undo *attempt `json:"undo,omitempty"`

	history history
	// spare is true of one that is not saved.
	spare bool
}

// effort tells whether the present attempt holds anything of the learner's.
type effort struct {
	// acted is true once they have done something since they came to the step, and actedBefore if they had on an earlier visit.
	acted, actedBefore bool
	// carried is true if they brought their own cluster into the step.
	carried bool
	// solved is true while the attempt is the lesson's solution, to which they have added nothing.
	solved bool
	// disturbed is true from a teacher's drill until the learner acts.
	disturbed bool
	// files and deed are the home's count of changes and the latest write from outside, as the attempt began.
	files int
	deed  *object.Command
}

func (r *run) noEffort() effort { return effort{files: r.Changes(), deed: r.marks().deed} }

func (r *run) noteAction() { r.effort.acted, r.effort.solved, r.effort.disturbed = true, false, false }

// wrote reports whether the latest write from outside the cluster is the learner's, and came during this attempt.
func (r *run) wrote() bool {
	deed := r.marks().deed
	return deed != r.effort.deed && deed != nil && deed.By != object.Lesson
}

// actedNow also counts what a terminal has done that the run has yet to be told of.
func (r *run) actedNow() bool { return r.effort.acted || r.wrote() || r.Changes() != r.effort.files }

func (r *run) acted() bool   { return r.effort.actedBefore || r.actedNow() }
func (r *run) hasWork() bool { return r.effort.carried || r.acted() }

// worthUndoing is false if the present attempt holds nothing of the learner's own, or less than the last undo does.
func (r *run) worthUndoing() bool { return r.hasWork() && (!r.effort.solved || r.undo == nil) }

// capture returns the present attempt, with every file that another start of a step may replace.
func (r *run) capture() *attempt {
	files := []string{kubeconfigPath}
	if !r.isPlayground() {
		files = slices.AppendSeq(files, maps.Keys(r.given))
	}
	r.remember()
	a := &attempt{savedStep: r.saveStep(), Files: r.fileStates(files), history: r.history.clone()}
	a.measure()
	return a
}

// returnTo makes an attempt the present one.
func (r *run) returnTo(a *attempt, reason string) error {
	if err := r.restore(a.savedStep, a.Files); err != nil {
		return err
	}
	r.undo, r.replaced = a.Undo, reason
	if len(a.history.moments) > 0 {
		r.history = a.history.clone()
		r.remember()
	}
	return nil
}

// compact drops the history and the traces, which a save drops too. It replaces the attempts that a leads to with compact copies.
func (a *attempt) compact() {
	a.history = history{}
	if a.Undo != nil {
		a.Undo = new(*a.Undo)
		a.Undo.compact()
	}
	if a.Cluster != nil {
		cluster := a.Cluster.Fork()
		cluster.Control(observe.Control.Compact)
		a.Cluster = cluster.Snapshot()
		a.measure()
	}
}
