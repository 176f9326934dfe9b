package classroom

import (
	"slices"
	"time"

	"oplab/internal/lesson/play"
)

// MaxExams is how many exams one class may have.
const MaxExams = 100

// Exam is an exam that a teacher has set.
type Exam struct {
	// Serial identifies the exam. It is the serial of the pace that set it.
	Serial int `json:"serial"`
	// Seed chooses the tasks. Learners never see it, so they cannot start an exam of their own with the same seed.
	Seed uint64 `json:"seed,omitempty,string"`
	// Since is zero if nothing but the scores is known of the exam. Ended is zero while the exam is set.
	Since time.Time `json:"since,omitzero"`
	Ended time.Time `json:"ended,omitzero"`
}

// Includes reports whether a learner's exam was started for this one. An exam that was saved in format 1 has no seed.
func (e Exam) Includes(taken *play.ExamState) bool {
	if e.Since.IsZero() || taken.Started.Before(e.Since) {
		return false
	}
	if !e.Ended.IsZero() && taken.Started.After(e.Ended) {
		return false
	}
	return taken.Seed == e.Seed || taken.Seed == 0
}

// Attempt is a member's part in one exam.
type Attempt struct {
	// Started tells the attempt from any other exam that the learner has taken.
	Started time.Time `json:"started,omitzero"`
	// Score is nil until the attempt has been marked. It never changes after that.
	Score *int `json:"score,omitempty"`
}

// Working reports whether the learner has started, has not handed in, and still has time.
func (a Attempt) Working() bool { return a.Score == nil && time.Since(a.Started) < play.ExamTime }

// ListExam adds the exam that the pace sets, if any, to the class's exams.
func (s *State) ListExam() {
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
