package activity

import (
	"slices"

	"oplab/internal/lesson/play"
)

// buttons each run a shell line.
type buttons struct {
	none
	Env
	main Activity
}

// Press returns the task that runs a button's line.
func Press(progress *play.Progress, button play.Button) Task {
	id := button.ID.Value
	return Task{Line: Line{
		ID:                 id,
		Title:              button.Label,
		Script:             button.Run.Value,
		ResumesControllers: button.Resumes,
		OnStart:            func(result *play.Result) { progress.Results[id] = result },
	}}
}

func (b *buttons) Handle(intent play.Intent) (Effect, error) {
	i := slices.IndexFunc(b.Step.Buttons, func(button play.Button) bool { return button.ID.Value == intent.Item })
	if i < 0 {
		return Effect{}, NotFound("button", intent.Item)
	}
	if err := checkMayRun(b.Progress, b.main); err != nil {
		return Effect{}, err
	}
	return Effect{Tasks: []Task{Press(b.Progress, b.Step.Buttons[i])}}, nil
}

func (b *buttons) Solve() (tasks []Task) {
	for _, button := range b.Step.Buttons {
		if button.Optional {
			continue
		}
		if len(tasks) > 0 {
			tasks = append(tasks, Pause())
		}
		tasks = append(tasks, Press(b.Progress, button))
	}
	return tasks
}

// Status requires the buttons to be pressed only if the step has no goals and no cards.
// A learner may meet a goal in any way, with or without the buttons.
func (b *buttons) Status() Status {
	if len(b.Step.Goals) > 0 || b.Step.Sort != nil || b.Step.Order != nil {
		return Status{Complete: true}
	}
	remains := func(button play.Button) bool {
		return !button.Optional && !b.Progress.Results[button.ID.Value].Ended()
	}
	return Status{Complete: !slices.ContainsFunc(b.Step.Buttons, remains)}
}

// switches each run one line to turn something on, and another line to turn it off.
// Whether a switch is on is read from the cluster, together with the step's goals.
type switches struct {
	none
	Env
	main Activity
}

func (s *switches) Handle(intent play.Intent) (Effect, error) {
	id := intent.Item
	i := slices.IndexFunc(s.Step.Switches, func(spec play.Switch) bool { return spec.ID.Value == id })
	if i < 0 {
		return Effect{}, NotFound("switch", id)
	}
	if err := checkMayRun(s.Progress, s.main); err != nil {
		return Effect{}, err
	}
	spec := s.Step.Switches[i]
	line := Line{ID: id, Title: spec.Label, Script: spec.TurnOn.Value, OnStart: showAsLastRun(s.Progress, id)}
	if s.Progress.On[id] {
		line.Script = spec.TurnOff.Value
	}
	return Effect{Tasks: []Task{{Line: line}}}, nil
}

// checkMayRun returns an error for the learner if a button or a switch may not run now.
func checkMayRun(progress *play.Progress, main Activity) error {
	switch {
	case progress.Busy:
		return errBusy
	case main.Status().Locked:
		return ErrLocked
	}
	return nil
}
