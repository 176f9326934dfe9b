package live

import (
	"container/list"
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moby/locker"

	"oplab/sim/shell"
	"oplab/web/internal/store"
)

// ErrFull means that there is no room for another learner or lesson, in number or in bytes.
var ErrFull = errors.New("The lab is full at the moment. Try again in a few minutes.")

// Limits size a server's sessions.
type Limits struct {
	// Learners is how many may be in memory. As many guests may be too.
	Learners int
	// SessionBytes is the memory for all their sessions, and WorkerBytes for the processes that run their commands.
	SessionBytes, WorkerBytes int64
}

// Learners holds the sessions that are in memory, and opens the others from the store.
//
// Locks are taken in this order: a learner's gate, a session's writing lock, the session's lock, its desks' locks.
// Only the first two are ever held during I/O, so a slow save delays its own learner alone.
// The lock mu may be taken inside any of them, and nothing is waited for while it is held.
type Learners struct {
	limit int
	// store is nil for guests.
	store   *store.Store
	memory  *memory
	workers *shell.Workers
	turns   *turns
	// largeSaves has a slot for each large session that may be turned into JSON at one time.
	largeSaves chan struct{}
	// connections holds each *Connection by its secret's digest.
	connections        sync.Map
	connectionLifetime time.Duration

	// gates has a lock for each learner, which is held while their sessions are opened or dropped.
	gates locker.Locker
	// dropping waits for the sessions that are being dropped in the background.
	dropping sync.WaitGroup
	// shedAt is when those who have left were last dropped to free memory, in Unix nanoseconds.
	shedAt atomic.Int64
	// shortage is called when the server's memory is short. Guests have their learners' own.
	shortage func()

	mu   sync.Mutex
	byID map[string]*list.Element
	// byVisit holds *learner, the most recently seen first.
	byVisit list.List
	// evicting counts the learners who have given up their places, and are still being saved.
	evicting int
	closed   bool
}

type learner struct {
	id       string
	sessions map[string]*Session
	evicting bool
}

// NewLearners makes room for a newcomer past the limits by saving and dropping whoever has been away longest.
func NewLearners(limits Limits, saved *store.Store) *Learners {
	l := &Learners{
		limit: limits.Learners, store: saved, memory: newMemory(limits.SessionBytes),
		workers: shell.NewWorkers(shell.WorkerOptions{Memory: limits.WorkerBytes}), turns: newTurns(),
		largeSaves: make(chan struct{}, maxLargeSaves), connectionLifetime: ConnectionLifetime, byID: map[string]*list.Element{},
	}
	l.shortage = l.shed
	return l
}

// Guests returns a place for visitors of whom nothing is saved. It shares l's workers, so it must be closed first.
func (l *Learners) Guests() *Learners {
	return &Learners{
		limit: l.limit, memory: l.memory, shortage: l.shed, workers: l.workers, turns: l.turns, byID: map[string]*list.Element{},
	}
}

func (l *Learners) lock(id string) (unlock func()) {
	l.gates.Lock(id)
	return func() { _ = l.gates.Unlock(id) } // It fails only for a lock that is not held.
}

func (l *Learners) savedPlaces(id string) (map[string]store.Place, error) {
	if l.store == nil {
		return map[string]store.Place{}, nil
	}
	return l.store.Places(id)
}

// Count returns how many learners are in memory.
func (l *Learners) Count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.byID)
}

// Find returns a learner's sessions that are in memory, by lesson. It is nil if the learner is not.
func (l *Learners) Find(id string) map[string]*Session {
	l.mu.Lock()
	defer l.mu.Unlock()
	if who := l.find(id); who != nil {
		return maps.Clone(who.sessions)
	}
	return nil
}

// find is called with the lock.
func (l *Learners) find(id string) *learner {
	if element := l.byID[id]; element != nil {
		return element.Value.(*learner)
	}
	return nil
}

// Places returns how far a learner is in each lesson that they have begun, whether or not that has been saved yet.
func (l *Learners) Places(id string) (map[string]store.Place, error) {
	sessions := l.Find(id)
	places, err := l.savedPlaces(id)
	if err != nil {
		return nil, StorageError{err}
	}
	for lesson, session := range sessions {
		session.mu.Lock()
		places[lesson] = session.place()
		session.mu.Unlock()
	}
	return places, nil
}

// current returns a session that is in memory and is staying there, or nil. It counts as a visit.
func (l *Learners) current(id, lesson string) *Session {
	l.mu.Lock()
	defer l.mu.Unlock()
	who := l.find(id)
	if who == nil || who.sessions[lesson] == nil || who.sessions[lesson].leaving.Load() {
		return nil
	}
	l.byVisit.MoveToFront(l.byID[id])
	who.sessions[lesson].Touch()
	l.dropOldest(who)
	return who.sessions[lesson]
}

// place puts a session in memory, and is called with its learner's gate. With limited, a full server refuses it.
func (l *Learners) place(id string, session *Session, limited bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if limited && (l.closed || l.byID[id] == nil && !l.makeRoom()) {
		return ErrFull
	}
	if l.byID[id] == nil {
		l.byID[id] = l.byVisit.PushFront(&learner{id: id, sessions: map[string]*Session{}})
	}
	l.byVisit.MoveToFront(l.byID[id])
	who := l.find(id)
	who.sessions[session.lesson.ID] = session
	if limited {
		l.dropOldest(who)
	}
	return nil
}

// remove takes a closed session out of memory, and its learner too if that was their last.
func (l *Learners) remove(id string, session *Session) {
	l.mu.Lock()
	defer l.mu.Unlock()
	who := l.find(id)
	if who == nil || who.sessions[session.lesson.ID] != session {
		return
	}
	if delete(who.sessions, session.lesson.ID); len(who.sessions) == 0 {
		l.setEvicting(who, false)
		l.byVisit.Remove(l.byID[id])
		delete(l.byID, id)
	}
}
