package class

import (
	"slices"
	"time"

	"oplab/internal/lesson/play"
)

// MaxExams is how many exams one class may have.
const MaxExams = 100

// Exam is one that a teacher has set. It is saved as JSON, so its keys must stay.
type Exam struct {
	// Serial identifies the exam. It is that of the pace which set it.
	Serial int `json:"serial"`
	// Seed draws the tasks. Learners never see it, so they cannot start a sitting of their own that has it.
	Seed uint64 `json:"seed,omitempty,string"`
	// Since is zero if nothing but the scores is known of the exam. Ended is zero while the exam is set.
	Since time.Time `json:"since,omitzero"`
	Ended time.Time `json:"ended,omitzero"`
}

// includes reports whether a sitting was started for this exam. A sitting from an older save has no seed.
func (e Exam) includes(sitting *play.ExamState) bool {
	if e.Since.IsZero() || sitting.Started.Before(e.Since) {
		return false
	}
	if !e.Ended.IsZero() && sitting.Started.After(e.Ended) {
		return false
	}
	return sitting.Seed == e.Seed || sitting.Seed == 0
}

// Attempt is a member's part in one exam. It is saved as JSON, so its keys must stay.
type Attempt struct {
	// Started identifies the sitting.
	Started time.Time `json:"started,omitzero"`
	// Score is nil until the sitting has been marked. It never changes after that.
	Score *int `json:"score,omitempty"`
}

// Working reports whether the learner has started, has not handed in, and still has time.
func (a Attempt) Working() bool { return a.Score == nil && time.Since(a.Started) < play.ExamTime }

// Unmarked reports whether the member has started an exam and has no score for it.
func (r Record) Unmarked(exam int) bool {
	attempt, started := r.Attempts[exam]
	return started && attempt.Score == nil
}

func (s *State) openExam() {
	if pace := s.Pace; pace.Mode == Examining {
		s.Exams = append(slices.Clip(s.Exams), Exam{Serial: pace.Serial, Seed: pace.Seed, Since: pace.Since})
	}
}

func (s *State) endExam(now time.Time) {
	if s.Pace.Mode == Examining {
		s.Exams = slices.Clone(s.Exams)
		s.Exams[len(s.Exams)-1].Ended = now
	}
}

// RecordSitting notes that a learner has started an exam of the class, and notes their score if the sitting is over.
// It returns that exam. It returns false, and notes nothing, if the sitting does not count: the teacher did not
// set it, or the learner has a score from another sitting, or the sitting is another member's.
func (c *Class) RecordSitting(learner string, sitting *play.ExamState) (_ Exam, counts bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.members[learner]
	i := slices.IndexFunc(c.state.Exams, func(e Exam) bool { return e.includes(sitting) })
	if m == nil || i < 0 {
		return Exam{}, false
	}
	exam := c.state.Exams[i]
	attempt := m.Attempts[exam.Serial]
	known := attempt.Started.Equal(sitting.Started)
	switch {
	case attempt.Score != nil:
		// A score from an older save does not say which sitting it came from.
		return exam, known || attempt.Started.IsZero() && sitting.Seed == 0 && sitting.Over()
	case known && !sitting.Over():
		return exam, true
	case !known && c.hasAttempt(exam.Serial, sitting.Started):
		return exam, false // It came with a private link.
	}
	attempt.Started = sitting.Started
	if sitting.Over() {
		attempt.Score = new(sitting.Score())
	}
	m.Attempts = with(m.Attempts, exam.Serial, attempt)
	c.edited(learner, m)
	return exam, true
}

// hasAttempt is called with the lock.
func (c *Class) hasAttempt(exam int, started time.Time) bool {
	for _, m := range c.members {
		if m.Attempts[exam].Started.Equal(started) {
			return true
		}
	}
	return false
}

// Started returns those who have started the exam that is set now.
func (r Room) Started() []Person { return r.Where(func(p Person) bool { return p.Attempt != nil }) }

// Working returns those who are still working on the exam that is set now, with or without a page open.
func (r Room) Working() []Person {
	return r.Where(func(p Person) bool { return p.Attempt != nil && p.Attempt.Working() })
}

// attempt returns nil unless an exam is set, and the member has started it.
func (m *member) attempt(pace Pace) *Attempt {
	if attempt, started := m.Attempts[pace.Serial]; started {
		return &attempt
	}
	return nil
}
