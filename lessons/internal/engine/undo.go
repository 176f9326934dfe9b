package engine

import (
	"errors"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine/history"
)

// This file has the actions that replace the learner's work in a step, and the action that brings the work back.

var errUndoTooLarge = errors.New("Your present work is too large to keep beside your earlier work. " +
	"Delete some objects or files, and try again.")

// UndoState describes the earlier attempts at the current step.
func (r *Run) UndoState() play.UndoState {
	if len(r.undo) == 0 {
		return play.UndoState{}
	}
	return play.UndoState{Action: r.undo[0].replacedBy, Full: r.undo.full() && r.worthKeeping()}
}

// worthKeeping reports whether the current step should join the undo list when it is replaced. A step with no work is
// not kept, so a second Reset costs nothing. The lesson's solution is not kept in front of the learner's own work.
func (r *Run) worthKeeping() bool {
	effort := r.step.effort
	return effort.hasWork() && (!effort.solved || len(r.undo) == 0)
}

// keepForUndo adds the current step to the undo list.
func (r *Run) keepForUndo(action string) { r.undo = r.undo.push(r.step.capture(), action) }

// reopen goes to the known start of a variant of the current step, and lets the learner undo that.
func (r *Run) reopen(action string, v *Variant) error {
	if _, err := v.Start(); err != nil {
		return ForLearner(err)
	}
	if r.worthKeeping() {
		r.keepForUndo(action)
	}
	return ForLearner(r.open(v))
}

// reset returns to the step's known start. The time bar keeps the earlier moments, and gets a stop for the reset.
func (r *Run) reset() error {
	r.announce("The step is back at its start.")
	var before *history.History[resetPoint]
	if r.step.effort.hasWork() || len(r.undo) > 0 {
		r.step.recordMoment()
		before = r.step.history.BeforeReset(r.step.resetPoint())
	}
	if err := r.reopen(play.Reset, r.step.variant); err != nil {
		return err
	}
	r.step.history.AfterReset(before)
	return nil
}

// redraw starts the step again with its next case.
func (r *Run) redraw() error {
	r.announce("The step has started again, with another case.")
	variants := r.lesson.Variants[r.step.variant.Index]
	next := (slices.Index(variants, r.step.variant) + 1) % len(variants)
	return r.reopen(play.Redraw, variants[next])
}

// showSolution plays the step's solution from the known start.
func (r *Run) showSolution() error {
	step := r.step
	// Outside a lab, a cluster that was only carried in needs no undo, because the previous step still has it.
	if (step.variant.Lab != nil || step.effort.acted()) && r.worthKeeping() {
		r.keepForUndo(play.Solve)
	}
	step.solve(step.variant.Solution)
	step.effort.noteSolution()
	return nil
}

// branch continues from the moment that the learner has rewound to. Undo brings back what came after that moment.
func (r *Run) branch() error {
	switch {
	case !r.step.history.InPast():
		return errors.New("Move the time bar back first.")
	case r.step.activities.Status().NoBranching:
		return errors.New("This step runs from its start. Reset it to go again.")
	}
	// A branch can always be undone, unless that would put a step with no work in front of the learner's real work.
	if r.worthKeeping() || len(r.undo) == 0 {
		r.keepForUndo(play.Branch)
	}
	r.step.branch()
	return nil
}

// undoLatest brings back the attempt that was replaced last. Any work that the learner has done since goes to the end
// of the undo list. Nothing is lost, and repeating the action goes through all the attempts in turn.
func (r *Run) undoLatest() error {
	if len(r.undo) == 0 {
		return errors.New("There is nothing to undo.")
	}
	latest, others := r.undo[0], slices.Clone(r.undo[1:])
	if r.worthKeeping() || r.home.WouldOverwriteEdits(latest.files) {
		current := r.step.capture().replaced(play.Undo)
		// Only new work can be refused. The attempts that the step already holds must always stay reachable.
		if r.step.effort.actedNow() && !r.undo.canRotateWith(current) {
			return errUndoTooLarge
		}
		others = append(others, current)
	}
	if err := r.returnTo(latest); err != nil {
		return ForLearner(err)
	}
	r.undo = others
	r.replaced = "The cluster is as it was before."
	r.announce("Your earlier work is back.")
	return nil
}
