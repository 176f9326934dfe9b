package views

import (
	"slices"

	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
	"oplab/web/internal/live"
)

// move is the page's main button. With no label, there is none.
type move struct {
	label, icon, do, item string
	// lit marks it as the learner's next move.
	lit, disabled bool
}

// nextMove is the step's own, unless a class or a widget does not go on from here.
func (p Page) nextMove() move {
	own := p.ownMove()
	switch {
	case p.isVoting() && p.Choice == "":
		return move{label: "Pick one to vote", disabled: true}
	case p.isVoting():
		return move{label: "Your vote is in", icon: "check", disabled: true}
	case own.do != play.Continue || p.goesOn():
		return own
	case p.Done && p.Seat != nil:
		return move{label: "Wait for the class", icon: "check", disabled: true}
	case p.Done && p.Step.HasTask():
		return move{label: "Done", icon: "check", disabled: true}
	}
	return move{}
}

// goesOn reports whether the learner may leave for the next step, or for the lesson's ending.
func (p Page) goesOn() bool {
	if p.Widget != nil {
		return !p.Widget.OneStep && !p.isLast()
	}
	return p.Seat == nil || !p.Seat.Pace.Held()
}

func (p Page) isVoting() bool { return p.Seat != nil && p.Seat.Pace.Mode == class.Voting }

func (p Page) ownMove() move {
	step := p.Step
	switch {
	case p.Leaving:
		return move{label: "Preparing…", disabled: true}
	case p.Timeline.InPast() && !p.Done:
		return move{label: "Back to now", icon: "play", do: play.Rewind}
	case p.Clock.Paused && (p.Clock.Awaited || p.Busy && !p.Done):
		return move{label: "Paused. Play on", icon: "play", do: live.Resume, lit: true}
	case p.Done:
		return move{label: "Continue", icon: "right", do: play.Continue, lit: true}
	case step.Order != nil && p.Busy:
		return move{label: "Stop and rewind", icon: "stop", do: play.StopOrder}
	case p.Busy:
		return move{label: "Running…", disabled: true}
	case step.Order != nil && len(p.Results) > 0:
		return move{label: "Run again", icon: "rewind", do: play.RunOrder, lit: true}
	case step.Order != nil:
		return move{label: "Run", icon: "play", do: play.RunOrder, lit: true}
	case step.Predict != nil && p.Prediction == nil:
		return move{label: "Find out", icon: "play", do: play.Commit, lit: p.Choice != ""}
	}
	next := slices.IndexFunc(step.Buttons, func(b play.Button) bool {
		result := p.Results[b.ID.Value]
		return !b.Optional && (result == nil || result.Outcome == play.Failed && !b.Fails)
	})
	if next >= 0 && (step.Control == nil || p.Round == len(step.Control.Rounds)) {
		return move{label: step.Buttons[next].Label, do: play.Press, item: step.Buttons[next].ID.Value, lit: true}
	}
	if off := slices.DeleteFunc(slices.Clone(step.Switches), func(s play.Switch) bool { return p.On[s.ID.Value] }); len(off) == 1 && step.Predict != nil {
		return move{label: "Switch it on", do: play.Flip, item: off[0].ID.Value, lit: true}
	}
	if p.Finished[step.ID.Value] {
		return move{label: "Continue", icon: "right", do: play.Continue}
	}
	return move{label: "Skip", icon: "skip", do: play.Continue}
}

// canBeStuck is false of a step that is only buttons to press, or nothing at all.
func (p Page) canBeStuck() bool {
	return !p.isVoting() && (p.activity() != "plain" && p.activity() != "lab" || len(p.Goals)+len(p.Step.Hints) > 0)
}
