package views

import (
	"fmt"
	"strconv"

	"oplab/web/internal/class"
)

// maxNamed is how many learners a question or a line of the console names.
const maxNamed = 30

// ExamName returns the heading of an exam's column. The exams are numbered if the class has had several.
func ExamName(room class.Room, index int) string {
	if len(room.Exams) < 2 {
		return "Exam"
	}
	return "Exam " + strconv.Itoa(index+1)
}

// StillWorking returns a sentence that names those who have not handed in the exam that is set.
func StillWorking(room class.Room) string {
	working := room.Working()
	if len(working) == 0 {
		return "Nobody is still working."
	}
	return "Still working: " + namesOf(working, maxNamed) + "."
}

// EndExamQuestion returns what a teacher is asked before the room leaves an exam.
func EndExamQuestion(room class.Room) string {
	question := "End the exam? " + StillWorking(room)
	if len(room.Working()) > 0 {
		question += " Their work will be marked as it stands."
	}
	if waiting := room.Where(func(p class.Person) bool { return !p.Left && p.Attempt == nil }); len(waiting) > 0 {
		question += " Not started: " + namesOf(waiting, maxNamed) + ". They will get no score."
	}
	return question
}

// Unmarked returns a sentence that names those who have no score for an exam that has ended, or "".
func Unmarked(room class.Room, exam int) string {
	people := room.Where(func(p class.Person) bool { return p.Unmarked(exam) })
	if len(people) == 0 {
		return ""
	}
	return "The work of " + namesOf(people, maxNamed) + " could not be read, so it is not marked. Each export tries again."
}

// handedIn counts everyone who has started, with or without a page open, and those in the room who have not started yet.
func (r Room) handedIn() string {
	sitting := r.Where(func(p class.Person) bool { return p.Attempt != nil || p.Present })
	return fmt.Sprintf("%d of %d have handed in", len(r.Started())-len(r.Working()), len(sitting))
}

func (r Room) examinees() []class.Person {
	return r.Where(func(p class.Person) bool { return len(p.Attempts) > 0 })
}

// scoreOf returns a cell of the console's table of scores.
func scoreOf(p class.Person, exam class.Exam) string {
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
