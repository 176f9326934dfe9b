// Package web serves a course to browsers: the map, each lesson's page, and the socket that keeps it live.
package web

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/go-chi/httprate"

	"oplab/internal/play"
	"oplab/lessons"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

const (
	// maxLearners is how many visitors' clusters are kept in memory.
	maxLearners = 2000
	// maxNewcomers is how many new visitors one address may bring in a minute: a lecture hall, twice over.
	maxNewcomers = 600
)

// Server is an [http.Handler] for the root of a site.
type Server struct {
	course    play.Course
	learners  *live.Learners
	newcomers *httprate.RateLimiter
	router    chi.Router

	// closing ends the sockets, which an http.Server's Shutdown leaves open.
	closing context.Context
	close   context.CancelFunc
	warming sync.WaitGroup
}

// New returns a server that gives each visitor a cluster of their own.
func New(course *lessons.Course) *Server {
	s := &Server{learners: live.NewLearners(maxLearners), newcomers: httprate.NewRateLimiter(maxNewcomers, time.Minute), router: chi.NewRouter()}
	course.Describe(&s.course)
	s.closing, s.close = context.WithCancel(context.Background())

	s.router.Use(middleware.Recoverer, middleware.StripSlashes, middleware.GetHead, secureHeaders)
	s.router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		problem(w, r, http.StatusNotFound, "There is no page at this address.")
	})
	s.router.Get("/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s.router.Get("/live/{lesson}/{step}", s.serveSocket)
	compressed := s.router.With(middleware.Compress(6))
	compressed.Get("/", s.serveMap)
	compressed.Get("/lessons/{lesson}", s.resumeLesson)
	compressed.Get("/lessons/{lesson}/{step}", s.serveStep)
	compressed.Get("/playground", s.servePlayground)
	compressed.Route("/desk/{lesson}", s.routeDesk)
	compressed.Get("/static/{version}/*", views.ServeAsset)

	s.warming.Go(s.warm)
	return s
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Close ends every socket and drops every cluster.
func (s *Server) Close() {
	s.close()
	s.warming.Wait()
	s.learners.Close()
}

// warm builds each step's starting cluster before a visitor has to wait for it.
func (s *Server) warm() {
	for _, chapter := range s.course.Chapters {
		for _, lesson := range chapter.Lessons {
			for step := 0; step < len(lesson.Steps) && s.closing.Err() == nil; step++ {
				run, err := lesson.Begin(step)
				if err != nil {
					slog.Error("a step could not be prepared", "error", err)
					break
				}
				run.Close()
			}
		}
	}
}

const (
	contentPolicy = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
	// labPolicy is for pages with xterm.js and CodeMirror, which write style elements of their own.
	labPolicy = contentPolicy + "; style-src 'self' 'unsafe-inline'"
)

func secureHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}
