// Package marks copies exam scores and lesson results from learners' sessions into their class.
//
// A learner has one saved exam, and a new exam replaces it. So a class must collect its score before anything can
// replace that exam: before the learner starts another, leaves the class, or takes a private link.
package marks

import (
	"errors"
	"log/slog"
	"net/http"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
	"oplab/web/internal/classroom"
	"oplab/web/internal/controls"
	"oplab/web/internal/learners"
	"oplab/web/internal/request"
	"oplab/web/internal/session"
	"oplab/web/internal/views"
)

func examOf(s *session.Session) (state *play.ExamState) {
	s.Show(func(screen play.Screen, _ controls.State) { state = new(*screen.Exam) })
	return state
}

// HandIn marks a learner's exam as it stands, and gives the class the score.
func HandIn(c *class.Class, learner string, s *session.Session) error {
	err := s.Do(play.Intent{Do: play.HandIn})
	if state := examOf(s); state.Over() {
		c.RecordExam(learner, state)
		return nil // If Do failed, the time had just run out.
	}
	return err
}

// collect brings a class up to date with a learner's exam, even while the lab is full. It hands the exam in if the
// teacher has ended it, or if handInNow is true.
func collect(r *request.Request, c *class.Class, learner string, handInNow bool) error {
	if r.Course.Exam == nil {
		return nil
	}
	if err := r.Bring(learner); err != nil {
		return err
	}
	err := r.App.Learners.Borrow(learner, r.Course.Exam.Lesson, func(s *session.Session) error {
		state := examOf(s)
		exam, counts := c.RecordExam(learner, state)
		if counts && !state.Over() && (handInNow || !exam.Ended.IsZero()) {
			return HandIn(c, learner, s)
		}
		return nil
	})
	if errors.Is(err, learners.ErrNotBegun) {
		return nil
	}
	return err
}

// Collect brings a class up to date with some members' exams. A failure with one member does not stop the rest.
func Collect(r *request.Request, c *class.Class, people []classroom.Person) {
	for _, p := range people {
		if err := collect(r, c, p.Learner, false); err != nil {
			slog.Error("a learner's exam could not be marked", "class", c.ID, "member", p.ID, "error", err)
		}
	}
}

// Awaited returns the members from whom a score may still come.
func Awaited(room classroom.Room) []classroom.Person {
	return room.Where(func(p classroom.Person) bool {
		if p.Left {
			return false
		}
		if room.Pace.Mode == classroom.Examining && p.Attempt == nil {
			return true // They may have started a moment ago.
		}
		return slices.ContainsFunc(room.Exams, func(exam classroom.Exam) bool { return p.Unmarked(exam.Serial) })
	})
}

func isAwaited(c *class.Class, learner string) bool {
	return slices.ContainsFunc(Awaited(c.Room()), func(p classroom.Person) bool { return p.Learner == learner })
}

// CollectFinal hands in the class's exam for a learner who is leaving, if they are taking it.
func CollectFinal(r *request.Request, c *class.Class, learner string) error {
	if !isAwaited(c, learner) {
		return nil
	}
	return collect(r, c, learner, true)
}

// StillWorking collects any score that is due from a learner, and reports whether they are in the middle of an exam.
func StillWorking(r *request.Request, c *class.Class, learner string) (bool, error) {
	if isAwaited(c, learner) {
		if err := collect(r, c, learner, false); err != nil {
			return false, err
		}
	}
	member := c.Membership(learner)
	return member != nil && member.Attempt != nil && member.Attempt.Working(), nil
}

var errMergeInExam = request.Refuse(http.StatusConflict,
	"A class's exam is in progress, and this link would replace it or end it. "+
		"Nothing has changed. Hand in the exam, and then open the link again.")

// CheckBeforeMerge must pass before two learners become one. It gives their classes any scores that are due.
// A class's exam can go on in another browser, but not if that browser has an exam or a class of its own.
func CheckBeforeMerge(r *request.Request, one, other string) error {
	if err := checkExamSurvives(r, one, other); err != nil {
		return err
	}
	return checkExamSurvives(r, other, one)
}

func checkExamSurvives(r *request.Request, learner, other string) error {
	c := r.App.Classes.Of(learner)
	if c == nil || other == "" {
		return nil
	}
	if working, err := StillWorking(r, c, learner); err != nil || !working {
		return err
	}
	places, err := r.App.Learners.Places(other)
	if err != nil {
		return err
	}
	if _, hasExam := places[play.ExamID]; hasExam || r.App.Classes.Of(other) != nil || c.Knows(other) {
		return errMergeInExam
	}
	return nil
}

// Results counts a learner's finished steps and missed predictions in each of a class's lessons.
func Results(r *request.Request, state classroom.State, learner string) (map[string]classroom.Result, error) {
	places, err := r.App.Learners.Places(learner)
	if err != nil {
		return nil, err
	}
	results := map[string]classroom.Result{}
	for _, lesson := range views.LessonsOf(r.Course, state.Lessons) {
		var result classroom.Result
		for _, step := range lesson.Steps {
			if places[lesson.ID].Finished[step.ID.Value] {
				result.Finished++
			}
			if places[lesson.ID].Missed[step.ID.Value] {
				result.Missed++
			}
		}
		results[lesson.ID] = result
	}
	return results, nil
}
