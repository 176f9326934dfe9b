// Package review chooses the questions that a learner is asked again.
package review

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/progress"
)

// roundLength is how many questions a round has at most.
const roundLength = 10

// Card is a question, together with the learner's latest attempt at it.
type Card struct {
	*play.Question
	Lesson *play.Lesson
	progress.Attempt
	// Missed is true if the learner's last answer was wrong. Before the first answer, it is true if the learner's
	// prediction in the lesson was wrong.
	Missed bool
}

// Key names the card in the store.
func (c Card) Key() progress.QuestionID {
	return progress.QuestionID{Lesson: c.Lesson.ID, Question: c.ID.Value}
}

// Choice is one answer to pick. Its key does not say whether it is right.
type Choice struct {
	Key   string
	Text  *play.Prose
	Right bool
}

// Choices returns the answers to pick from, or nil for a question that is answered from memory.
func (c Card) Choices() (choices []Choice) {
	if len(c.Wrong) == 0 {
		return nil
	}
	for i, text := range append([]play.Prose{c.Right}, c.Wrong...) {
		key := fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text.Value)))
		choices = append(choices, Choice{Key: key, Text: &text, Right: i == 0})
	}
	slices.SortFunc(choices, func(a, b Choice) int { return cmp.Compare(a.Key, b.Key) })
	return choices
}

// Round is one series of review questions.
type Round struct {
	Course *play.Course
	Began  time.Time
	// Asked holds the cards that have been answered since the round began.
	Asked []Card
	// Ahead holds the cards that remain: missed cards first, then new cards, then the cards that were answered
	// longest ago.
	Ahead []Card
}

// NewRound chooses from every question of the finished lessons. From other lessons, it takes only the questions about a
// wrong prediction.
func NewRound(
	course *play.Course,
	began time.Time,
	finished []*play.Lesson,
	places map[string]progress.Place,
	attempts map[progress.QuestionID]progress.Attempt,
) Round {
	round := Round{Course: course, Began: began}
	for _, lesson := range course.Lessons() {
		missed := places[lesson.ID].Missed
		for _, question := range questionsOf(lesson, missed) {
			if !missed[question.Step.Value] && !slices.Contains(finished, lesson) {
				continue
			}
			card := Card{Question: &question, Lesson: lesson}
			var tried bool
			card.Attempt, tried = attempts[card.Key()]
			if tried {
				card.Missed = !card.Knew
			} else {
				card.Missed = missed[card.Step.Value]
			}
			if card.At.Before(began) {
				round.Ahead = append(round.Ahead, card)
			} else {
				round.Asked = append(round.Asked, card)
			}
		}
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(round.Ahead, func(a, b Card) int {
		return cmp.Or(rank[a.Missed]-rank[b.Missed], a.At.Compare(b.At))
	})
	round.Ahead = round.Ahead[:min(len(round.Ahead), max(0, roundLength-len(round.Asked)))]
	return round
}

// questionsOf returns a lesson's questions. If no question is about a wrong prediction, that prediction becomes a
// question too.
func questionsOf(lesson *play.Lesson, missed map[string]bool) []play.Question {
	questions := slices.Clone(lesson.Review)
	for _, step := range lesson.Steps {
		isAbout := func(q play.Question) bool { return q.Step.Value == step.ID.Value }
		if step.Predict == nil || !missed[step.ID.Value] || slices.ContainsFunc(lesson.Review, isAbout) {
			continue
		}
		// An author's id cannot start with an underscore.
		question := play.Question{ID: play.Word{Value: "_" + step.ID.Value}, Ask: step.Text, Step: step.ID}
		for _, option := range step.Predict.Options {
			if option.Right {
				question.Right = option.Say
				question.Why = option.Feedback
			} else {
				question.Wrong = append(question.Wrong, option.Say)
			}
		}
		questions = append(questions, question)
	}
	return questions
}

// Find returns a card of the round, or nil.
func (r Round) Find(id progress.QuestionID) *Card {
	all := slices.Concat(r.Asked, r.Ahead)
	if i := slices.IndexFunc(all, func(c Card) bool { return c.Key() == id }); i >= 0 {
		return &all[i]
	}
	return nil
}

// Missed returns the cards that were answered wrongly in this round.
func (r Round) Missed() []Card {
	return slices.DeleteFunc(slices.Clone(r.Asked), func(c Card) bool { return c.Knew })
}
