package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"oplab/web/internal/views"
)

func (s *Server) routeProgress(r chi.Router) {
	r.Get("/", s.visit(func(v *visit) error { return s.showProgress(v, "") }))
	r.Post("/link", s.visit(s.makeLink))
	r.Get("/link/{code}", s.visit(s.offerLink))
	r.Post("/link/{code}", s.classVisit(s.takeLink))
	r.Post("/erase", s.classVisit(s.erase))
	r.Get("/erased", s.visit(func(v *visit) error { return v.show(views.Erased()) }))
}

func (s *Server) showProgress(v *visit, link string) error {
	journey, err := s.journey(v)
	if err != nil {
		return err
	}
	return v.show(views.Progress(journey, link))
}

func (s *Server) makeLink(v *visit) error {
	if err := s.enrol(v); err != nil {
		return err
	}
	code, err := s.store.NewLink(v.learner)
	if err != nil {
		return stored(err)
	}
	// The browser knows best how it reached us. Another site's form has been refused by now.
	origin := v.r.Header.Get("Origin")
	if origin == "" || origin == "null" {
		origin = v.r.URL.Scheme + "://" + v.r.Host
	}
	return s.showProgress(v, origin+s.subPath.before("/progress/link/"+code))
}

func (s *Server) linked(v *visit) (learner string, err error) {
	if learner, err = s.store.Linked(v.param("code")); err == nil && learner == "" {
		return "", refusal{http.StatusNotFound, "This link does not work. It is cut short, or has expired, or a newer one has replaced it."}
	}
	return learner, stored(err)
}

// offerLink changes nothing, since a chat program may fetch a link only to preview it.
func (s *Server) offerLink(v *visit) error {
	learner, err := s.linked(v)
	if err != nil {
		return err
	}
	places, err := s.learners.Places(learner)
	if err != nil {
		return err
	}
	return v.show(views.Carry(views.NewJourney(v.course, places)))
}

func (s *Server) takeLink(v *visit) error {
	learner, err := s.linked(v)
	if err == nil {
		err = v.bring(learner)
	}
	if err == nil && learner != v.learner {
		err = s.classes.Forget(v.learner, learner)
	}
	if err == nil && learner != v.learner {
		err = s.learners.Away(func() error {
			token, err := s.store.Join(learner, v.learner)
			if err == nil {
				v.setCookie(cookieName, "/", token, cookieLifetime)
			}
			return err
		}, learner, v.learner)
	}
	if err != nil {
		return err
	}
	return v.goTo("/")
}

func (s *Server) erase(v *visit) error {
	if err := s.classes.Forget(v.learner, ""); err != nil {
		return err
	}
	if err := s.learners.Away(func() error { return s.store.Erase(v.learner) }, v.learner); err != nil {
		return err
	}
	v.setCookie(cookieName, "/", "", -1)
	return v.goTo("/progress/erased")
}
