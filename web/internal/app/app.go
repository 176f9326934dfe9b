// Package app holds what all of a server's requests share: the course, the store, the sessions in memory, the classes
// and the limits. It starts those parts, maintains them in the background, and stops them in the right order.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-chi/httprate"

	"oplab/internal/lesson/play"
	"oplab/web/internal/address"
	"oplab/web/internal/class"
	"oplab/web/internal/kubeconfig"
	"oplab/web/internal/learners"
	"oplab/web/internal/replica"
	"oplab/web/internal/store"
)

const (
	// MaxNewcomers is how many new visitors one address may bring in a minute. It is twice a large lecture hall.
	MaxNewcomers = 600
	// MaxGuesses is how many wrong class codes and teacher keys one address may try in a minute.
	MaxGuesses = 120
)

// Config is the checked form of web.Options, which documents the fields. It has no defaults of its own.
type Config struct {
	Data, PeerAddr string
	Site           address.Site
	TeacherKey     string
	EmbedOrigins   []string
	// Kiosk is nil unless the site is for a shared touch screen.
	Kiosk *Kiosk

	Limits     learners.Limits
	Idle, Keep time.Duration
	MaxData    int64
}

// App is safe for concurrent use.
type App struct {
	Config
	// Handler serves the whole site.
	Handler http.Handler

	Store            *store.Store
	Learners, Guests *learners.Registry
	Classes          *class.Classes
	Connections      kubeconfig.Connections
	// Replica is nil unless the database is shared.
	Replica *replica.Replica
	// Newcomers and Guesses count by address.
	Newcomers, Guesses *httprate.RateLimiter
	Metrics            *Metrics
	// ExamSeed returns the seed that chooses the tasks of a new exam.
	ExamSeed func() uint64
	// Running ends when the server stops. That ends the sockets, which an http.Server's Shutdown leaves open.
	Running context.Context

	course     atomic.Pointer[play.Course]
	stop       context.CancelFunc
	background sync.WaitGroup
	// shutDown runs closeAll once.
	shutDown func() error
}

// Open opens the store and starts the background work. The app must be closed. newHandler makes its [App.Handler],
// which must exist before other replicas can forward requests here.
func Open(config Config, course *play.Course, newHandler func(*App) http.Handler) (*App, error) {
	saved, err := store.Open(config.Data, config.MaxData)
	if err != nil {
		return nil, fmt.Errorf("%w (choose another place with --data)", err)
	}
	a := &App{
		Config:    config,
		Store:     saved,
		Learners:  learners.New(config.Limits, saved),
		Classes:   class.New(saved),
		Newcomers: httprate.NewRateLimiter(MaxNewcomers, time.Minute),
		Guesses:   httprate.NewRateLimiter(MaxGuesses, time.Minute),
		ExamSeed:  rand.Uint64,
	}
	a.Guests = a.Learners.Guests()
	a.Metrics = newMetrics(a)
	a.Running, a.stop = context.WithCancel(context.Background())
	a.shutDown = sync.OnceValue(a.closeAll)
	a.course.Store(course)
	a.Handler = newHandler(a)

	if store.IsShared(config.Data) {
		a.Replica, err = replica.Join(saved, cmp.Or(config.PeerAddr, ":0"), tenant{a})
	} else {
		err = a.Classes.Load()
	}
	if err != nil {
		_ = a.Close() // Nothing has been done that could be lost.
		return nil, err
	}
	a.startMaintenance()
	return a, nil
}

// Course returns the course that is served now.
func (a *App) Course() *play.Course { return a.course.Load() }

// SetCourse serves another course from now on. Sessions of the lessons that it changes are saved and opened again.
func (a *App) SetCourse(course *play.Course) {
	a.course.Store(course)
	a.Learners.DropOutdated(course)
	a.Guests.DropOutdated(course)
}

// Close ends every socket, and saves every cluster. An error, which is logged too, means that some work was not saved.
// A second call returns the same error.
func (a *App) Close() error { return a.shutDown() }

func (a *App) closeAll() error {
	a.stop()
	a.background.Wait()
	if a.Replica != nil {
		a.Replica.Close() // This waits for the end of a short outage. What it could not save is reported below.
	}
	err := errors.Join(a.Classes.Close(), a.Guests.Close(), a.Learners.Close(), a.Store.Close())
	if err != nil {
		slog.Error("the server has stopped without saving everything", "error", err)
	}
	return err
}
