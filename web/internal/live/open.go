package live

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/limits/allowance"
	"oplab/internal/limits/budget"
	"oplab/web/internal/store"
)

// StorageError is a failure of the database, in a sentence for the learner.
type StorageError struct{ Err error }

func (e StorageError) Error() string {
	if errors.As(e.Err, new(store.BudgetError)) {
		return fmt.Sprintf("This cannot be stored, because %s. Nothing has been removed.", store.Cause(e.Err))
	}
	return fmt.Sprintf("Saved progress is out of reach, because %s. Nothing has been removed.", store.Cause(e.Err))
}

// Unwrap returns the database's own error.
func (e StorageError) Unwrap() error { return e.Err }

// ErrNotBegun means that a learner has nothing of a lesson, in memory or saved.
var ErrNotBegun = errors.New("the learner has not begun the lesson")

// Session returns a visitor's session of a lesson: the one in memory, the one that was saved, or else one of a run from begin.
func (l *Learners) Session(v Visitor, lesson *play.Lesson, begin func() (play.Run, error)) (*Session, error) {
	if session := l.current(v.ID, lesson.ID); session != nil {
		return session, nil
	}
	defer l.lock(v.ID)()
	if session := l.reclaim(v.ID, lesson.ID); session != nil {
		return session, nil
	}
	session, err := l.open(v, lesson, begin, true)
	if err != nil {
		return nil, err
	}
	if err := l.place(v.ID, session, true); err != nil {
		session.abandon()
		return nil, err
	}
	return session, nil
}

// reclaim keeps a session in memory that was chosen to go, and has not gone yet. It is called with the learner's gate.
func (l *Learners) reclaim(id, lesson string) *Session {
	if session := l.Find(id)[lesson]; session != nil {
		session.leaving.Store(false)
		session.asleep.Store(false)
	}
	return l.current(id, lesson)
}

// Borrow calls use with a learner's session of a lesson, however full the server is. If that had to be opened from the store,
// it is saved and dropped again. use must not open or drop any session of that learner.
func (l *Learners) Borrow(id string, lesson *play.Lesson, use func(*Session) error) error {
	defer l.lock(id)()
	if session := l.Find(id)[lesson.ID]; session != nil {
		return use(session)
	}
	session, err := l.open(Visitor{ID: id}, lesson, func() (play.Run, error) { return nil, ErrNotBegun }, false)
	if err != nil {
		return err
	}
	session.leaving.Store(true) // So a request of the learner's own waits at the gate.
	if err := l.place(id, session, false); err != nil {
		return err
	}
	defer func() { _ = l.drop(id, session) }() // If it cannot be saved, it stays and keeps trying.
	return use(session)
}

// Replace puts a new run in the place of a session, unless another tab has done so already.
func (l *Learners) Replace(v Visitor, old *Session, run play.Run) error {
	defer l.lock(v.ID)()
	places, err := l.savedPlaces(v.ID)
	current := l.Find(v.ID)[old.lesson.ID]
	if err != nil || current != nil && current != old {
		run.Close()
		return wrapStorage(err)
	}
	session := l.newSession(v.ID, old.lesson, run, places[old.lesson.ID], l.accountOf(v, places))
	old.abandon()
	session.saveAgain()
	return l.place(v.ID, session, false)
}

func wrapStorage(err error) error {
	if err == nil {
		return nil
	}
	return StorageError{err}
}

func (l *Learners) accountOf(v Visitor, saved map[string]store.Place) *budget.Account {
	if l.store == nil {
		return l.memory.guestAccount(v)
	}
	return l.memory.learnerAccount(v, saved)
}

// open makes a session from what the visitor saved. If there is nothing, or it cannot be read, begin gives the run.
// With limited, it must fit the budget for memory. It is called with the visitor's gate.
func (l *Learners) open(v Visitor, lesson *play.Lesson, begin func() (play.Run, error), limited bool) (_ *Session, err error) {
	places, err := l.savedPlaces(v.ID)
	if err != nil {
		return nil, StorageError{err}
	}
	account := l.accountOf(v, places)
	defer func() {
		if err != nil {
			account.Close()
		}
	}()
	admit := func(stateBytes int) error {
		if !limited {
			return nil
		}
		return l.admit(v.ID, account, stateBytes)
	}
	run, notice, err := l.resume(v.ID, lesson, admit)
	if err == nil && run == nil {
		if run, err = begin(); err == nil {
			if err = admit(0); err != nil {
				run.Close()
			}
		}
	}
	if err != nil {
		return nil, err
	}
	session := l.newSession(v.ID, lesson, run, places[lesson.ID], account)
	session.notice = notice
	return session, nil
}

