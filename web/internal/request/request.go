// Package request is one HTTP request together with who made it. It identifies the visitor, sends the request to the
// replica that holds their work, and turns a handler's page or error into a response.
package request

import (
	"cmp"
	"net"
	"net/http"
	"regexp"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/httprate"

	"oplab/internal/lesson/play"
	"oplab/web/internal/app"
	"oplab/web/internal/class"
	"oplab/web/internal/classroom"
	"oplab/web/internal/learners"
	"oplab/web/internal/mode"
	"oplab/web/internal/replica"
	"oplab/web/internal/views"
)

// CookieLifetime is a year, in seconds.
const CookieLifetime = 365 * 24 * 60 * 60

const maxFormBytes = 8 << 10

var tokenPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// Request is one request. It belongs to the goroutine that serves it.
type Request struct {
	App *app.App
	W   http.ResponseWriter
	R   *http.Request
	// Course is the course as it stood when the request arrived.
	Course *play.Course

	// Token and Learner are empty for a browser with no cookie. A guest has both.
	Token, Learner string
	// Sessions is where the visitor's sessions are: among the app's learners, or among its guests.
	Sessions *learners.Registry
	Mode     mode.Mode
	// Class is nil unless the mode is a [mode.Class].
	Class *class.Class

	// holds keep keys at this replica while the request lasts.
	holds []*replica.Hold
}

// Func is one stage of serving a request. If it returns an error, that error becomes the response.
type Func func(*Request) error

// Handler returns an HTTP handler that calls identify and then handle.
func Handler(a *app.App, identify, handle Func) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		req := &Request{App: a, W: w, R: r, Course: a.Course(), Sessions: a.Learners, Mode: mode.Site{}}
		defer req.releaseHolds()
		err := identify(req)
		if err == nil {
			err = handle(req)
		}
		if err != nil {
			req.showError(err)
		}
	}
}

// Param returns a part of the route's path.
func (r *Request) Param(name string) string { return chi.URLParam(r.R, name) }

// Field returns a value of the form or of the query.
func (r *Request) Field(name string) string {
	r.R.Body = http.MaxBytesReader(r.W, r.R.Body, maxFormBytes)
	return r.R.FormValue(name)
}

// Secret returns a cookie's value, if that value has the form of a token.
func (r *Request) Secret(cookieName string) string {
	if cookie, _ := r.R.Cookie(cookieName); cookie != nil && tokenPattern.MatchString(cookie.Value) {
		return cookie.Value
	}
	return ""
}

// SetCookie sets a cookie that scripts cannot read. A lifetime of 0 lasts until the browser closes, and -1 deletes it.
func (r *Request) SetCookie(name, path, value string, lifetime int) {
	http.SetCookie(r.W, &http.Cookie{
		Name:     name,
		Value:    value,
		Path:     cmp.Or(strings.TrimSuffix(r.App.Site.SubPath().Before(path), "/"), "/"),
		MaxAge:   lifetime,
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   r.R.URL.Scheme == "https",
	})
}

// Address returns the network address by which limits are counted.
func (r *Request) Address() string {
	host, _, _ := net.SplitHostPort(r.R.RemoteAddr)
	return httprate.CanonicalizeIP(host)
}

// Origin returns the site's address as the visitor knows it.
func (r *Request) Origin() string { return r.App.Site.Origin(r.R) }

// Visitor returns whom to open a session for.
func (r *Request) Visitor() learners.Visitor {
	return learners.Visitor{ID: r.Learner, Address: r.Address()}
}

// IsGuest reports whether nothing of the visitor is saved.
func (r *Request) IsGuest() bool { return r.Sessions == r.App.Guests }

// AtKiosk reports whether the visitor is at a kiosk's screen.
func (r *Request) AtKiosk() bool {
	_, is := r.Mode.(*mode.Kiosk)
	return is
}

// Membership returns nil outside a class.
func (r *Request) Membership() *classroom.Membership {
	if r.Class == nil {
		return nil
	}
	return r.Class.Membership(r.Learner)
}

// Journey returns how far the visitor is in the course.
func (r *Request) Journey() (views.Journey, error) {
	places, err := r.Sessions.Places(r.Learner)
	return views.NewJourney(r.Course, places), err
}

// Lesson returns the lesson with an id, if the visitor's mode offers it.
func (r *Request) Lesson(id string) (*play.Lesson, error) {
	if lesson := r.Course.Lesson(id); lesson != nil && r.Mode.Offers(id) {
		return lesson, nil
	}
	return nil, NoLesson(id)
}
