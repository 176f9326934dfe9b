package web

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"regexp"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"oplab/internal/play"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

const (
	cookieName     = "oplab"
	cookieLifetime = 365 * 24 * 60 * 60
	maxFormBytes   = 4 << 10
)

var tokenPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// visit is one request, with the course as it stood and the learner who made it.
type visit struct {
	w      http.ResponseWriter
	r      *http.Request
	course *play.Course
	// token and learner are empty for a browser with no cookie.
	token, learner string
}

// refusal is an error with a status, and a sentence for the visitor.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func notFound(format string, args ...any) error {
	return refusal{http.StatusNotFound, fmt.Sprintf(format, args...)}
}

// visit makes a handler of a function that either answers or returns an error.
func (s *Server) visit(handle func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{w: w, r: r, course: s.course.Load()}
		var err error
		if cookie, _ := r.Cookie(cookieName); cookie != nil && tokenPattern.MatchString(cookie.Value) {
			err = s.identify(v, cookie.Value)
		}
		if err == nil {
			err = handle(v)
		}
		refused, isRefusal := errors.AsType[refusal](err)
		_, isStorage := errors.AsType[live.StorageError](err)
		switch {
		case err == nil:
		case isRefusal:
			problem(w, r, refused.status, refused.message)
		case isStorage || errors.Is(err, live.ErrFull):
			problem(w, r, http.StatusServiceUnavailable, err.Error())
		default:
			slog.Error("a page could not be prepared", "error", err)
			problem(w, r, http.StatusInternalServerError, "The lab could not prepare this page. The fault is ours, and it is in the server's log.")
		}
	}
}

func (s *Server) identify(v *visit, token string) (err error) {
	v.token = token
	v.learner, err = s.store.Learner(token)
	return stored(err)
}

// stored marks an error as the database's.
func stored(err error) error {
	if err == nil {
		return nil
	}
	return live.StorageError{Err: err}
}

// enrol gives a visitor a token if they have none, and renews the cookie.
func (s *Server) enrol(v *visit) error {
	if s.learners.Find(v.learner) == nil {
		if address, _, _ := net.SplitHostPort(v.r.RemoteAddr); s.newcomers.OnLimit(v.w, v.r, address) {
			return refusal{http.StatusTooManyRequests, fmt.Sprintf("Your address has started %d clusters in a minute, which is the limit. Try again shortly.", maxNewcomers)}
		}
	}
	if v.token == "" {
		if err := s.identify(v, rand.Text()); err != nil {
			return err
		}
	}
	v.setCookie(v.token, cookieLifetime)
	return nil
}

func (v *visit) setCookie(token string, lifetime int) {
	http.SetCookie(v.w, &http.Cookie{
		Name: cookieName, Value: token, Path: "/", MaxAge: lifetime, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.r.TLS != nil,
	})
}

func (v *visit) param(name string) string { return chi.URLParam(v.r, name) }

// field returns a value of the form or of the query.
func (v *visit) field(name string) string {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxFormBytes)
	return v.r.FormValue(name)
}

func (v *visit) show(page templ.Component) error {
	send(v.w, http.StatusOK, render(v.r, page))
	return nil
}

func (v *visit) goTo(path string) error {
	v.w.Header().Set("Cache-Control", "no-store")
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	return nil
}

func problem(w http.ResponseWriter, r *http.Request, status int, message string) {
	send(w, status, render(r, views.Problem(status, message)))
}

func render(r *http.Request, component templ.Component) []byte {
	var html bytes.Buffer
	if err := component.Render(r.Context(), &html); err != nil && r.Context().Err() == nil {
		slog.Error("a page could not be drawn", "route", chi.RouteContext(r.Context()).RoutePattern(), "error", err)
	}
	return html.Bytes()
}

func send(w http.ResponseWriter, status int, html []byte) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(html) // A visitor who has left needs no answer.
}