// admit finds memory for a session whose saved state has some size.
func (l *Learners) admit(id string, account *budget.Account, stateBytes int) error {
	bytes := int64(sessionBytes + stateBytes)
	if !l.memory.fitsShare(id, bytes) {
		for _, session := range l.Find(id) {
			if session.idleFor(0, false) {
				_ = l.drop(id, session) // One that cannot be saved stays, and still counts.
			}
		}
		if !l.memory.fitsShare(id, bytes) {
			return ErrTooMuchOpen
		}
	}
	if heapIsFull() || account.Admit(bytes) != nil {
		l.shortage()
		return ErrFull
	}
	return nil
}

// resume returns a nil run if nothing is saved, or if that cannot be used. The notice then tells the learner why.
func (l *Learners) resume(learner string, lesson *play.Lesson, admit func(stateBytes int) error) (run play.Run, notice string, err error) {
	if l.store == nil {
		return nil, "", nil
	}
	state, err := l.store.State(learner, lesson.ID)
	switch {
	case state != nil:
		if err = admit(len(state)); err == nil {
			run, err = lesson.Resume(state)
		}
	case errors.Is(err, store.ErrTrimmed):
		return nil, "The server had no room for your saved cluster, so this step has started again. Your finished steps are kept.", nil
	case err != nil && !errors.Is(err, play.ErrUnreadable):
		return nil, "", StorageError{err}
	}
	if !errors.Is(err, play.ErrUnreadable) {
		return run, "", err
	}
	slog.Error("a saved lesson could not be read, and is kept in the table unreadable", "lesson", lesson.ID, "error", err)
	if err = l.store.SetAside(learner, lesson.ID); err != nil {
		return nil, "", StorageError{err}
	}
	return nil, "Your saved cluster could not be read, so this step has started again. Your finished steps are kept.", nil
}

func (l *Learners) newSession(learner string, lesson *play.Lesson, run play.Run, saved store.Place, account *budget.Account) *Session {
	run.SetProgress(saved.Finished, saved.Missed)
	session := NewSession(run)
	session.lesson, session.turns, session.allowance = lesson, l.turns, allowance.New(l.turns.crowded)
	session.account, session.shortage, session.guest = account, l.shortage, l.store == nil
	if l.store != nil {
		session.keeper = &keeper{
			changed: saved.Visited, worked: saved.Worked || lesson.ID == play.ExamID, largeSaves: l.largeSaves,
			workedAt: saved.Changed,
			write:    func(place store.Place, state []byte) error { return l.store.Save(learner, lesson.ID, place, state) },
		}
	}
	session.mu.Lock()
	defer session.mu.Unlock()
	if lesson.HasLab() {
		session.openLabs(l.workers.Environment)
	}
	session.measure()
	return session
}

// Adopt saves a copy of a guest's session as a learner's lesson, in the place of what they had of it.
func (l *Learners) Adopt(learner, lesson string, guest *Session) error {
	guest.mu.Lock()
	place, captured := guest.place(), guest.run.Save()
	guest.mu.Unlock()
	state, err := captured.MarshalJSON()
	if err != nil {
		return err
	}
	return l.saveOver(learner, lesson, place, state)
}

// saveOver stores a state in the place of a learner's lesson. If that fails, they keep what they had.
func (l *Learners) saveOver(learner, lesson string, place store.Place, state []byte) error {
	defer l.lock(learner)()
	var replaced []*Session
	if session := l.Find(learner)[lesson]; session != nil {
		replaced = append(replaced, session)
		session.mu.Lock()
		mine := session.place()
		session.mu.Unlock()
		// Its finished steps may not have been saved yet.
		maps.Copy(mine.Finished, place.Finished)
		maps.Copy(mine.Missed, place.Missed)
		place.Finished, place.Missed = mine.Finished, mine.Missed
	}
	place.Visited, place.Changed, place.Worked = time.Now(), time.Now(), true
	return l.overwrite(learner, replaced, func() error { return l.store.Save(learner, lesson, place, state) })
}
