package lessons

import (
	"log/slog"
	"maps"
	"math/rand/v2"

	"oplab/internal/lesson/play"
)

// open goes to a step's known start. If the step has several cases, it draws one.
func (r *run) open(index int) error { return r.openForm(index, r.lesson.drawForm(index)) }

func (l *lesson) drawForm(index int) *form { return l.forms[index][rand.IntN(len(l.forms[index]))] }

func (r *run) openForm(index int, f *form) error {
	start, err := f.start()
	if err != nil {
		return err
	}
	r.enter(index, f, start)
	r.furnishStart()
	r.restart()
	r.carryOn()
	return nil
}

func (r *run) Restart() error { return ours(r.openForm(r.index, r.form)) }

// visit goes to a step, which is as the learner left it if they have been there. The present step is kept in the same way.
func (r *run) visit(index int) error {
	if index == r.index {
		return nil
	}
	leaving, undo := r.capture(), r.undo
	var err error
	if earlier := r.leftAt(index); earlier != nil && earlier.ReplacedBy == "" {
		err = r.returnTo(earlier, "The cluster is as you left it in this step.")
	} else if err = r.open(index); err == nil {
		r.undo = earlier
	}
	if err == nil {
		leaving.Undo = undo
		r.leave(leaving)
	}
	return err
}

func (r *run) leftAt(index int) *attempt { return r.left[r.lesson.Steps[index].ID.Value] }

// replay goes to the first step's known start. The work in each step becomes what that step can undo.
func (r *run) replay() error {
	if err := r.visit(0); err != nil {
		return err
	}
	for id, a := range maps.Clone(r.left) {
		delete(r.left, id)
		if undo := a.asUndo(play.Replay); undo != nil {
			compacted := *undo
			compacted.compact()
			compacted.spare = a.spare
			r.left[id] = &compacted
		}
	}
	return r.replacing(play.Replay, func() error { return r.openForm(0, r.form) })
}

// leave keeps a step that the run has just moved away from.
func (r *run) leave(a *attempt) {
	r.left[a.ID] = a
	delete(r.left, r.step().ID.Value)
}

// goesOnAsNew reports whether Continue sets up the next step for this learner, and does not return to their work in it.
// A cluster that they carried there before is carried anew only if they have since done more to this one.
func (r *run) goesOnAsNew() bool {
	switch earlier := r.leftAt(r.index + 1); {
	case !r.progress.Done:
		return false
	case earlier == nil || earlier.ReplacedBy != "":
		return true
	default:
		return !earlier.Acted && earlier.Undo == nil && (!earlier.Carried || r.actedNow())
	}
}

// goOn takes the learner's own cluster into the next step, if they have finished this one and that one allows it.
func (r *run) goOn() error {
	index := r.index + 1
	if !r.goesOnAsNew() {
		return r.visit(index)
	}
	next := r.lesson.drawForm(index)
	start, err := next.start()
	if err != nil {
		return err
	}
	leaving, typed, own := r.capture(), r.step().Lab != nil, next.keepsCluster()
	leaving.Undo = r.undo
	if r.Close(); own {
		if _, err := r.lesson.setUpStep(r.cluster, start.made, next.Step); err != nil {
			slog.Debug("a set-up failed on a learner's cluster, so the step starts afresh", "error", err)
			own = false
		}
	}
	r.enter(index, next, start)
	if r.furnishStep(false); own {
		r.use(r.cluster)
		r.effort.carried = true
	} else {
		r.setKubeconfigAside()
		r.restart()
	}
	r.undo = r.leftAt(index).asUndo(play.Continue)
	// Cards and a prediction start from a new cluster, and a step with no terminal is not saved once it is finished.
	passedOn := own && next.Lab != nil && next.Predict == nil && next.Order == nil
	r.leaveFinished(leaving, typed && (!passedOn || leaving.Undo != nil))
	return nil
}

// maxSpareBytes is the largest finished step that is kept only to be looked at again.
const maxSpareBytes = 2 << 20

// leaveFinished keeps a step that the learner has finished and gone on from. Unless it holds work that is nowhere else,
// it stays in memory only, because a lesson would otherwise store the same cluster once for each step.
func (r *run) leaveFinished(a *attempt, holdsWork bool) {
	a.compact()
	a.spare = !holdsWork
	if r.leave(a); a.spare && a.size() > maxSpareBytes {
		delete(r.left, a.ID)
	}
}
