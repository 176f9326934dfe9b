package class

import (
	"errors"
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/notify"
)

// This file follows what members do during a class: their pages, positions, votes and exams.

// Membership returns what a learner may know of the class, or nil if they are not in it.
func (c *Class) Membership(learner string) *classroom.Membership {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.members[learner]
	if m == nil || m.Left || c.ended {
		return nil
	}
	return &classroom.Membership{
		Code:        c.state.Code,
		Name:        m.Name,
		Lessons:     c.state.Lessons,
		Pace:        c.state.Pace,
		Paused:      c.state.Paused,
		Note:        m.Note,
		Vote:        m.VoteIn(c.state.Pace),
		Watched:     m.viewers > 0,
		Attempt:     m.AttemptIn(c.state.Pace),
		SaveFailure: c.saveFailure,
	}
}

// Attend counts a learner as present, and notifies their page when their membership changes, until leave is called.
func (c *Class) Attend(learner string, page notify.Notifier) (leave func()) {
	add := func(m *member) {
		if m.pages == nil {
			m.pages = map[notify.Notifier]bool{}
		}
		m.pages[page] = true
	}
	return c.temporarily(learner, add, func(m *member) { delete(m.pages, page) })
}

// View tells a learner that the teacher sees their board, until stop is called.
func (c *Class) View(learner string) (stop func()) {
	return c.temporarily(learner, func(m *member) { m.viewers++ }, func(m *member) { m.viewers-- })
}

// temporarily makes a change to a member that is not saved, and returns a function that reverses the change.
func (c *Class) temporarily(learner string, change, reverse func(*member)) func() {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.members[learner]
	if m == nil {
		return func() {}
	}
	change(m)
	m.notify()
	c.notifyTeacher()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		reverse(m)
		m.notify()
		c.notifyTeacher()
	}
}

// SetPosition records where a learner is.
func (c *Class) SetPosition(learner string, position classroom.Position) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.members[learner]
	if m == nil || m.position == position {
		return
	}
	if m.position.Lesson != position.Lesson || m.position.Step != position.Step {
		m.arrived = time.Now()
		if m.position.Lesson != "" && m.Note != (classroom.Note{}) {
			m.Note = classroom.Note{} // The note was about the step that the learner has left.
			c.edited(learner, m)
		}
	}
	m.position = position
	c.notifyTeacher()
}

// SetNote shows a learner a note in place of their last one. An empty note shows nothing.
func (c *Class) SetNote(learner string, note classroom.Note) error {
	return c.whileOpen(func() error {
		return c.edit(learner, func(m *member) { m.Note = note })
	})
}

// Vote replaces a learner's vote in a round, if that round is still open.
func (c *Class) Vote(learner string, round int, option string, right bool) error {
	return c.whileOpen(func() error {
		pace := c.state.Pace
		if pace.Mode != classroom.Voting || pace.Round != round {
			return errors.New("The vote has closed.")
		}
		return c.edit(learner, func(m *member) {
			m.SetVote(round, option)
			m.SetAnswer(pace.Place(), right)
		})
	})
}

// RecordExam records that a learner has started an exam of the class, with their score if they have finished, and
// returns the class's exam. It records nothing and returns false if the learner's exam does not count: the teacher
// did not set it, or the learner already has a score from another attempt, or the attempt is another member's.
func (c *Class) RecordExam(learner string, taken *play.ExamState) (_ classroom.Exam, counts bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.members[learner]
	i := slices.IndexFunc(c.state.Exams, func(e classroom.Exam) bool { return e.Includes(taken) })
	if m == nil || i < 0 {
		return classroom.Exam{}, false
	}
	exam := c.state.Exams[i]
	attempt := m.Attempts[exam.Serial]
	known := attempt.Started.Equal(taken.Started)
	switch {
	case attempt.Score != nil:
		// A score from an older save does not say which attempt it came from.
		return exam, known || attempt.Started.IsZero() && taken.Seed == 0 && taken.Over()
	case known && !taken.Over():
		return exam, true
	case !known && c.hasAttempt(exam.Serial, taken.Started):
		return exam, false // The attempt came from another member, through a private link.
	}
	attempt.Started = taken.Started
	if taken.Over() {
		attempt.Score = new(taken.Score())
	}
	m.SetAttempt(exam.Serial, attempt)
	c.edited(learner, m)
	return exam, true
}

// hasAttempt is called with the lock held.
func (c *Class) hasAttempt(exam int, started time.Time) bool {
	for _, m := range c.members {
		if m.Attempts[exam].Started.Equal(started) {
			return true
		}
	}
	return false
}
