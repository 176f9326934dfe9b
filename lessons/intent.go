package lessons

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

var (
	errMovedOn = errors.New("That was for another step. The page has caught up, so try again.")
	errBusy    = errors.New("Something is still running. Wait for it, or reset the step.")
	errPredict = errors.New("Make your prediction first.")
	errOurs    = errors.New("The lab could not prepare that step. The fault is ours, and it is in the server's log.")
)

// changesCluster lists the intents that need the present.
var changesCluster = []string{play.Press, play.Flip, play.Act, play.DeletePod, play.Drain, play.Uncordon, play.ToggleFault, play.StepController}

// notOwnWork lists the intents that add nothing of the learner's own to the attempt that they lead to.
var notOwnWork = []string{play.Reset, play.Redraw, play.Replay, play.Undo, play.Forget, play.Solve, play.Hint}

func (r *run) Do(intent play.Intent) error {
	if intent.Do != play.Open && intent.Do != play.Replay && intent.Step != r.step().ID.Value {
		return errMovedOn
	}
	if r.history.past != nil && slices.Contains(changesCluster, intent.Do) {
		return errInPast
	}
	if err := r.dispatch(intent); err != nil {
		return err
	}
	if !intent.OnlyLooks() && !slices.Contains(notOwnWork, intent.Do) {
		r.noteAction()
	}
	r.carryOn()
	r.judge()
	return nil
}

func (r *run) dispatch(intent play.Intent) error {
	switch intent.Do {
	case play.Open:
		index := r.lesson.StepIndex(intent.Item)
		if index < 0 {
			return noSuch("step", intent.Item)
		}
		return ours(r.visit(index))
	case play.Continue:
		if r.index == len(r.lesson.Steps)-1 {
			return errors.New("This is the last step.")
		}
		return ours(r.goOn())
	case play.Reset:
		r.say("The step is back at its start.")
		return ours(r.reset())
	case play.Replay:
		return ours(r.replay())
	case play.Forget:
		r.undo = nil
		r.say("Your earlier work in this step is deleted.")
		return nil
	case play.Undo:
		return r.takeBack()
	case play.Redraw:
		forms := r.lesson.forms[r.index]
		r.say("The step has started again, with another case.")
		next := forms[(slices.Index(forms, r.form)+1)%len(forms)]
		return ours(r.replacing(play.Redraw, func() error { return r.openForm(r.index, next) }))
	case play.Hint:
		return r.hint()
	case play.Solve:
		return r.showSolution()
	case play.Press:
		return r.press(intent.Item)
	case play.Flip:
		return r.flip(intent.Item)
	case play.Reply:
		return r.reply(intent.Item, intent.To)
	case play.Act:
		return r.act(intent.Item)
	case play.LeaveOut:
		return r.leaveOut(intent.Item)
	case play.Place:
		return r.place(intent.Item, intent.To)
	case play.Move:
		return r.move(intent.Item, intent.To)
	case play.RunOrder, play.StopOrder:
		return r.rewindOrder(intent.Do == play.RunOrder)
	case play.Choose:
		return r.choose(intent.Item)
	case play.Commit:
		return r.commit()
	case play.DeletePod:
		return r.deletePod(intent.Item)
	case play.Drain, play.Uncordon:
		return r.setNode(intent.Item, intent.Do == play.Drain)
	case play.Rewind:
		return r.rewind(intent.Item)
	case play.Branch:
		return r.branch()
	case play.Inspect:
		return r.inspect(intent.Item, intent.To)
	case play.ToggleFault:
		return r.flipMishap(intent.Item, observe.Fault(intent.To))
	case play.StepController:
		return r.turn(intent.Item)
	case play.Look:
		r.progress.Lane = intent.Item
		return nil
	}
	return noSuch("action", intent.Do)
}

func noSuch(what, name string) error {
	return fmt.Errorf("There is no %s called %.60q here.", what, name)
}

// ours logs a failure of the lesson itself, and tells the learner that it is not theirs. A lack of room is passed on as it is.
func ours(err error) error {
	if err == nil || errors.As(err, new(noRoom)) {
		return err
	}
	slog.Error("a step could not be prepared", "error", err)
	return errOurs
}

func (r *run) hint() error {
	hints := r.step().Hints
	if r.progress.Hints == len(hints) {
		return errors.New("There are no more hints.")
	}
	r.say("Hint: " + hints[r.progress.Hints].Plain)
	r.progress.Hints++
	return nil
}

// carryOn starts the next thing in the plan, for as long as each ends at once.
func (r *run) carryOn() {
	running := func() bool { return slices.ContainsFunc(r.commands, func(c *command) bool { return c.ofStep }) }
	wasBusy, planned := r.progress.Busy, len(r.plan) > 0 && !running()
	for len(r.plan) > 0 && !running() {
		next := r.plan[0]
		r.plan = r.plan[1:]
		next()
	}
	if r.progress.Busy = running(); planned || wasBusy != r.progress.Busy {
		r.judge()
	}
}
