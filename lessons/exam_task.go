package lessons

import (
	"slices"
	"time"

	"oplab/internal/lesson/play"
)

// task is one of a sitting's. It implements [play.Workspace] once it has been opened.
type task struct {
	// run is nil until the task is first opened.
	*run
	sitting *sitting
	index   int
	form    *form
	// shown is the task as the learner sees it.
	shown *play.Step
	spent time.Duration
}

func (t *task) Name() string { return t.shown.ID.Value }

func (t *task) Step() *play.Step {
	if t.sitting.over() {
		return t.sitting.lastPage()
	}
	return t.shown
}

// keepingAnswers carries out an action that replaces the task's cluster. The answers are still on the page, so they still count.
func (t *task) keepingAnswers(replace func() error) error {
	before := slices.Clone(t.progress.Goals)
	err := replace()
	for i, goal := range t.step().Goals {
		if goal.Asks() {
			t.progress.Goals[i] = before[i]
		}
	}
	return err
}

func (s *sitting) Workspace() play.Workspace {
	if s.over() {
		return nil
	}
	return s.tasks[s.at]
}

// opened returns the runs of the tasks that the learner has looked at. Their clusters all go on, whichever is on show.
func (s *sitting) opened() (runs []*run) {
	for _, t := range s.tasks {
		if t.run != nil {
			runs = append(runs, t.run)
		}
	}
	return runs
}

// soonest returns how long it is until any task has something to do.
func (s *sitting) soonest() (wait time.Duration, busy bool) {
	for _, r := range s.opened() {
		if its, due := r.Next(); due && (!busy || its < wait) {
			wait, busy = its, true
		}
	}
	return wait, busy
}

func (s *sitting) Next() (time.Duration, bool) {
	if s.over() {
		return 0, false
	}
	wait, busy := s.soonest()
	if left := time.Until(s.state.Deadline()); s.state.Limit > 0 && (!busy || left < wait) {
		return left, true
	}
	return wait, busy
}

// Tick lets the same time pass in every task.
func (s *sitting) Tick() bool {
	wait, busy := s.soonest()
	if s.over() || !busy {
		return false
	}
	for _, r := range s.opened() {
		if its, due := r.Next(); due && its <= max(wait, 0) {
			r.Tick()
		} else if wait > 0 {
			r.Idle(wait)
		}
	}
	return false
}

func (s *sitting) Idle(d time.Duration) {
	for _, r := range s.opened() {
		r.Idle(d)
	}
}

func (s *sitting) Size() (size play.Size) {
	for i, t := range s.tasks {
		if t.run == nil {
			continue
		}
		its := t.Size()
		if size.Kept += its.Kept; i == s.at {
			size.Present = its.Present
		} else {
			size.Kept += its.Present
		}
	}
	return size
}

func (s *sitting) Restart() error {
	if s.over() {
		return nil
	}
	t := s.tasks[s.at]
	return t.keepingAnswers(t.Restart)
}

func (s *sitting) Close() {
	for _, r := range s.opened() {
		r.Close()
	}
}
