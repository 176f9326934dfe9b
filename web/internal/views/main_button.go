package views

import (
	"slices"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
)

// mainButton is the large button below a step. The page has no such button if the label is empty.
type mainButton struct {
	label, icon string
	// do and item make up the [play.Intent] that a click sends.
	do, item string
	// highlighted is true if the learner should press the button next.
	highlighted bool
	disabled    bool
}

// mainButtonOf returns the step's own button, unless a class or a widget keeps the learner on the step.
func mainButtonOf(p Page) mainButton {
	button := stepButtonOf(p)
	switch {
	case p.isVoting() && p.Choice == "":
		return mainButton{label: "Pick one to vote", disabled: true}
	case p.isVoting():
		return mainButton{label: "Your vote is in", icon: "check", disabled: true}
	case button.do != play.Continue || p.canContinue():
		return button
	case p.Done && p.Membership != nil:
		return mainButton{label: "Wait for the class", icon: "check", disabled: true}
	case p.Done && p.Step.HasTask():
		return mainButton{label: "Done", icon: "check", disabled: true}
	}
	return mainButton{}
}

// stepButtonOf returns the button that the state of the step calls for. The first case that applies wins.
func stepButtonOf(p Page) mainButton {
	step := p.Step
	switch {
	case p.Leaving:
		return mainButton{label: "Preparing…", disabled: true}
	case p.Timeline.InPast() && !p.Done:
		return mainButton{label: "Back to now", icon: "play", do: play.Rewind}
	case p.Controls.Paused && (p.Controls.Awaited || p.Busy && !p.Done):
		return mainButton{label: "Paused. Play on", icon: "play", do: controls.Resume, highlighted: true}
	case p.Done:
		return mainButton{label: "Continue", icon: "right", do: play.Continue, highlighted: true}
	case step.Order != nil && p.Busy:
		return mainButton{label: "Stop and rewind", icon: "stop", do: play.StopOrder}
	case p.Busy:
		return mainButton{label: "Running…", disabled: true}
	case step.Order != nil && len(p.Results) > 0:
		return mainButton{label: "Run again", icon: "rewind", do: play.RunOrder, highlighted: true}
	case step.Order != nil:
		return mainButton{label: "Run", icon: "play", do: play.RunOrder, highlighted: true}
	case step.Predict != nil && p.Prediction == nil:
		return mainButton{label: "Find out", icon: "play", do: play.Commit, highlighted: p.Choice != ""}
	}

	roundsAreOver := step.Control == nil || p.Round == len(step.Control.Rounds)
	if next := nextRequiredButton(step.Buttons, p.Results); next != nil && roundsAreOver {
		return mainButton{label: next.Label, do: play.Press, item: next.ID.Value, highlighted: true}
	}
	isOn := func(s play.Switch) bool { return p.On[s.ID.Value] }
	off := slices.DeleteFunc(slices.Clone(step.Switches), isOn)
	if len(off) == 1 && step.Predict != nil {
		return mainButton{label: "Switch it on", do: play.Flip, item: off[0].ID.Value, highlighted: true}
	}
	if p.Finished[step.ID.Value] {
		return mainButton{label: "Continue", icon: "right", do: play.Continue}
	}
	return mainButton{label: "Skip", icon: "skip", do: play.Continue}
}

// nextRequiredButton returns the first required button that has not run, or has failed when it should not have.
// It returns nil if there is no such button.
func nextRequiredButton(buttons []play.Button, results map[string]*play.Result) *play.Button {
	for i, button := range buttons {
		if button.Optional {
			continue
		}
		result := results[button.ID.Value]
		if result == nil || result.Outcome == play.Failed && !button.Fails {
			return &buttons[i]
		}
	}
	return nil
}

// offersHelp reports whether a Hint or Solution button belongs beside the main button. A step needs neither if it
// has nothing to do, or only buttons to press.
func offersHelp(p Page) bool {
	if p.isVoting() {
		return false
	}
	activity := p.activity()
	return activity != "plain" && activity != "lab" || len(p.Goals) > 0 || len(p.Step.Hints) > 0
}
