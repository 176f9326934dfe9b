package web

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"

	"oplab/web/internal/review"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

func (s *Server) routeReview(r chi.Router) {
	solutions := review.NewSolutions()
	r.Get("/", s.inRound(func(v *visit, round review.Round, card *review.Card) error {
		switch {
		case card == nil || card.At.Before(round.Began):
			return v.show(views.Review(round))
		case !v.r.URL.Query().Has("explain"):
			return v.show(views.ReviewAnswer(round, *card, v.field("choice")))
		}
		solved, err := solutions.For(*card)
		if err != nil {
			return err
		}
		return v.show(views.Explanation(round, *card, solved))
	}))
	r.Post("/", s.inRound(s.answer))
}

// inRound works out the round from when it began, which its pages carry along. The card is nil unless the request names one.
func (s *Server) inRound(handle func(*visit, review.Round, *review.Card) error) http.HandlerFunc {
	return s.visit(func(v *visit) error {
		places, err := s.learners.Places(v.learner)
		if err != nil {
			return err
		}
		attempts, err := s.store.Attempts(v.learner)
		if err != nil {
			return stored(err)
		}
		began, _ := strconv.ParseInt(v.field("round"), 10, 64)
		if now := time.Now().UnixMilli(); began <= 0 || began > now {
			began = now
		}
		round := review.NewRound(v.course, time.UnixMilli(began), views.NewJourney(v.course, places).Done(), places, attempts)
		return handle(v, round, round.Find(store.QuestionID{Lesson: v.field("lesson"), Question: v.field("question")}))
	})
}

// answer counts only the first answer to a card in a round, so Back cannot turn a miss into a hit.
func (s *Server) answer(v *visit, round review.Round, card *review.Card) error {
	if card == nil {
		return v.goTo(views.RoundURL(round))
	}
	choice, choices := v.field("choice"), card.Choices()
	knew := choices == nil && choice == views.Knew || slices.ContainsFunc(choices, func(c review.Choice) bool { return c.Key == choice && c.Right })
	if card.At.Before(round.Began) {
		if err := s.store.Note(v.learner, card.Key(), store.Attempt{Knew: knew, At: time.Now()}); err != nil {
			return stored(err)
		}
	}
	if choices == nil {
		return v.goTo(views.RoundURL(round))
	}
	return v.goTo(views.AnswerURL(round, *card, choice))
}
