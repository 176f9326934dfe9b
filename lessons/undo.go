package lessons

import (
	"errors"
	"slices"

	"oplab/internal/lesson/play"
)

// A step keeps up to maxUndos earlier attempts. All but the latest must fit in maxUndoBytes, because every save writes them all.
const maxUndos, maxUndoBytes = 4, 16 << 20

// chain returns an attempt and those that it leads to, each as a copy with no link. It is empty for nil.
func (a *attempt) chain() (all []*attempt) {
	for ; a != nil; a = a.Undo {
		unlinked := *a
		unlinked.Undo = nil
		all = append(all, &unlinked)
	}
	return all
}

// link joins attempts that nothing else holds yet, and returns the first, or nil.
func link(attempts []*attempt) (first *attempt) {
	for _, a := range slices.Backward(attempts) {
		a.Undo, first = first, a
	}
	return first
}

// fitting returns as many of the earlier attempts as may stay behind a new one, the latest first.
func fitting(earlier *attempt) []*attempt {
	all := earlier.chain()
	kept, _ := firstToGo(earlier)
	return all[:kept]
}

// firstToGo returns how many attempts may stay behind a new one, and the first attempt that may not.
func firstToGo(earlier *attempt) (kept int, first *attempt) {
	total := earlier.size()
	for first = earlier; first != nil; first = first.Undo {
		if kept == maxUndos-1 || total-first.Undo.size() > maxUndoBytes {
			break
		}
		kept++
	}
	return kept, first
}

func (r *run) undoState() play.UndoState {
	if r.undo == nil {
		return play.UndoState{}
	}
	// A learner who has finished a case and asked for another is done with it, and may go through many.
	_, lost := firstToGo(r.undo)
	for lost != nil && lost.Done && lost.ReplacedBy == play.Redraw {
		lost = lost.Undo
	}
	return play.UndoState{Action: r.undo.ReplacedBy, Full: lost != nil && r.worthUndoing()}
}

// replacing carries out an action that discards the present attempt, and lets the learner undo that.
// With no work to lose it keeps nothing, so a second Reset costs nothing.
func (r *run) replacing(action string, replace func() error) error {
	if !r.worthUndoing() {
		return replace()
	}
	return r.undoably(action, r.capture(), replace)
}

func (r *run) undoably(action string, was *attempt, replace func() error) error {
	err := replace()
	if err == nil {
		was.ReplacedBy, was.Undo = action, link(fitting(r.undo))
		r.undo = was
	}
	return err
}

// reset returns to the step's known start. The time bar keeps what came before, and gets a stop for the reset.
func (r *run) reset() error {
	var before history
	if r.hasWork() || r.undo != nil {
		r.remember()
		before = r.history.endedAt(&resetPoint{r.saveProgress(), r.began, r.loaded})
	}
	err := r.replacing(play.Reset, func() error { return r.openForm(r.index, r.form) })
	if err == nil {
		r.history.follow(before, "Reset")
	}
	return err
}

var errUndoTooLarge = errors.New("Your present work is too large to keep beside your earlier work. " +
	"Delete some objects or files, and try again.")

// canTakeTurns reports whether a step may hold all of some attempts. The limit does not count the present attempt
// or the latest one. Undo gives each attempt those places in turn, so the two largest are not counted here.
func canTakeTurns(attempts []*attempt) bool {
	var sizes []int
	for _, a := range attempts {
		sizes = append(sizes, a.size())
	}
	slices.Sort(sizes)
	total := 0
	for _, size := range sizes[:max(0, len(sizes)-2)] {
		total += size
	}
	return total <= maxUndoBytes
}

// takeBack brings back the attempt that was last replaced. Any work done since goes behind the others,
// so nothing is lost, and doing it again and again visits them all.
func (r *run) takeBack() error {
	back := r.undo
	if back == nil {
		return errors.New("There is nothing to undo.")
	}
	others := back.Undo.chain()
	if r.worthUndoing() || r.wouldOverwriteEdits(back.Files) {
		present := r.capture()
		present.ReplacedBy = play.Undo
		others = append(others, present)
		if r.actedNow() && !canTakeTurns(append(back.chain(), present)) {
			return errUndoTooLarge
		}
	}
	if err := r.returnTo(back, "The cluster is as it was before."); err != nil {
		return ours(err)
	}
	r.undo = link(others)
	r.say("Your earlier work is back.")
	return nil
}

// asUndo returns what a step that was left can undo once an action has started it again. That may be nil, and so may a.
func (a *attempt) asUndo(action string) *attempt {
	switch {
	case a == nil || a.ReplacedBy != "":
		return a
	case a.Undo != nil && (a.Solved || !a.Acted):
		return a.Undo
	case !a.Acted && !a.Carried:
		return nil
	}
	replaced := *a
	replaced.ReplacedBy, replaced.Undo = action, link(fitting(a.Undo))
	return &replaced
}
