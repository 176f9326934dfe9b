package web

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/httprate"

	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
	"oplab/web/internal/replica"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

const (
	cookieName     = "oplab"
	cookieLifetime = 365 * 24 * 60 * 60
	maxFormBytes   = 8 << 10
	// guestIDLength is in hex digits: too many to guess, and few enough for a QR code that scans easily.
	guestIDLength = 24
)

const oursToMend = "The lab could not prepare this page. The fault is ours, and it is in the server's log."

var tokenPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// visit is one request, with the course as it stood and the learner who made it.
type visit struct {
	server *Server
	w      http.ResponseWriter
	r      *http.Request
	course *play.Course
	// token and learner are empty for a browser with no cookie.
	token, learner string
	// learners is where their sessions are: among the server's learners, or its guests.
	learners *live.Learners
	venue    venue
	// holds keep things at this replica while the visit lasts.
	holds []*replica.Hold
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
	return s.as(s.learnerOrKiosk, handle)
}

// classVisit is visit for a request that may read or change a class.
func (s *Server) classVisit(handle func(*visit) error) http.HandlerFunc {
	return s.as(func(v *visit) error { return s.byCookie(v, s.amongClasses) }, handle)
}

// anyone is for a request whose cookies do not count.
func anyone(*visit) error { return nil }

// as is visit with another way to tell who is asking, and which replica is to answer.
func (s *Server) as(recognise, handle func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{server: s, w: w, r: r, course: s.course.Load(), learners: s.learners, venue: site{}}
		defer v.end()
		err := recognise(v)
		if err == nil {
			err = handle(v)
		}
		refused, isRefusal := errors.AsType[refusal](err)
		_, isStorage := errors.AsType[live.StorageError](err)
		switch {
		case err == nil || errors.Is(err, errForwarded):
		case isRefusal:
			v.problem(refused.status, refused.message)
		case errors.Is(err, live.ErrFull):
			v.turnAway(http.StatusServiceUnavailable)
		case errors.Is(err, errTooManyNewcomers):
			v.turnAway(http.StatusTooManyRequests)
		case errors.Is(err, live.ErrTooMuchOpen):
			v.problem(http.StatusInsufficientStorage, err.Error())
		case isStorage || errors.Is(err, replica.ErrUnreachable):
			v.problem(http.StatusServiceUnavailable, err.Error())
		default:
			slog.Error("a page could not be prepared", "error", err)
			v.problem(http.StatusInternalServerError, oursToMend)
		}
	}
}

// byCookie finds the learner, then the replica that is to answer, and then their class.
func (s *Server) byCookie(v *visit, place func(*visit) error) error {
	if err := s.identify(v); err != nil {
		return err
	}
	if err := place(v); err != nil {
		return err
	}
	if c := s.classes.Of(v.learner); c != nil && s.options.Kiosk == nil {
		v.venue = &classroom{class: c, learner: v.learner}
	}
	return nil
}

// asGuest makes a visitor one of whom nothing is saved. A guest's id lets its holder copy their work, but not act as them.
func (s *Server) asGuest(v *visit, token string, at venue) {
	v.token, v.learner, v.learners, v.venue = token, store.Digest("guest " + token)[:guestIDLength], s.guests, at
}

// secret returns a cookie's value, if that has the form of a token.
func (v *visit) secret(name string) string {
	if cookie, _ := v.r.Cookie(name); cookie != nil && tokenPattern.MatchString(cookie.Value) {
		return cookie.Value
	}
	return ""
}

// address is what limits are counted by.
func (v *visit) address() string {
	host, _, _ := net.SplitHostPort(v.r.RemoteAddr)
	return httprate.CanonicalizeIP(host)
}

// stored marks an error as the database's.
func stored(err error) error {
	if err == nil {
		return nil
	}
	return live.StorageError{Err: err}
}

