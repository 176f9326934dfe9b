package views

import (
	"net/url"
	"strconv"

	"oplab/internal/play"
	"oplab/web/internal/review"
)

// ReportURL is the page of an exam's result.
const ReportURL = "/exam/report"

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

// shownAt returns the path of the step that shows a card's answer.
func shownAt(card review.Card) string {
	return StepURL(card.Lesson, max(0, card.Lesson.StepIndex(card.Step.Value)))
}
