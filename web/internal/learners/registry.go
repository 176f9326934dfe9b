// Package learners decides whose sessions are in memory. It opens a session from the store when a visitor asks for
// it, and saves and drops sessions that are idle or whose memory is needed.
//
// A session leaves memory only after its last save has succeeded. If that save fails, the session stays and keeps
// trying. Sessions are opened and dropped under a lock for each learner, so a slow save delays only that learner.
// docs/architecture.md gives the order of the locks.
package learners

import (
	"errors"

	"github.com/moby/locker"

	"oplab/sim/shell"
	"oplab/web/internal/memory"
	"oplab/web/internal/progress"
	"oplab/web/internal/sched"
	"oplab/web/internal/session"
	"oplab/web/internal/store"
)

// Errors that a learner sees.
var (
	// ErrFull means that there is no room for another learner or lesson, in number or in bytes.
	ErrFull = errors.New("The lab is full at the moment. Try again in a few minutes.")
	// ErrTooMuchOpen means that a learner's other open labs leave no room in their share for this one.
	ErrTooMuchOpen = errors.New(
		"Your open labs use all of your share of the server's memory. Close one of them, and try again.")
)

// Limits size a server's sessions.
type Limits struct {
	// Learners is how many learners may be in memory. The same number of guests may be too.
	Learners int
	// SessionBytes is the memory for all their sessions.
	SessionBytes int64
	// WorkerBytes is the memory for the processes that run their commands.
	WorkerBytes int64
	// Threads is how many threads the sessions' scheduled work may use at once. Zero means one.
	Threads int
}

// Visitor is whom a session is opened for. Address is where their request came from.
type Visitor struct{ ID, Address string }

// Registry holds the sessions that are in memory. It is safe for concurrent use.
type Registry struct {
	loader
	index *index
	// locks has a lock for each learner, which is held while their sessions are opened or dropped.
	locks locker.Locker
}

// New returns a registry that saves its learners in a store. It must be closed.
func New(limits Limits, saved *store.Store) *Registry {
	r := &Registry{}
	r.index = newIndex(limits.Learners, r.dropLeaving)
	r.loader = loader{
		store:      saved,
		budget:     memory.NewBudget(limits.SessionBytes, r.index.evictAbsent),
		workers:    shell.NewWorkers(shell.WorkerOptions{Memory: limits.WorkerBytes}),
		scheduler:  sched.New(max(1, limits.Threads)),
		largeSaves: session.NewSaveLimiter(),
	}
	return r
}

// Guests returns a registry for visitors of whom nothing is saved. It shares r's memory, workers and scheduler,
// so it must be closed before r.
func (r *Registry) Guests() *Registry {
	guests := &Registry{loader: r.loader, index: newIndex(r.index.limit, nil)}
	guests.store = nil
	return guests
}

func (r *Registry) lock(id string) (unlock func()) {
	r.locks.Lock(id)
	return func() { _ = r.locks.Unlock(id) } // Unlock fails only for a lock that is not held.
}

// Count returns how many learners are in memory.
func (r *Registry) Count() int { return r.index.count() }

// MemoryUsed returns the bytes that the sessions of learners and guests are estimated to take.
func (r *Registry) MemoryUsed() int64 { return r.budget.Used() }

// SchedulerStats returns the totals for the sessions of learners and guests.
func (r *Registry) SchedulerStats() sched.Stats { return r.scheduler.Stats() }

// Find returns a learner's sessions that are in memory, by lesson. It returns nil if the learner has none.
func (r *Registry) Find(id string) map[string]*session.Session {
	entries := r.index.find(id)
	if entries == nil {
		return nil
	}
	sessions := make(map[string]*session.Session, len(entries))
	for lesson, e := range entries {
		sessions[lesson] = e.Session
	}
	return sessions
}

// Places returns how far a learner is in each lesson that they have begun, whether or not that has been saved yet.
func (r *Registry) Places(id string) (map[string]progress.Place, error) {
	// A session that is dropped after this line has been saved, so no lesson can be missed.
	entries := r.index.find(id)
	places, err := r.savedPlaces(id)
	if err != nil {
		return nil, err
	}
	for lesson, e := range entries {
		places[lesson] = e.Place()
	}
	return places, nil
}
