package views

import (
	"fmt"
	"strconv"

	"oplab/web/internal/classroom"
)

// maxNamed is how many learners one sentence on the console lists by name.
const maxNamed = 30

// ExamName returns the heading of an exam's column. The exams are numbered if the class has had several.
func ExamName(room classroom.Room, index int) string {
	if len(room.Exams) < 2 {
		return "Exam"
	}
	return "Exam " + strconv.Itoa(index+1)
}

// StillWorking returns a sentence that names the learners who have not handed in the current exam.
func StillWorking(room classroom.Room) string {
	working := room.Working()
	if len(working) == 0 {
		return "Nobody is still working."
	}
	return "Still working: " + namesOf(working, maxNamed) + "."
}

// EndExamQuestion returns the question that a teacher must confirm to end an exam.
func EndExamQuestion(room classroom.Room) string {
	question := "End the exam? " + StillWorking(room)
	if len(room.Working()) > 0 {
		question += " Their work will be marked as it stands."
	}
	notStarted := room.Where(func(p classroom.Person) bool { return !p.Left && p.Attempt == nil })
	if len(notStarted) > 0 {
		question += " Not started: " + namesOf(notStarted, maxNamed) + ". They will get no score."
	}
	return question
}

// Unmarked returns a sentence that names the learners who have no score for an exam that has ended.
// It returns "" if there are none.
func Unmarked(room classroom.Room, exam int) string {
	people := room.Where(func(p classroom.Person) bool { return p.Unmarked(exam) })
	if len(people) == 0 {
		return ""
	}
	return "The work of " + namesOf(people, maxNamed) +
		" could not be read, so it is not marked. Each export tries again."
}

// handedInText says how many learners have handed in the exam. The total counts everyone who has started the exam,
// with or without a page open, and everyone who is present and has not started yet.
func (r Room) handedInText() string {
	everyone := r.Where(func(p classroom.Person) bool { return p.Attempt != nil || p.Present })
	return fmt.Sprintf("%d of %d have handed in", len(r.Started())-len(r.Working()), len(everyone))
}

// examinees returns the people who have started any of the class's exams.
func (r Room) examinees() []classroom.Person {
	return r.Where(func(p classroom.Person) bool { return len(p.Attempts) > 0 })
}

// scoreOf returns a cell of the console's table of scores.
func scoreOf(p classroom.Person, exam classroom.Exam) string {
	switch attempt, started := p.Attempts[exam.Serial]; {
	case !started:
		return "Not started"
	case attempt.Score != nil:
		return fmt.Sprintf("%d%%", *attempt.Score)
	case !exam.Ended.IsZero():
		return "Not marked"
	case attempt.Working():
		return "Working"
	}
	return "Time is up"
}
