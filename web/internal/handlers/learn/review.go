package learn

import (
	"slices"
	"strconv"
	"time"

	"oplab/web/internal/progress"
	"oplab/web/internal/request"
	"oplab/web/internal/review"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

// NewReview returns the handler of the review's pages: the next question, an answer, or an answer's explanation.
func NewReview() request.Func {
	solutions := review.NewSolutions()
	return func(r *request.Request) error {
		round, card, err := findRound(r)
		switch {
		case err != nil:
			return err
		case card == nil || card.At.Before(round.Began):
			return r.Show(views.Review(round))
		case !r.R.URL.Query().Has("explain"):
			return r.Show(views.ReviewAnswer(round, *card, r.Field("choice")))
		}
		solved, err := solutions.For(*card)
		if err != nil {
			return err
		}
		return r.Show(views.Explanation(round, *card, solved))
	}
}

// findRound works out the round from the time when it began, which its pages carry along.
// The card is nil unless the request names one.
func findRound(r *request.Request) (review.Round, *review.Card, error) {
	places, err := r.App.Learners.Places(r.Learner)
	if err != nil {
		return review.Round{}, nil, err
	}
	attempts, err := r.App.Store.Attempts(r.Learner)
	if err != nil {
		return review.Round{}, nil, store.Explain(err)
	}
	began, _ := strconv.ParseInt(r.Field("round"), 10, 64) // Any other value starts a new round.
	if now := time.Now().UnixMilli(); began <= 0 || began > now {
		began = now
	}
	finished := views.NewJourney(r.Course, places).Done()
	round := review.NewRound(r.Course, time.UnixMilli(began), finished, places, attempts)
	return round, round.Find(progress.QuestionID{Lesson: r.Field("lesson"), Question: r.Field("question")}), nil
}

// AnswerReview counts only the first answer to a card in a round, so that Back cannot turn a wrong answer right.
func AnswerReview(r *request.Request) error {
	round, card, err := findRound(r)
	if err != nil {
		return err
	}
	if card == nil {
		return r.Redirect(views.RoundURL(round))
	}
	choice, choices := r.Field("choice"), card.Choices()
	knew := slices.ContainsFunc(choices, func(c review.Choice) bool { return c.Key == choice && c.Right })
	next := views.AnswerURL(round, *card, choice)
	if choices == nil {
		// The question is answered from memory, so the learner has seen the answer and says whether they knew it.
		knew = choice == views.Knew
		next = views.RoundURL(round)
	}
	if card.At.Before(round.Began) {
		attempt := progress.Attempt{Knew: knew, At: time.Now()}
		if err := r.App.Store.SaveAttempt(r.Learner, card.Key(), attempt); err != nil {
			return store.Explain(err)
		}
	}
	return r.Redirect(next)
}
