// Package web serves a course to browsers: the map, each lesson's page and the socket that keeps it live,
// and the same lessons in a class, on a kiosk and in a widget.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/go-chi/httprate"

	"oplab/internal/lesson/play"
	"oplab/internal/limits/capacity"
	"oplab/lessons"
	"oplab/web/internal/class"
	"oplab/web/internal/live"
	"oplab/web/internal/replica"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

const (
	// guestIdle is how long a widget's or a kiosk's cluster outlasts its page.
	guestIdle = 10 * time.Minute
	// maxNewcomers is how many new visitors one address may bring in a minute: a lecture hall, twice over.
	maxNewcomers = 600
	// maxGuesses is how many wrong class codes and teacher keys one address may try in a minute.
	maxGuesses = 120
)

// Server is an [http.Handler] for a site, at the root or under the path of [Options.URL].
type Server struct {
	options Options
	// public is the URL of the options, which may be empty.
	public             *url.URL
	subPath            subPath
	course             atomic.Pointer[play.Course]
	store              *store.Store
	learners, guests   *live.Learners
	classes            *class.Classes
	newcomers, guesses *httprate.RateLimiter
	router             chi.Router
	metrics            metrics
	// replica is nil unless the database is shared.
	replica *replica.Replica
	// examSeed decides each sitting's tasks.
	examSeed func() uint64

	// closing ends the sockets, which an http.Server's Shutdown leaves open.
	closing context.Context
	close   context.CancelFunc
	chores  sync.WaitGroup
	// unsaved is what went wrong as the server stopped.
	stopping sync.Once
	unsaved  error
}

// New returns a server that gives each visitor a cluster of their own. It must be closed.
func New(course *lessons.Course, options Options) (*Server, error) {
	outline := &play.Course{}
	course.Describe(outline)
	if err := options.check(outline); err != nil {
		return nil, err
	}
	s, err := open(options)
	if err == nil {
		s.SetCourse(course)
	}
	return s, err
}

func open(options Options) (*Server, error) {
	options = options.WithDefaults()
	public, err := url.Parse(strings.TrimSuffix(options.URL, "/"))
	if err != nil {
		return nil, err
	}
	saved, err := store.Open(options.Data, options.MaxData)
	if err != nil {
		return nil, fmt.Errorf("%w (choose another place with --data)", err)
	}
	plan := capacity.Divide(options.MaxMemory)
	limits := live.Limits{Learners: options.MaxLearners, SessionBytes: plan.Sessions, WorkerBytes: plan.Workers}
	s := &Server{
		options: options, public: public, subPath: subPath(public.Path),
		store: saved, classes: class.New(saved), learners: live.NewLearners(limits, saved), router: chi.NewRouter(), examSeed: rand.Uint64,
		newcomers: httprate.NewRateLimiter(maxNewcomers, time.Minute), guesses: httprate.NewRateLimiter(maxGuesses, time.Minute),
	}
	s.guests, s.metrics = s.learners.Guests(), s.newMetrics()
	s.closing, s.close = context.WithCancel(context.Background())
	s.route()
	if store.IsShared(options.Data) {
		s.replica, err = replica.Join(saved, cmp.Or(options.PeerAddr, ":0"), tenant{s})
	} else {
		err = s.classes.Load()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.startChores()
	return s, nil
}

func (s *Server) route() {
	s.router.Use(s.watch, secureHeaders, s.atTheDoor, middleware.StripSlashes, middleware.GetHead, http.NewCrossOriginProtection().Handler)
	s.router.NotFound(s.visit(func(*visit) error { return notFound("There is no page at this address.") }))
	s.router.Get("/healthz", serveLiveness)
	s.router.Get("/readyz", s.serveReadiness)
	s.router.Get("/live/{lesson}/{step}", s.as(s.learnerOrWidget, s.serveSocket))

	s.router.HandleFunc(apiRoot+"/*", s.as(anyone, s.serveAPI))
	s.router.HandleFunc(apiRoot, s.as(anyone, s.serveAPI))

	r := s.router.With(middleware.Compress(6))
	r.Get("/static/{version}/*", views.ServeAsset)
	r.Get("/", s.visit(s.serveFront))
	r.Get("/kiosk", s.visit(s.serveKioskMenu))
	r.Get("/lessons/{lesson:[^_].*}", s.ofLesson(resumeLesson))
	r.Get("/lessons/{lesson:[^_].*}/{step}", s.visit(s.serveStep))
	r.Get("/finished/{lesson:[^_].*}", s.ofLesson(serveEnding))
	r.Post("/finished/{lesson:[^_].*}", s.visit(s.replayLesson))
	r.Route("/desk/{lesson}", s.routeDesk)
	r.Route("/embed", s.routeWidget)
	r.Get("/embed.js", views.ServeLoader)
	r.Route("/continue/{guest}/{lesson}/{step}", s.routeHandover)

	r = r.With(s.notAtKiosk)
	r.Get("/playground", s.visit(s.servePlayground))
	r.Get("/glossary", s.visit(serveGlossary))
	r.Get("/cheat-sheet", s.visit(serveCheatSheet))
	r.Get("/share/{lesson:[^_].*}/{step}", s.visit(s.serveSnippet))
	r.Route("/cluster/{lesson}", s.routeCluster)
	r.Get(sharedRoot+"{code}", s.visit(s.serveShared))
	r.Post(sharedRoot+"{code}", s.visit(s.serveShared))
	r.Route("/exam", s.routeExam)
	r.Route("/review", s.routeReview)
	r.Route("/progress", s.routeProgress)
	r.Route("/join", s.routeJoin)
	r.Route("/class", s.routeClass)
	r.Route("/teach", s.routeTeach)
}

// SetCourse serves another course from now on. Learners keep their places, files and clusters in the lessons that it changes.
func (s *Server) SetCourse(course *lessons.Course) {
	outline := s.use(course)
	s.chores.Go(func() { s.warm(outline) })
}

func (s *Server) use(course *lessons.Course) *play.Course {
	outline := &play.Course{}
	course.Describe(outline)
	s.course.Store(outline)
	s.learners.Follow(outline)
	s.guests.Follow(outline)
	return outline
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Close is [Server.Shutdown] for a caller that needs only the log's word of a failure.
func (s *Server) Close() { _ = s.Shutdown() }

// Shutdown ends every socket, and saves every cluster. An error, which is logged too, means that some work was not saved.
// A second call returns the same.
func (s *Server) Shutdown() error {
	s.stopping.Do(func() {
		s.close()
		s.chores.Wait()
		if s.replica != nil {
			s.replica.Close() // It waits out a short outage. What it could not save is reported below.
		}
		errs := []error{s.classes.Close(), s.guests.Close(), s.learners.Close(), s.store.Close()}
		if s.unsaved = errors.Join(errs...); s.unsaved != nil {
			slog.Error("the server has stopped without saving everything", "error", s.unsaved)
		}
	})
	return s.unsaved
}

// warm builds each step's starting cluster before a visitor has to wait for it.
func (s *Server) warm(course *play.Course) {
	began := time.Now()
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
	if s.closing.Err() == nil && s.course.Load() == course {
		slog.Info("every step is ready", "took", time.Since(began).Round(time.Millisecond))
	}
}

const (
	ownContent    = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'"
	contentPolicy = ownContent + "; frame-ancestors 'none'"
	// labStyles is added for pages with xterm.js and CodeMirror, which write style elements of their own.
	labStyles = "; style-src 'self' 'unsafe-inline'"
)

func secureHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Permissions-Policy", "camera=(), geolocation=(), microphone=()")
		next.ServeHTTP(w, r)
	})
}
