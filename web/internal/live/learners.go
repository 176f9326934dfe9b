package live

import (
	"container/list"
	"errors"
	"maps"
	"sync"
	"time"

	"oplab/internal/play"
	"oplab/sim/shell"
)

// forgetAfter is how long a learner with no page open is kept.
const forgetAfter = 24 * time.Hour

// ErrFull means that every learner in memory has a page open.
var ErrFull = errors.New("The lab is full at the moment. Try again in a few minutes.")

// Learners holds every visitor's sessions, by the random token in their cookie.
type Learners struct {
	limit   int
	workers *shell.Workers

	mu      sync.Mutex
	byToken map[string]*list.Element
	// byVisit holds *learner, the most recently seen first.
	byVisit list.List
}

type learner struct {
	token    string
	seen     time.Time
	sessions map[string]*Session
	// lesson is the one that they opened last.
	lesson string
}

// NewLearners makes room for a newcomer past the limit by forgetting whoever has been away longest.
func NewLearners(limit int) *Learners {
	return &Learners{limit: limit, workers: shell.NewWorkers(shell.WorkerOptions{}), byToken: map[string]*list.Element{}}
}

// Find returns a learner's sessions by lesson, and the lesson that they opened last. A stranger has none.
func (l *Learners) Find(token string) (sessions map[string]*Session, last string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	element := l.byToken[token]
	if element == nil {
		return nil, ""
	}
	who := element.Value.(*learner)
	return maps.Clone(who.sessions), who.lesson
}

// Session returns a learner's session of a lesson. If there is none, it begins one at the given step.
func (l *Learners) Session(token string, lesson *play.Lesson, step int) (session *Session, begun bool, err error) {
	sessions, _ := l.Find(token)
	if session = sessions[lesson.ID]; session == nil {
		// The first run of a step builds its start, which must not hold up other learners.
		run, err := lesson.Begin(step)
		if err != nil {
			return nil, false, err
		}
		if session = newSession(run); lesson.HasLab() {
			session.openLab(l.workers.Desk)
		}
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	element := l.byToken[token]
	if element == nil {
		if !l.makeRoom() {
			return nil, false, ErrFull
		}
		element = l.byVisit.PushFront(&learner{token: token, sessions: map[string]*Session{}})
		l.byToken[token] = element
	}
	l.byVisit.MoveToFront(element)
	who := element.Value.(*learner)
	if who.seen = time.Now(); lesson.ID != play.PlaygroundID {
		who.lesson = lesson.ID
	}
	if begun = who.sessions[lesson.ID] == nil; begun {
		who.sessions[lesson.ID] = session
	}
	return who.sessions[lesson.ID], begun, nil
}

func (l *Learners) makeRoom() bool {
	for range l.byVisit.Len() {
		oldest := l.byVisit.Back()
		who := oldest.Value.(*learner)
		switch {
		case l.byVisit.Len() < l.limit && time.Since(who.seen) < forgetAfter:
			return true
		case who.present():
			who.seen = time.Now()
			l.byVisit.MoveToFront(oldest)
		default:
			l.forget(oldest)
		}
	}
	return l.byVisit.Len() < l.limit
}

func (who *learner) present() bool {
	for _, session := range who.sessions {
		if session.watched() {
			return true
		}
	}
	return false
}

func (l *Learners) forget(element *list.Element) {
	who := l.byVisit.Remove(element).(*learner)
	delete(l.byToken, who.token)
	for _, session := range who.sessions {
		session.close()
	}
}

// Close forgets everyone, and ends the processes that ran their lines.
func (l *Learners) Close() {
	defer l.workers.Close()
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.byVisit.Len() > 0 {
		l.forget(l.byVisit.Back())
	}
}
