package request

import (
	"bytes"
	"errors"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"oplab/web/internal/learners"
	"oplab/web/internal/replica"
	"oplab/web/internal/socket"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

// The parts of the Content-Security-Policy header.
const (
	OwnContentPolicy = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; " +
		"form-action 'self'"
	// DefaultPolicy also forbids framing.
	DefaultPolicy = OwnContentPolicy + "; frame-ancestors 'none'"
	// LabStyles is added for pages with xterm.js and CodeMirror, which write style elements of their own.
	LabStyles = "; style-src 'self' 'unsafe-inline'"
)

// The methods that respond return nil, so that a handler can return their result.

// Show responds with a page that has no cluster. In a class, the page comes with the class's bar.
func (r *Request) Show(page templ.Component) error {
	if member := r.Membership(); member != nil {
		page = views.InClass(member, page)
	}
	return r.ShowAlone(http.StatusOK, page)
}

// ShowAlone responds with a page as it is.
func (r *Request) ShowAlone(status int, page templ.Component) error {
	return r.SendHTML(status, r.Render(page))
}

// SendHTML responds with the result of [Request.Render].
func (r *Request) SendHTML(status int, html []byte) error {
	r.W.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.W.Header().Set("Cache-Control", "no-store")
	r.W.WriteHeader(status)
	_, _ = r.W.Write(html) // A visitor who has left needs no answer.
	return nil
}

// SendFile responds with a download. Its type keeps a browser from showing a learner's file as a page.
func (r *Request) SendFile(name string, data []byte) error {
	r.W.Header().Set("Cache-Control", "no-store")
	r.W.Header().Set("Content-Type", "application/octet-stream")
	r.W.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	_, _ = r.W.Write(data) // A visitor who has left needs no answer.
	return nil
}

// Redirect responds by sending the browser to a path of the site.
func (r *Request) Redirect(path string) error {
	r.W.Header().Set("Cache-Control", "no-store")
	http.Redirect(r.W, r.R, r.App.Site.SubPath().Before(path), http.StatusSeeOther)
	return nil
}

// ServeSocket responds with a socket, which lasts until serve returns or the visitor's work moves to another replica.
func (r *Request) ServeSocket(serve func(*socket.Socket)) error {
	s, err := socket.Accept(r.W, r.R, r.App.Site.SubPath())
	if err != nil {
		return ErrAnswered
	}
	defer s.Close()
	r.whenMoved(s.Close)
	r.App.Metrics.Sockets.Inc()
	defer r.App.Metrics.Sockets.Dec()
	serve(s)
	return nil
}

// CheckOrigin refuses a socket that another site's page has opened. ServeSocket checks that too, so this is only for
// a handler that does costly work before it calls ServeSocket.
func (r *Request) CheckOrigin() error {
	origin, err := url.Parse(r.R.Header.Get("Origin"))
	if err != nil || origin.String() != "" && !strings.EqualFold(origin.Host, r.R.Host) {
		return Refuse(http.StatusForbidden, "This socket is only for Operator Lab's own pages.")
	}
	return nil
}

// Render returns the HTML of a component, as this visitor is to get it.
func (r *Request) Render(component templ.Component) []byte {
	var html bytes.Buffer
	ctx := r.R.Context()
	if err := component.Render(ctx, &html); err != nil && ctx.Err() == nil {
		slog.Error("a page could not be drawn", "route", chi.RouteContext(ctx).RoutePattern(), "error", err)
	}
	return r.Rewrite(html.Bytes())
}

// Rewrite adds the site's sub-path to the addresses in some HTML. On a kiosk, it also removes links to other sites.
func (r *Request) Rewrite(html []byte) []byte {
	html = r.App.Site.SubPath().InPage(html)
	if r.AtKiosk() {
		return withoutLinksOut(html)
	}
	return html
}

func (r *Request) showError(err error) {
	refused, isRefusal := errors.AsType[refusal](err)
	switch {
	case errors.Is(err, ErrAnswered):
	case isRefusal:
		r.showProblem(refused.status, refused.message)
	case errors.Is(err, learners.ErrFull):
		r.showFull(http.StatusServiceUnavailable)
	case errors.Is(err, errTooManyNewcomers):
		r.showFull(http.StatusTooManyRequests)
	case errors.Is(err, learners.ErrTooMuchOpen):
		r.showProblem(http.StatusInsufficientStorage, err.Error())
	case errors.As(err, new(store.Error)) || errors.Is(err, replica.ErrUnreachable):
		r.showProblem(http.StatusServiceUnavailable, err.Error())
	default:
		slog.Error("a page could not be prepared", "error", err)
		r.showProblem(http.StatusInternalServerError, InternalError)
	}
}

func (r *Request) showProblem(status int, message string) {
	_ = r.ShowAlone(status, views.Problem(status, message))
}

// showFull answers a newcomer to a full lab. After a GET, the page asks again by itself.
func (r *Request) showFull(status int) {
	const seconds = "30"
	r.App.Metrics.TurnedAway.Inc()
	r.W.Header().Set("Retry-After", seconds)
	retries := r.R.Method == http.MethodGet
	if retries {
		r.W.Header().Set("Refresh", seconds)
	}
	_ = r.ShowAlone(status, views.Full(retries))
}
