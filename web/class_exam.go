package web

import (
	"errors"
	"log/slog"
	"net/http"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

// A learner has one saved sitting, and a new one replaces it. So a class takes its score from a sitting before
// anything can replace that: before the learner starts another exam, leaves the class, or takes a private link.

// setExam fits a learner's sitting to the class, and returns a page to go to instead, or "".
// While the teacher has set the exam, no other sitting counts. At other times, only a report can be seen.
func (c *classroom) setExam(at *seat) string {
	var exam class.Exam
	var counts bool
	if at.state != nil {
		exam, counts = c.class.RecordSitting(c.learner, at.state)
	}
	if counts && !exam.Ended.IsZero() && at.running() {
		if err := handIn(c.class, c.learner, at.session); err != nil {
			return views.ClassURL // The session has just closed. The next request opens it again.
		}
		*at = seatIn(at.session)
	}

	place := c.seat()
	if place == nil {
		return ""
	}
	at.set = &place.Pace
	switch {
	case place.Pace.Mode != class.Examining:
		if at.state == nil || at.running() {
			return views.PaceURL(place.Pace)
		}
	case counts && exam.Serial == place.Pace.Serial:
	case place.Attempt != nil && place.Attempt.Score != nil:
		return views.ClassURL // They have had their one try, and that page gives the score.
	default:
		at.state = nil
	}
	return ""
}

// handIn marks a sitting as it stands, and gives the class the score.
func handIn(c *class.Class, learner string, session *live.Session) error {
	err := session.Do(play.Intent{Do: play.HandIn})
	if at := seatIn(session); !at.running() {
		c.RecordSitting(learner, at.state)
		return nil // If Do failed, the time had just run out.
	}
	return err
}

// collectExam brings a class up to date with a learner's sitting, even while the lab is full.
// It hands in a sitting whose exam has ended. With now, it also hands in one whose exam is still set.
func (s *Server) collectExam(v *visit, c *class.Class, learner string, now bool) error {
	if v.course.Exam == nil {
		return nil
	}
	if err := v.bring(learner); err != nil {
		return err
	}
	err := s.learners.Borrow(learner, v.course.Exam.Lesson, func(session *live.Session) error {
		at := seatIn(session)
		exam, counts := c.RecordSitting(learner, at.state)
		if counts && at.running() && (now || !exam.Ended.IsZero()) {
			return handIn(c, learner, session)
		}
		return nil
	})
	if errors.Is(err, live.ErrNotBegun) {
		return nil
	}
	return err
}

// collectExams calls collectExam for some members. A failure with one of them does not stop the rest.
func (s *Server) collectExams(v *visit, c *class.Class, people []class.Person) {
	for _, p := range people {
		if err := s.collectExam(v, c, p.Learner, false); err != nil {
			slog.Error("a learner's exam could not be marked", "class", c.ID, "member", p.ID, "error", err)
		}
	}
}

// awaited returns the members from whom a score may still come.
func awaited(room class.Room) []class.Person {
	return room.Where(func(p class.Person) bool { return awaits(room.State, p) })
}

func awaits(state class.State, p class.Person) bool {
	if p.Left {
		return false
	}
	if state.Pace.Mode == class.Examining && p.Attempt == nil {
		return true // They may have started a moment ago.
	}
	return slices.ContainsFunc(state.Exams, func(exam class.Exam) bool { return p.Unmarked(exam.Serial) })
}

// collectOwnExam calls collectExam for one member, if a score may still come from them.
func (s *Server) collectOwnExam(v *visit, c *class.Class, learner string, now bool) error {
	if !slices.ContainsFunc(awaited(c.Room()), func(p class.Person) bool { return p.Learner == learner }) {
		return nil
	}
	return s.collectExam(v, c, learner, now)
}

// stillWorking is collectOwnExam for a learner who may go on with their exam. It reports whether they are in one.
func (s *Server) stillWorking(v *visit, c *class.Class, learner string) (bool, error) {
	if err := s.collectOwnExam(v, c, learner, false); err != nil {
		return false, err
	}
	place := c.Seat(learner)
	return place != nil && place.Attempt != nil && place.Attempt.Working(), nil
}

var errMergeInExam = refusal{http.StatusConflict, "A class's exam is in progress, and this link would replace it or end it. " +
	"Nothing has changed. Hand in the exam, and then open the link again."}

// checkExamsBeforeMerge must pass before two learners become one. It gives their classes any scores that are due.
// A class's exam can go on in another browser, but not if that browser has a sitting or a class of its own.
func (s *Server) checkExamsBeforeMerge(v *visit, one, other string) error {
	if err := s.checkExamSurvives(v, one, other); err != nil {
		return err
	}
	return s.checkExamSurvives(v, other, one)
}

func (s *Server) checkExamSurvives(v *visit, learner, other string) error {
	c := s.classes.Of(learner)
	if c == nil || other == "" {
		return nil
	}
	if working, err := s.stillWorking(v, c, learner); err != nil || !working {
		return err
	}
	places, err := s.learners.Places(other)
	if err != nil {
		return err
	}
	if _, hasSitting := places[play.ExamID]; hasSitting || s.classes.Of(other) != nil || c.Knows(other) {
		return errMergeInExam
	}
	return nil
}
