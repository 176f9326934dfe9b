package activity

import (
	"oplab/internal/lesson/play"
	"oplab/lessons/internal/load"
)

// Set is all the activities of one step. It is itself an [Activity].
type Set struct {
	env      Env
	main     Activity
	buttons  Activity
	switches Activity
}

// NewSet returns the activities of env.Step, and gives env.Progress their initial state.
func NewSet(env Env) *Set {
	var main Activity = none{}
	switch step := env.Step; {
	case step.Sort != nil:
		main = &sort{Env: env}
	case step.Order != nil:
		main = newOrder(env, step.Order.Start)
	case step.Predict != nil:
		main = &prediction{Env: env}
	case step.Control != nil:
		main = &control{Env: env}
	case step.Lab != nil:
		main = &lab{Env: env}
	}
	return &Set{
		env:      env,
		main:     main,
		buttons:  &buttons{Env: env, main: main},
		switches: &switches{Env: env, main: main},
	}
}

// Start implements [Activity].
func (s *Set) Start() []Task { return s.main.Start() }

// Handle sends an intent to the activity that it is meant for.
func (s *Set) Handle(intent play.Intent) (Effect, error) {
	switch intent.Do {
	case play.Press:
		return s.buttons.Handle(intent)
	case play.Flip:
		return s.switches.Handle(intent)
	}
	return s.main.Handle(intent)
}

// Solve solves the main activity. The buttons are separate, because a step's own solution takes their place.
func (s *Set) Solve() []Task { return s.main.Solve() }

// SolveButtons returns the tasks that press each button that is not optional.
func (s *Set) SolveButtons() []Task { return s.buttons.Solve() }

// Restore implements [Activity].
func (s *Set) Restore(saved *play.Progress) {
	for _, id := range ResultIDs(s.env.Step) {
		result := saved.Results[id]
		if result == nil {
			continue
		}
		s.env.Progress.Results[id] = result
		if id == saved.LastRun {
			s.env.Progress.LastRun = id
		}
	}
	s.main.Restore(saved)
}

// Status is the main activity's status, except that it is complete only if the buttons are too.
func (s *Set) Status() Status {
	status := s.main.Status()
	status.Complete = status.Complete && s.buttons.Status().Complete
	return status
}

// ResultIDs returns every key that [play.Progress.Results] can have in a step.
func ResultIDs(step *play.Step) (ids []string) {
	for _, button := range step.Buttons {
		ids = append(ids, button.ID.Value)
	}
	for _, s := range step.Switches {
		ids = append(ids, s.ID.Value)
	}
	if step.Order != nil {
		ids = append(ids, load.Values(step.Order.Start)...)
	}
	if step.Control != nil {
		for _, move := range step.Control.Moves {
			ids = append(ids, move.ID.Value)
		}
	}
	return ids
}
