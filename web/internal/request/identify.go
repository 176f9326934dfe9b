package request

import (
	"crypto/rand"
	"errors"
	"net/http"
	"strings"

	"oplab/web/internal/app"
	"oplab/web/internal/mode"
	"oplab/web/internal/protocol"
	"oplab/web/internal/secrets"
	"oplab/web/internal/socket"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

// This file has the ways to tell who is asking. Each route gives one of them to Handler.

const (
	// LearnerCookie holds a learner's token.
	LearnerCookie = "oplab"
	// ErasedToken takes a token's place once its browser has been told that its progress was erased. It is not a
	// token, so the next lesson that is opened replaces it. Until then, it stops a page that was asleep from saving
	// its work again.
	ErasedToken = "erased"
)

// Anyone is for a request whose cookies do not count.
func Anyone(*Request) error { return nil }

// Teacher is for the teacher's pages, which check their own cookie.
func Teacher(r *Request) error { return r.RouteTo(app.ClassesKey) }

// Visitor finds a learner by their cookie, or else the guest who is at a kiosk.
func Visitor(r *Request) error {
	if !IsKiosk(r.App, r.R) {
		return r.identifyLearner((*Request).RouteToVisitor)
	}
	r.W = &kioskResponse{ResponseWriter: r.W, front: r.App.Site.SubPath().Before("/")}
	EnterKiosk(r, r.Secret(KioskCookie))
	return r.RouteToVisitor()
}

// VisitorOrWidget also finds the reader of a widget, whose token is in the page's memory and comes in the query.
func VisitorOrWidget(r *Request) error {
	query := r.R.URL.Query()
	if !query.Has("guest") {
		return Visitor(r)
	}
	if !tokenPattern.MatchString(query.Get("guest")) {
		return NotFound("There is no such widget.")
	}
	EnterWidget(r, query.Get("guest"), query.Has("only"))
	return r.RouteToVisitor()
}

// Learner finds a learner by their cookie, and then calls route to choose the replica.
func Learner(route Func) Func {
	return func(r *Request) error { return r.identifyLearner(route) }
}

func (r *Request) identifyLearner(route Func) error {
	if err := r.readCookie(); err != nil {
		return err
	}
	if err := route(r); err != nil {
		return err
	}
	if c := r.App.Classes.Of(r.Learner); c != nil && r.App.Kiosk == nil {
		r.Class = c
		r.Mode = &mode.Class{Roster: c, Learner: r.Learner, Course: r.Course}
	}
	return nil
}

// readCookie sets the token and the learner. A browser whose progress was erased is told so, and starts nothing.
func (r *Request) readCookie() (err error) {
	isLessonSocket := strings.HasPrefix(r.R.URL.Path, "/live/")
	if cookie, _ := r.R.Cookie(LearnerCookie); cookie != nil && cookie.Value == ErasedToken && isLessonSocket {
		return r.sendToErased()
	}
	r.Token = r.Secret(LearnerCookie)
	if r.Token == "" {
		return nil
	}
	r.Learner, err = r.App.Store.Learner(r.Token)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, store.ErrErased):
		return r.sendToErased()
	// The database is down, and this replica has not met the browser. Unless the browser has taken a private link,
	// its learner is the digest of its token.
	case r.App.Replica != nil && r.App.Replica.RouteWithoutDatabase(r.W, r.R, app.LearnerKey+secrets.Digest(r.Token)):
		return ErrAnswered
	}
	return store.Explain(err)
}

// sendToErased answers in a form that the request can take: an error, an update or a redirect.
func (r *Request) sendToErased() error {
	switch {
	case strings.HasPrefix(r.R.URL.Path, "/workspace/"):
		return Refuse(http.StatusGone, "Your progress has been erased.")
	case r.R.Header.Get("Upgrade") != "":
		_ = r.ServeSocket(func(s *socket.Socket) {
			_ = s.Send(r.R.Context(), protocol.Update{Load: views.ErasedURL}) // A page that misses it connects again.
		})
	default:
		_ = r.Redirect(views.ErasedURL)
	}
	return ErrAnswered
}

// Enroll comes before anything that takes memory or storage for the visitor. It counts a newcomer against their
// address, unless they are in a class. It also gives a learner a token if they have none, and renews their cookie.
func (r *Request) Enroll() error {
	isNewcomer := r.Membership() == nil && r.Sessions.Find(r.Learner) == nil
	if isNewcomer && r.App.Newcomers.OnLimit(r.W, r.R, r.Address()) {
		return errTooManyNewcomers
	}
	if r.IsGuest() {
		return nil
	}
	if err := r.GiveToken(); err != nil {
		return err
	}
	r.App.Store.NoteAddress(r.Learner, r.Address())
	return nil
}

// GiveToken gives a learner a token if they have none, and renews their cookie.
func (r *Request) GiveToken() error {
	if r.Token == "" {
		r.Token = rand.Text()
		r.Learner = secrets.Digest(r.Token)
		if err := r.Bring(r.Learner); err != nil {
			return err
		}
	}
	r.SetCookie(LearnerCookie, "/", r.Token, CookieLifetime)
	return nil
}
