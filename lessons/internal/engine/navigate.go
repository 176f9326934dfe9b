package engine

import (
	"errors"
	"log/slog"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine/activity"
)

// maxMemoryOnlyBytes is the size of the largest finished step that is kept only so that it can be looked at again.
const maxMemoryOnlyBytes = 2 << 20

// enter replaces the current step with a new visit to a variant, which has no cluster yet.
func (r *Run) enter(v *Variant, start *Start) {
	r.Close()
	r.step = newStepRun(&r.runState, v, start)
}

// open goes to the known start of a variant. It does not keep the current step.
func (r *Run) open(v *Variant) error {
	start, err := v.Start()
	if err != nil {
		return err
	}
	r.enter(v, start)
	r.step.files.resetHome()
	r.step.restart()
	r.step.pacer.runQueue()
	return nil
}

// returnTo makes an attempt the current step. It does not keep the current step.
// If the lesson no longer has the attempt's step or case, the learner gets a known start instead.
func (r *Run) returnTo(a *attempt) error {
	v, index := r.lesson.Find(a.step)
	if v == nil {
		return r.open(r.lesson.Draw(index))
	}
	start, err := v.Start()
	if err != nil {
		return err
	}
	if err := r.home.Restore(a.files); err != nil {
		return err
	}
	r.enter(v, start)
	r.step.restore(a)
	return nil
}

func (r *Run) visitID(id string) error {
	index := r.lesson.StepIndex(id)
	if index < 0 {
		return activity.NotFound("step", id)
	}
	return ForLearner(r.visit(index))
}

// visit keeps the current step, and goes to another. That step is as the learner left it, if they have been there.
func (r *Run) visit(index int) error {
	if index == r.step.variant.Index {
		return nil
	}
	leaving := r.captureStep()
	target := r.leftAt(index)
	if target.work == nil {
		if err := r.open(r.lesson.Draw(index)); err != nil {
			return err
		}
	} else {
		if err := r.returnTo(target.work); err != nil {
			return err
		}
		r.replaced = "The cluster is as you left it in this step."
	}
	r.undo = target.undo
	delete(r.left, r.stepID())
	r.left[leaving.work.step.ID] = leaving
	return nil
}

func (r *Run) captureStep() leftStep { return leftStep{work: r.step.capture(), undo: r.undo} }

func (r *Run) leftAt(index int) leftStep { return r.left[r.lesson.Steps[index].ID.Value] }

func (r *Run) onLastStep() bool { return r.step.variant.Index == len(r.lesson.Steps)-1 }

func (r *Run) continueToNext() error {
	if r.onLastStep() {
		return errors.New("This is the last step.")
	}
	return ForLearner(r.goToNext())
}

func (r *Run) goToNext() error {
	index := r.step.variant.Index + 1
	if r.setsUpNext() {
		return r.setUpNext(r.lesson.Draw(index))
	}
	return r.visit(index)
}

// setsUpNext reports whether Continue should set up the next step from the learner's finished step.
// If not, Continue is the same as opening the next step by its tab.
func (r *Run) setsUpNext() bool {
	next := r.leftAt(r.step.variant.Index + 1)
	switch {
	case !r.step.progress.Done:
		return false // The learner is skipping this step.
	case next.work == nil:
		return true
	case next.work.step.Acted || len(next.undo) > 0:
		return false // The learner has work in the next step, and returns to it.
	case next.work.step.Carried:
		return r.step.effort.actedNow() // Carry the cluster in again only if the learner has changed it since.
	}
	return true
}

// continueIsSlow reports whether Continue would have to run a set-up or controllers on the learner's own cluster.
func (r *Run) continueIsSlow() bool {
	if r.onLastStep() || !r.setsUpNext() {
		return false
	}
	next := r.lesson.Variants[r.step.variant.Index+1][0]
	if _, err := next.Start(); err != nil || !next.keepsCluster() {
		return false
	}
	at, busy := r.step.cluster.Next()
	return !next.Setup.Empty() || busy && !at.After(r.step.cluster.Now())
}

// setUpNext goes from a finished step to the next, with the learner's own cluster if the next step allows that.
func (r *Run) setUpNext(next *Variant) error {
	start, err := next.Start()
	if err != nil {
		return err
	}
	previous, leaving := r.step, r.captureStep()
	r.Close()

	carried := next.keepsCluster()
	if carried {
		if _, err := r.lesson.setUpStep(previous.cluster.Cluster, start.generated, next.Step); err != nil {
			slog.Debug("a set-up failed on a learner's cluster, so the step uses its known start", "error", err)
			carried = false
		}
	}
	r.enter(next, start)
	r.step.files.addToHome()
	if carried {
		r.step.carryIn(previous)
	} else {
		r.home.ResetKubeconfig()
		r.step.restart()
	}
	r.undo = r.leftAt(next.Index).undoAfterRestart(play.Continue)
	delete(r.left, r.stepID())

	// Saving every finished step would store the same cluster once for each step. A finished step is therefore
	// saved only if the learner typed work in it that now exists nowhere else.
	workContinues := carried && next.Lab != nil && len(leaving.undo) == 0
	r.keepFinished(leaving, previous.variant.Lab == nil || workContinues)
	return nil
}

// keepFinished keeps a step that the learner has finished and continued from.
func (r *Run) keepFinished(step leftStep, memoryOnly bool) {
	kept := leftStep{work: step.work.compacted(), undo: step.undo.compacted(), memoryOnly: memoryOnly}
	if !memoryOnly || kept.bytes() <= maxMemoryOnlyBytes {
		r.left[kept.work.step.ID] = kept
	}
}

// replay starts the whole lesson again. The work in each step moves to that step's undo list.
func (r *Run) replay() error {
	if err := r.visit(0); err != nil {
		return ForLearner(err)
	}
	for id, step := range r.left {
		if undo := step.undoAfterRestart(play.Replay); len(undo) > 0 {
			r.left[id] = leftStep{undo: undo.compacted(), memoryOnly: step.memoryOnly}
		} else {
			delete(r.left, id)
		}
	}
	return r.reopen(play.Replay, r.step.variant)
}
