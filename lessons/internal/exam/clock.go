package exam

import "time"

// over reports whether the exam has ended. If the deadline has passed, however long ago, it marks the exam first.
func (e *Exam) over() bool {
	if !e.state.Over() && e.state.Limit > 0 && !time.Now().Before(e.state.Deadline()) {
		e.mark(e.state.Deadline())
	}
	return e.state.Over()
}

// mark ends the exam at a time, and fills in the report.
func (e *Exam) mark(end time.Time) {
	e.addTimeSpent(end)
	e.state.Ended = end
	for _, t := range e.tasks {
		e.state.Results = append(e.state.Results, t.mark())
	}
}

// addTimeSpent adds the time up to now to the task on the screen.
func (e *Exam) addTimeSpent(now time.Time) {
	if !e.since.IsZero() {
		e.tasks[e.current].spent += now.Sub(e.since)
		e.since = now
	}
}

// soonest returns how long it is until any task has something to do.
func (e *Exam) soonest() (soonest time.Duration, busy bool) {
	for _, t := range e.openedTasks() {
		if wait, due := t.run.Next(); due && (!busy || wait < soonest) {
			soonest, busy = wait, true
		}
	}
	return soonest, busy
}

// Next implements [play.Run]. The deadline counts as something to do, so that an open page shows the report in time.
func (e *Exam) Next() (time.Duration, bool) {
	if e.over() {
		return 0, false
	}
	wait, busy := e.soonest()
	if left := time.Until(e.state.Deadline()); e.state.Limit > 0 && (!busy || left < wait) {
		return left, true
	}
	return wait, busy
}

// Tick implements [play.Run]. It lets the same amount of time pass in every task.
func (e *Exam) Tick() bool {
	soonest, busy := e.soonest()
	if e.over() || !busy {
		return false
	}
	for _, t := range e.openedTasks() {
		if wait, due := t.run.Next(); due && wait <= max(soonest, 0) {
			t.run.Tick()
		} else if soonest > 0 {
			t.run.Idle(soonest)
		}
	}
	return false
}

// Idle implements [play.Run].
func (e *Exam) Idle(d time.Duration) {
	for _, t := range e.openedTasks() {
		t.run.Idle(d)
	}
}