// errTooManyNewcomers is short enough to be a socket's reason for closing.
var errTooManyNewcomers = errors.New("Many people are arriving from your network at once. This page will try again in a moment.")

// isTemporary reports whether an error means only that there is no room for the visitor just now.
func isTemporary(err error) bool {
	return errors.Is(err, live.ErrFull) || errors.Is(err, errTooManyNewcomers) || errors.Is(err, live.ErrTooMuchOpen)
}

func (v *visit) visitor() live.Visitor { return live.Visitor{ID: v.learner, Address: v.address()} }

// enrol gives a learner a token if they have none, and renews the cookie.
// It also counts a newcomer against their address, unless they are a member of a class.
func (s *Server) enrol(v *visit) error {
	if v.seat() == nil && v.learners.Find(v.learner) == nil && s.newcomers.OnLimit(v.w, v.r, v.address()) {
		return errTooManyNewcomers
	}
	if v.learners == s.guests {
		return nil
	}
	if err := s.giveToken(v); err != nil {
		return err
	}
	s.store.NoteAddress(v.learner, v.address())
	return nil
}

func (s *Server) giveToken(v *visit) error {
	if v.token == "" {
		v.token = rand.Text()
		v.learner = store.Digest(v.token)
		if err := v.bring(v.learner); err != nil {
			return err
		}
	}
	v.setCookie(cookieName, "/", v.token, cookieLifetime)
	return nil
}

func (v *visit) setCookie(name, path, value string, lifetime int) {
	path = cmp.Or(strings.TrimSuffix(v.server.subPath.before(path), "/"), "/")
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: lifetime, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.r.URL.Scheme == "https",
	})
}

func (v *visit) param(name string) string { return chi.URLParam(v.r, name) }

// field returns a value of the form or of the query.
func (v *visit) field(name string) string {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxFormBytes)
	return v.r.FormValue(name)
}

// show sends a page that has no cluster. In a class, it comes with the class's bar.
func (v *visit) show(page templ.Component) error {
	if seat := v.seat(); seat != nil {
		page = views.InClass(seat, page)
	}
	return v.showAlone(http.StatusOK, page)
}

func (v *visit) showAlone(status int, page templ.Component) error {
	send(v.w, status, v.render(page))
	return nil
}

func (v *visit) goTo(path string) error {
	v.w.Header().Set("Cache-Control", "no-store")
	http.Redirect(v.w, v.r, v.server.subPath.before(path), http.StatusSeeOther)
	return nil
}

func (v *visit) problem(status int, message string) {
	if v.atKiosk() {
		v.w.Header().Set("Refresh", "10; url="+v.server.subPath.before("/")) // Nobody is there to press anything.
	}
	send(v.w, status, v.render(views.Problem(status, message)))
}

// turnAway answers a newcomer to a full lab. A page that was only asked for asks again by itself.
func (v *visit) turnAway(status int) {
	const seconds = "30"
	v.server.metrics.turnedAway.Inc()
	if v.w.Header().Set("Retry-After", seconds); v.r.Method == http.MethodGet {
		v.w.Header().Set("Refresh", seconds)
	}
	send(v.w, status, v.render(views.Full(v.r.Method == http.MethodGet)))
}

func (v *visit) render(component templ.Component) []byte {
	return v.renderIn(new(bytes.Buffer), component)
}

// renderIn may return the bytes of its buffer.
func (v *visit) renderIn(html *bytes.Buffer, component templ.Component) []byte {
	if err := component.Render(v.r.Context(), html); err != nil && v.r.Context().Err() == nil {
		slog.Error("a page could not be drawn", "route", chi.RouteContext(v.r.Context()).RoutePattern(), "error", err)
	}
	page := v.server.subPath.inPage(html.Bytes())
	if v.atKiosk() {
		return withoutLinksOut(page)
	}
	return page
}

func send(w http.ResponseWriter, status int, html []byte) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(html) // A visitor who has left needs no answer.
}
