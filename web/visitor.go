package web

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"regexp"

	"github.com/go-chi/chi/v5"

	"oplab/internal/play"
	"oplab/web/internal/live"
)

const (
	cookieName     = "oplab"
	cookieLifetime = 365 * 24 * 60 * 60
)

var tokenPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// token returns the visitor's token, or "" if they have none.
func token(r *http.Request) string {
	if cookie, err := r.Cookie(cookieName); err == nil && tokenPattern.MatchString(cookie.Value) {
		return cookie.Value
	}
	return ""
}

// findLesson answers the request itself, and returns nil, when the URL names no lesson.
func (s *Server) findLesson(w http.ResponseWriter, r *http.Request) *play.Lesson {
	lesson := s.course.Lesson(chi.URLParam(r, "lesson"))
	if lesson == nil {
		problem(w, r, http.StatusNotFound, fmt.Sprintf("There is no lesson called %.60q.", chi.URLParam(r, "lesson")))
	}
	return lesson
}

// join returns the visitor's session of the lesson in the URL, begun at the URL's step if it is new.
// When it cannot, it answers the request itself and returns nil.
func (s *Server) join(w http.ResponseWriter, r *http.Request) (session *live.Session, begun bool) {
	lesson := s.findLesson(w, r)
	if lesson == nil {
		return nil, false
	}
	step := lesson.StepIndex(chi.URLParam(r, "step"))
	if step < 0 {
		problem(w, r, http.StatusNotFound, fmt.Sprintf("%s has no step called %.60q.", lesson.Title, chi.URLParam(r, "step")))
		return nil, false
	}

	who := token(r)
	if known, _ := s.learners.Find(who); known == nil {
		if address, _, _ := net.SplitHostPort(r.RemoteAddr); s.newcomers.OnLimit(w, r, address) {
			problem(w, r, http.StatusTooManyRequests,
				fmt.Sprintf("Your address has started %d clusters in a minute, which is the limit. Try again shortly.", maxNewcomers))
			return nil, false
		}
	}
	if who == "" {
		who = rand.Text()
		http.SetCookie(w, &http.Cookie{
			Name: cookieName, Value: who, Path: "/", MaxAge: cookieLifetime, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.TLS != nil,
		})
	}

	session, begun, err := s.learners.Session(who, lesson, step)
	switch {
	case errors.Is(err, live.ErrFull):
		problem(w, r, http.StatusServiceUnavailable, err.Error())
	case err != nil:
		slog.Error("a step could not be prepared", "error", err)
		problem(w, r, http.StatusInternalServerError, "The lab could not prepare this step. The fault is ours, and it is in the server's log.")
	}
	return session, begun
}
