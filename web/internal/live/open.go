package live

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"oplab/internal/allowance"
	"oplab/internal/play"
	"oplab/web/internal/store"
)

// StorageError is a failure of the database, in a sentence for the learner.
type StorageError struct{ Err error }

func (e StorageError) Error() string {
	return fmt.Sprintf("Saved progress is out of reach, because %s. Nothing has been removed.", store.Cause(e.Err))
}

// open makes a session from what the learner saved. If there is nothing, or it cannot be read, begin gives the run.
func (l *Learners) open(learner string, lesson *play.Lesson, begin func() (play.Run, error)) (*Session, error) {
	var run play.Run
	var state []byte
	var err error
	notice := ""
	if l.store != nil {
		state, err = l.store.State(learner, lesson.ID)
	}
	switch {
	case state != nil:
		run, err = lesson.Resume(state)
	case errors.Is(err, store.ErrTrimmed):
		err, notice = nil, "The server ran short of room and removed your saved cluster, so this step has started again. Your finished steps are kept."
	case err != nil && !errors.Is(err, play.ErrUnreadable):
		return nil, StorageError{err}
	}
	if errors.Is(err, play.ErrUnreadable) {
		slog.Error("a saved lesson could not be read, and is kept in the table unreadable", "lesson", lesson.ID, "error", err)
		if err = l.store.SetAside(learner, lesson.ID); err != nil {
			return nil, StorageError{err}
		}
		notice = "Your saved cluster could not be read, so this step has started again. Your finished steps are kept."
	}
	if err == nil && run == nil {
		run, err = begin()
	}
	if err != nil {
		return nil, err
	}
	session, err := l.sessionOf(learner, lesson, run)
	if err == nil {
		session.notice = notice
	}
	return session, err
}

func (l *Learners) sessionOf(learner string, lesson *play.Lesson, run play.Run) (*Session, error) {
	places, err := l.savedPlaces(learner)
	if err != nil {
		run.Close()
		return nil, StorageError{err}
	}
	run.Recall(places[lesson.ID].Finished, places[lesson.ID].Missed)
	session := NewSession(run)
	session.lesson, session.turns, session.allowance = lesson, l.turns, allowance.New(l.turns.crowded)
	if l.store != nil {
		session.keeper = &keeper{
			changed: places[lesson.ID].Visited,
			write:   func(place store.Place, state []byte) error { return l.store.Save(learner, lesson.ID, place, state) },
		}
	}
	if lesson.HasLab() {
		session.openLab(l.workers.Desk)
	}
	return session, nil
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
	place.Visited = time.Now()
	return l.Away(func() error { return l.store.Save(learner, lesson, place, state) }, learner)
}
