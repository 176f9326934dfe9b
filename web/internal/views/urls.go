package views

import (
	"net/url"
	"strconv"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/review"
)

const (
	// ReportURL is the path of the learner's latest exam result.
	ReportURL = "/exam/report"
	// ErasedURL is the path of the page that confirms an erasure.
	ErasedURL = "/progress/erased"
	// KioskURL is the path of a kiosk's list of lessons.
	KioskURL = "/kiosk"
	// ClassURL is the path of a learner's class.
	ClassURL = "/class"
	// LeftURL is the path for a learner who is no longer in their class.
	LeftURL = "/join?left"
)

// ConsoleURL returns the path of a class's console. The teacher's other pages are under it.
func ConsoleURL(classID string) string { return "/teach/" + classID }

// PaceURL returns the path of the page that the teacher has sent the class to.
func PaceURL(pace classroom.Pace) string {
	switch {
	case pace.Held():
		return "/lessons/" + pace.Lesson + "/" + pace.Step
	case pace.Mode == classroom.Examining:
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

// cardURL returns the path that the answer to a card is posted to.
func cardURL(round review.Round, card review.Card) string {
	return RoundURL(round) + "&lesson=" + card.Lesson.ID + "&question=" + card.ID.Value
}

// explanationURL returns the path of the page that shows a card's answer, with its step solved.
func explanationURL(round review.Round, card review.Card) string {
	return cardURL(round, card) + "&explain"
}

// AnswerURL returns the path that shows whether a choice was right.
func AnswerURL(round review.Round, card review.Card, choice string) string {
	return cardURL(round, card) + "&choice=" + url.QueryEscape(choice)
}
