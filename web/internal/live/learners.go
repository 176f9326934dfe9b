package live

import (
	"container/list"
	"errors"
	"maps"
	"sync"
	"time"

	"oplab/internal/play"
	"oplab/sim/shell"
	"oplab/web/internal/store"
)

// ErrFull means that every learner in memory has a page open, or has just had one.
var ErrFull = errors.New("The lab is full at the moment. Try again in a few minutes.")

// Learners holds the sessions that are in memory, and opens the others from the store.
type Learners struct {
	limit int
	// store is nil for guests.
	store   *store.Store
	workers *shell.Workers
	turns   *turns
	// connections holds each *Connection by its secret's digest.
	connections        sync.Map
	connectionLifetime time.Duration

	mu   sync.Mutex
	byID map[string]*list.Element
	// byVisit holds *learner, the most recently seen first.
	byVisit list.List
}

type learner struct {
	id       string
	sessions map[string]*Session
}

// NewLearners makes room for a newcomer past the limit by saving and dropping whoever has been away longest.
func NewLearners(limit int, saved *store.Store) *Learners {
	return &Learners{
		limit: limit, connectionLifetime: ConnectionLifetime,
		store: saved, turns: newTurns(), workers: shell.NewWorkers(shell.WorkerOptions{}), byID: map[string]*list.Element{},
	}
}

// Guests returns a place for visitors of whom nothing is saved. It shares l's workers, so it must be closed first.
func (l *Learners) Guests(limit int) *Learners {
	return &Learners{limit: limit, workers: l.workers, turns: l.turns, byID: map[string]*list.Element{}}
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
	if element := l.byID[id]; element != nil {
		return maps.Clone(element.Value.(*learner).sessions)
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

// Session returns a learner's session of a lesson: the one in memory, the one that was saved, or else one of a run from begin.
func (l *Learners) Session(id string, lesson *play.Lesson, begin func() (play.Run, error)) (session *Session, err error) {
	if session = l.Find(id)[lesson.ID]; session != nil && session.leaving.Load() {
		session.Close()
	}
	if session == nil || session.Closed() {
		// The first run of a step builds its start, which must not hold up other learners.
		if session, err = l.open(id, lesson, begin); err != nil {
			return nil, err
		}
	}
	return l.admit(id, session, nil)
}

// Replace puts a new run in the place of a session, unless another tab has done so already.
func (l *Learners) Replace(id string, old *Session, run play.Run) error {
	session, err := l.sessionOf(id, old.lesson, run)
	if err == nil {
		_, err = l.admit(id, session, old)
	}
	return err
}

// admit returns the session that is in place afterwards.
func (l *Learners) admit(id string, session, replaces *Session) (*Session, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	element := l.byID[id]
	if session.leaving.Load() || session.Closed() {
		session.Close()
		return session, nil // It was dropped a moment ago, so its page will load again.
	}
	if element == nil {
		if !l.makeRoom() {
			session.Close()
			return nil, ErrFull
		}
		element = l.byVisit.PushFront(&learner{id: id, sessions: map[string]*Session{}})
		l.byID[id] = element
	}
	l.byVisit.MoveToFront(element)
	who, lesson := element.Value.(*learner), session.lesson.ID
	session.Touch()
	switch current := who.sessions[lesson]; {
	case current == nil || current == session:
	case current == replaces || current.leaving.Load():
		current.Close()
	default:
		session.Close()
		return current, nil
	}
	who.sessions[lesson] = session
	l.dropOldest(who)
	return session, nil
}

func (l *Learners) makeRoom() bool {
	for tries := l.byVisit.Len(); tries > 0 && l.byVisit.Len() >= l.limit; tries-- {
		if oldest := l.byVisit.Back(); oldest.Value.(*learner).needed() {
			l.byVisit.MoveToFront(oldest)
		} else {
			l.forget(oldest)
		}
	}
	return l.byVisit.Len() < l.limit
}

func (who *learner) needed() bool {
	for _, session := range who.sessions {
		if session.needed() {
			return true
		}
	}
	return false
}

func (l *Learners) forget(element *list.Element) {
	who := l.byVisit.Remove(element).(*learner)
	delete(l.byID, who.id)
	for _, session := range who.sessions {
		session.Close()
	}
}

// Away saves and drops some learners' sessions, and opens none until change has returned. Their open pages load again.
func (l *Learners) Away(change func() error, ids ...string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range ids {
		if element := l.byID[id]; element != nil {
			l.forget(element)
		}
	}
	if err := change(); err != nil {
		return StorageError{err}
	}
	return nil
}

// Forget saves and drops a learner's sessions, and reports whether there were any.
func (l *Learners) Forget(id string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	element := l.byID[id]
	if element != nil {
		l.forget(element)
	}
	return element != nil
}

// Follow saves and drops the sessions of lessons that are not the course's any more. Their open pages load again.
func (l *Learners) Follow(course *play.Course) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, element := range l.byID {
		maps.DeleteFunc(element.Value.(*learner).sessions, func(id string, session *Session) bool {
			outdated := session.lesson != course.Lesson(id)
			if outdated {
				session.Close()
			}
			return outdated
		})
	}
}

// Close saves and drops everyone, and ends the processes that ran their lines.
func (l *Learners) Close() {
	if l.store != nil {
		defer l.workers.Close()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.byVisit.Len() > 0 {
		l.forget(l.byVisit.Back())
	}
}
