package web

import (
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"

	"oplab/internal/lesson/play"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

func (s *Server) routeProgress(r chi.Router) {
	r.Get("/", s.visit(s.showProgress))
	r.Get("/link", s.visit(s.showLink))
	r.Post("/link", s.visit(s.makeLink))
	r.Get("/link/{code}", s.visit(s.offerLink))
	r.Post("/link/{code}", s.classVisit(s.takeLink))
	r.Post("/copies/restore", s.visit(s.restoreCopy))
	r.Post("/copies/delete", s.visit(deleting(s.store.DeleteCopy)))
	r.Post("/shares/delete", s.visit(deleting(s.store.DeleteShare)))
	r.Post("/erase", s.as(func(v *visit) error { return s.byCookie(v, s.whereToErase) }, s.erase))
	r.Get("/erased", s.as(anyone, s.showErased))
}

func (s *Server) showProgress(v *visit) error {
	journey, err := s.journey(v)
	if err != nil {
		return err
	}
	var kept views.Stored
	kept.Usage, err = s.store.Usage(v.learner)
	if err == nil {
		kept.Copies, err = s.store.Copies(v.learner)
	}
	if err == nil {
		kept.Shares, err = s.store.Shares(v.learner)
	}
	if err == nil {
		kept.Link, err = s.store.Link(v.learner, v.token)
	}
	if err != nil {
		return stored(err)
	}
	return v.show(views.Progress(journey, kept))
}

// restoreCopy swaps a lesson for an earlier copy of it, so it can be undone.
func (s *Server) restoreCopy(v *visit) error {
	id := v.field("id")
	copies, err := s.store.Copies(v.learner)
	if err != nil {
		return stored(err)
	}
	isExam := func(c store.Copy) bool { return c.ID == id && c.Lesson == play.ExamID }
	if v.seat() != nil && slices.ContainsFunc(copies, isExam) {
		return refusal{http.StatusConflict, "You cannot switch to another copy of the exam while you are in a class."}
	}
	if err := s.learners.Away(func() error { return s.store.Restore(v.learner, id) }, v.learner); err != nil {
		return err
	}
	return v.goTo("/progress#copies")
}

// deleting handles a form that names one of the learner's copies or shares.
func deleting(remove func(learner, id string) error) func(*visit) error {
	return func(v *visit) error {
		if err := remove(v.learner, v.field("id")); err != nil {
			return stored(err)
		}
		return v.goTo("/progress#storage")
	}
}
