package web

import (
	"log/slog"
	"strconv"
	"time"

	"oplab/web/internal/views"
)

// showLink shows the same link each time, to the browser that made it.
func (s *Server) showLink(v *visit) error {
	link, err := s.store.Link(v.learner, v.token)
	if err != nil {
		return stored(err)
	}
	return v.show(views.PrivateLink(link, s.origin(v)+"/progress/link/"))
}

// makeLink replaces a link that works only if the form names that link, so a double click makes one link.
func (s *Server) makeLink(v *visit) error {
	if err := s.enrol(v); err != nil {
		return err
	}
	replaces, _ := strconv.ParseInt(v.field("replaces"), 10, 64) // Any other value names no link.
	if err := s.store.MakeLink(v.learner, v.token, time.UnixMilli(replaces)); err != nil {
		return stored(err)
	}
	return v.goTo("/progress/link")
}

func (s *Server) linked(v *visit) (learner string, err error) {
	if learner, err = s.store.Linked(v.param("code")); err == nil && learner == "" {
		return "", notFound("This link does not work. It is cut short, or has expired, or a newer one has replaced it.")
	}
	return learner, stored(err)
}

// offerLink changes nothing, since a chat program may fetch a link only to preview it.
func (s *Server) offerLink(v *visit) error {
	learner, err := s.linked(v)
	if err != nil {
		return err
	}
	if learner == v.learner {
		return v.show(views.AlreadyLinked())
	}
	there, err := s.learners.Places(learner)
	if err != nil {
		return err
	}
	here, err := s.journey(v)
	if err != nil {
		return err
	}
	own, err := s.store.Link(v.learner, v.token)
	if err != nil {
		return stored(err)
	}
	return v.show(views.Carry(views.NewJourney(v.course, there), here, !own.Expires.IsZero()))
}

func (s *Server) takeLink(v *visit) error {
	learner, err := s.linked(v)
	if err == nil && learner != v.learner {
		err = s.merge(v, learner)
	}
	if err != nil {
		return err
	}
	// The merge is done, so a failure here only means that the learner starts at the map.
	if copies, _ := s.store.Copies(learner); len(copies) > 0 {
		return v.goTo("/progress#copies")
	}
	return v.goTo("/")
}

// merge makes the visitor another learner, who gets all their work. If it returns an error, nothing has changed.
func (s *Server) merge(v *visit, learner string) error {
	if err := v.bring(learner); err != nil {
		return err
	}
	if err := s.checkExamsBeforeMerge(v, v.learner, learner); err != nil {
		return err
	}
	var token string
	err := s.learners.Away(func() (err error) {
		token, err = s.store.Join(learner, v.learner)
		return err
	}, learner, v.learner)
	if err != nil {
		return err
	}
	v.setCookie(cookieName, "/", token, cookieLifetime)
	if err := s.classes.Forget(v.learner, learner); err != nil {
		slog.Error("a class could not save a merge", "error", err)
	}
	return nil
}
