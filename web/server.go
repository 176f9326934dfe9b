// Package web serves a course to browsers: the map, each lesson's page and the socket that keeps it live,
// and the same lessons in a class, on a kiosk and in a widget.
//
// This package has the options and puts the parts together. docs/architecture.md has a diagram of those parts.
package web

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"oplab/internal/lesson/play"
	"oplab/lessons"
	"oplab/web/internal/app"
	"oplab/web/internal/handlers"
)

// Server is an [http.Handler] for a site, at the root or under the path of [Options.URL].
type Server struct{ app *app.App }

// New returns a server that gives each visitor a cluster of their own. It must be closed.
func New(course *lessons.Course, options Options) (*Server, error) {
	described := describe(course)
	if err := options.check(described); err != nil {
		return nil, err
	}
	config, err := options.WithDefaults().config()
	if err != nil {
		return nil, err
	}
	a, err := app.Open(config, described, handlers.New)
	if err != nil {
		return nil, err
	}
	a.WarmUp()
	return &Server{a}, nil
}

func describe(course *lessons.Course) *play.Course {
	described := &play.Course{}
	course.Describe(described)
	return described
}

// SetCourse serves another course from now on.
// Learners keep their places, files and clusters in the lessons that it changes.
func (s *Server) SetCourse(course *lessons.Course) {
	s.app.SetCourse(describe(course))
	s.app.WarmUp()
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.app.Handler.ServeHTTP(w, r) }

// Metrics returns a handler that answers in Prometheus' format.
// It asks for no credentials, so keep it off the public address.
func (s *Server) Metrics() http.Handler {
	return promhttp.HandlerFor(s.app.Metrics.Registry, promhttp.HandlerOpts{})
}

// Shutdown ends every socket, and saves every cluster. An error, which is logged too, means that some work was not
// saved. A second call returns the same error.
func (s *Server) Shutdown() error { return s.app.Close() }

// Close is [Server.Shutdown] for a caller to whom the log is enough.
func (s *Server) Close() { _ = s.Shutdown() }
