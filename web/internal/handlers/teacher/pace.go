package teacher

import (
	"errors"
	"fmt"
	"strings"

	"oplab/web/internal/classroom"
	"oplab/web/internal/views"
)

// This file has the actions that change where the class is.

// setPace sends the class somewhere. If that would end an exam, it asks first.
func setPace(r Request, pace classroom.Pace) (string, error) {
	room := r.roomForQuestion()
	if err := r.checkCounter("pace", room.Pace.Serial); err != nil {
		return "", err
	}
	endsExam := room.Pace.Mode == classroom.Examining
	if endsExam {
		if err := r.confirm(room, views.EndExamQuestion(room)); err != nil {
			return "", err
		}
	}
	err := r.changeFrom(room, func(s *classroom.State) error {
		s.Send(pace)
		return nil
	})
	if err != nil || !endsExam {
		return "", err
	}
	// The class has moved first, so everyone stops at the same moment, however long the marking takes.
	r.collectMarks(room)
	return strings.TrimSpace("The exam has ended. " + views.Unmarked(r.class.Room(), room.Pace.Serial)), nil
}

// releaseClass lets everyone work at their own pace.
func releaseClass(r Request) (string, error) {
	return setPace(r, classroom.Pace{Mode: classroom.SelfPaced})
}

// holdOnStep keeps the class on the form's LESSON/STEP. On a prediction it opens a vote, unless learners would be
// shown different cases of that step.
func holdOnStep(r Request) (string, error) {
	place := r.Field("step")
	pace := classroom.Pace{Mode: classroom.Holding}
	pace.Lesson, pace.Step, _ = strings.Cut(place, "/")
	step := views.HeldStep(r.Course, pace)
	if step == nil || strings.HasPrefix(pace.Lesson, "_") {
		return "", fmt.Errorf("There is no step called %.80q.", place)
	}
	if views.IsVote(step) {
		pace.Mode = classroom.Voting
	}
	return setPace(r, pace)
}

func setExam(r Request) (string, error) {
	switch state := r.class.State(); {
	case r.Course.Exam == nil:
		return "", errors.New("This course has no exam.")
	case state.Pace.Mode == classroom.Examining:
		return "", nil // A second press must not end the exam.
	case len(state.Exams) >= classroom.MaxExams:
		const format = "This class has had %d exams, which is the limit. Create another class."
		return "", fmt.Errorf(format, classroom.MaxExams)
	}
	return setPace(r, classroom.Pace{Mode: classroom.Examining, Seed: r.App.ExamSeed()})
}

func voteAgain(r Request) (string, error) {
	room := r.class.Room()
	return "", r.changeFrom(room, func(s *classroom.State) error { return s.VoteAgain(room.Tally()) })
}

func revealAnswer(r Request) (string, error) {
	room := r.class.Room()
	if step := views.HeldStep(r.Course, room.Pace); step == nil || step.Predict == nil {
		return "", classroom.ErrNoVote
	}
	return "", r.changeFrom(room, (*classroom.State).Reveal)
}
