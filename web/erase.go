package web

import (
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

const (
	erasedPath = "/progress/erased"
	// erasedCookie takes a token's place once its browser has been told. It is not a token, so the next lesson that is
	// opened replaces it. Until then, it stops a page that was asleep from saving its work again.
	erasedCookie = "erased"
)

// identify finds the learner by their cookie. A browser whose progress was erased is told so, and starts nothing.
func (s *Server) identify(v *visit) (err error) {
	isLesson := strings.HasPrefix(v.r.URL.Path, "/live/")
	if cookie, _ := v.r.Cookie(cookieName); cookie != nil && cookie.Value == erasedCookie && isLesson {
		return v.sendToErased()
	}
	if v.token = v.secret(cookieName); v.token == "" {
		return nil
	}
	v.learner, err = s.store.Learner(v.token)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, store.ErrErased):
		return v.sendToErased()
	// This replica has not met the browser. Unless that has taken a private link, its learner is its token's digest.
	case s.replica != nil && s.replica.RouteWithoutDatabase(v.w, v.r, learnerKey+store.Digest(v.token)):
		return errForwarded
	}
	return stored(err)
}

// sendToErased answers in the way that the request can take.
func (v *visit) sendToErased() (err error) {
	switch {
	case strings.HasPrefix(v.r.URL.Path, "/desk/"):
		return refusal{http.StatusGone, "Your progress has been erased."}
	case v.r.Header.Get("Upgrade") != "":
		err = v.stream(func(page *stream) {
			_ = page.send(v.r.Context(), update{Load: erasedPath}) // A page that misses it connects again.
		})
	default:
		err = v.goTo(erasedPath)
	}
	if err != nil {
		return err
	}
	return errForwarded
}

// whereToErase moves a learner to the classes only if one has a record of them.
// A move needs a save first, and a learner whose work cannot be saved must still be able to erase it.
func (s *Server) whereToErase(v *visit) error {
	switch known, err := s.store.HasClassRecords(v.learner); {
	case err != nil:
		return stored(err)
	case known:
		return s.amongClasses(v)
	}
	return s.atHome(v)
}

func (s *Server) erase(v *visit) error {
	if v.learner == "" {
		return v.goTo(erasedPath)
	}
	// An erasure leaves a small record, so it is limited as a first visit is.
	if err := s.enrol(v); err != nil {
		return err
	}
	if err := s.learners.Erase(v.learner, func() error { return s.store.Erase(v.learner) }); err != nil {
		return err
	}
	if err := s.classes.Forget(v.learner, ""); err != nil {
		slog.Error("a class could not save that a learner was erased", "error", err)
	}
	v.setCookie(cookieName, "/", erasedCookie, 0)
	return v.goTo(erasedPath)
}

// showErased does not show its page to a learner who has begun again, and comes here with the Back button.
func (s *Server) showErased(v *visit) error {
	if token := v.secret(cookieName); token != "" {
		_, err := s.store.Learner(token)
		if err != nil && !errors.Is(err, store.ErrErased) {
			return stored(err)
		}
		if err == nil {
			return v.goTo("/progress")
		}
		v.setCookie(cookieName, "/", erasedCookie, 0)
	}
	return v.show(views.Erased())
}
