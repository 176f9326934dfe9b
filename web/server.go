// Package web serves a course to browsers: the map, each lesson's page, and the socket that keeps it live.
package web

import (
	"context"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/go-chi/httprate"

	"oplab/internal/play"
	"oplab/lessons"
	"oplab/web/internal/live"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

const (
	// maxLearners is how many visitors' clusters are kept in memory.
	maxLearners = 2000
	// maxNewcomers is how many new visitors one address may bring in a minute: a lecture hall, twice over.
	maxNewcomers = 600
)

// Options say where a server keeps things.
type Options struct {
	// Data is the folder for learners' progress. If it is empty, that lasts only as long as the server.
	Data string
}

// Server is an [http.Handler] for the root of a site.
type Server struct {
	course    atomic.Pointer[play.Course]
	store     *store.Store
	learners  *live.Learners
	newcomers *httprate.RateLimiter
	router    chi.Router
	// examSeed decides each sitting's tasks.
	examSeed func() uint64

	// closing ends the sockets, which an http.Server's Shutdown leaves open.
	closing context.Context
	close   context.CancelFunc
	warming sync.WaitGroup
}

// New returns a server that gives each visitor a cluster of their own. It must be closed.
func New(course *lessons.Course, options Options) (*Server, error) {
	s, err := open(options)
	if err == nil {
		s.SetCourse(course)
	}
	return s, err
}

func open(options Options) (*Server, error) {
	saved, err := store.Open(options.Data)
	if err != nil {
		return nil, err
	}
	s := &Server{
		store: saved, learners: live.NewLearners(maxLearners, saved),
		newcomers: httprate.NewRateLimiter(maxNewcomers, time.Minute), router: chi.NewRouter(), examSeed: rand.Uint64,
	}
	s.closing, s.close = context.WithCancel(context.Background())
	s.route()
	return s, nil
}

func (s *Server) route() {
	s.router.Use(middleware.Recoverer, middleware.StripSlashes, middleware.GetHead, secureHeaders, http.NewCrossOriginProtection().Handler)
	s.router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		problem(w, r, http.StatusNotFound, "There is no page at this address.")
	})
	s.router.Get("/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s.router.Get("/live/{lesson}/{step}", s.visit(s.serveSocket))

	r := s.router.With(middleware.Compress(6))
	r.Get("/static/{version}/*", views.ServeAsset)
	r.Get("/", s.visit(s.serveMap))
	r.Get("/lessons/{lesson:[^_].*}", s.ofLesson(resumeLesson))
	r.Get("/lessons/{lesson:[^_].*}/{step}", s.visit(s.serveStep))
	r.Get("/finished/{lesson:[^_].*}", s.ofLesson(serveEnding))
	r.Get("/playground", s.visit(s.servePlayground))
	r.Get("/glossary", s.visit(serveGlossary))
	r.Get("/cheat-sheet", s.visit(serveCheatSheet))
	r.Route("/desk/{lesson}", s.routeDesk)
	r.Route("/exam", s.routeExam)
	r.Route("/review", s.routeReview)
	r.Route("/progress", s.routeProgress)
}

// SetCourse serves another course from now on. Learners keep their places, files and clusters in the lessons that it changes.
func (s *Server) SetCourse(course *lessons.Course) {
	outline := s.use(course)
	s.warming.Go(func() { s.warm(outline) })
}

func (s *Server) use(course *lessons.Course) *play.Course {
	outline := &play.Course{}
	course.Describe(outline)
	s.course.Store(outline)
	s.learners.Follow(outline)
	return outline
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Close ends every socket, and saves every cluster.
func (s *Server) Close() {
	s.close()
	s.learners.Close()
	if err := s.store.Close(); err != nil {
		slog.Error("the database could not be closed", "error", err)
	}
	s.warming.Wait()
}

// warm builds each step's starting cluster before a visitor has to wait for it.
func (s *Server) warm(course *play.Course) {
	for _, lesson := range course.Lessons() {
		for step := 0; step < len(lesson.Steps) && s.closing.Err() == nil && s.course.Load() == course; step++ {
			run, err := lesson.Begin(step)
			if err != nil {
				slog.Error("a step could not be prepared", "error", err)
				break
			}
			run.Close()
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
