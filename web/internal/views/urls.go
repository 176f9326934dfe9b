package views

import (
	"net/url"
	"strconv"

	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
	"oplab/web/internal/review"
)

// The pages of an exam's result, of a kiosk's lessons, of a learner's class, and for one who is in it no more.
const (
	ReportURL = "/exam/report"
	KioskURL  = "/kiosk"
	ClassURL  = "/class"
	LeftURL   = "/join?left"
)

// ConsoleURL returns the path of a class's console. The teacher's other pages are under it.
func ConsoleURL(classID string) string { return "/teach/" + classID }

// PaceURL returns the path to where a teacher has the room.
func PaceURL(pace class.Pace) string {
	switch {
	case pace.Held():
		return "/lessons/" + pace.Lesson + "/" + pace.Step
	case pace.Mode == class.Examining:
		return "/exam"
	}
	return ClassURL
}

// handoverURL returns the path that copies a guest's work to the browser that opens it.
func handoverURL(guest string, lesson *play.Lesson, step int) string {
	return "/continue/" + guest + "/" + lesson.ID + "/" + lesson.Steps[step].ID.Value
}

// LessonURL returns the path that leads to wherever the visitor is in a lesson.
func LessonURL(lesson *play.Lesson) string {
	switch lesson.ID {
	case play.PlaygroundID:
		return "/playground"
	case play.ExamID:
		return "/exam/resume"
	}
	return "/lessons/" + lesson.ID
}

// StepURL returns the path that opens a step.
func StepURL(lesson *play.Lesson, step int) string {
	switch lesson.ID {
	case play.PlaygroundID:
		return "/playground"
	case play.ExamID:
		return "/exam/" + lesson.Steps[step].ID.Value
	}
	return LessonURL(lesson) + "/" + lesson.Steps[step].ID.Value
}

// RoundURL returns the path of a round's next question.
func RoundURL(round review.Round) string {
	return "/review?round=" + strconv.FormatInt(round.Began.UnixMilli(), 10)
}

// cardURL takes an answer to a card.
func cardURL(round review.Round, card review.Card) string {
	return RoundURL(round) + "&lesson=" + card.Lesson.ID + "&question=" + card.ID.Value
}

// AnswerURL returns the path that shows whether a choice was right.
func AnswerURL(round review.Round, card review.Card, choice string) string {
	return cardURL(round, card) + "&choice=" + url.QueryEscape(choice)
}
