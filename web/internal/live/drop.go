package live

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
)

// This file takes sessions out of memory. None goes while memory holds the only copy of its work, unless that is asked for by name.

// drop saves and closes a session. It is called with its learner's gate. If it returns an error, the work is still in memory.
func (l *Learners) drop(id string, session *Session) error {
	// A first save, while the session still runs, keeps a failing database from costing the learner their terminals too.
	if err := session.save(); err != nil {
		session.leaving.Store(false)
		session.asleep.Store(false)
		return err
	}
	return l.closeInto(id, session, session.lesson)
}

// closeInto closes a session. If its last save fails, a new session of a lesson takes over its work.
func (l *Learners) closeInto(id string, session *Session, lesson *play.Lesson) error {
	session.leaving.Store(true)
	err := session.Close()
	if err != nil {
		if lost := l.revive(id, session, lesson); lost != nil {
			slog.Error("a learner's work could be neither saved nor kept in memory", "lesson", lesson.ID, "error", errors.Join(err, lost))
		}
	}
	l.remove(id, session)
	return err
}

func (l *Learners) revive(id string, closed *Session, lesson *play.Lesson) error {
	closed.mu.Lock()
	captured, place := closed.run.Save(), closed.place()
	closed.mu.Unlock()
	state, err := captured.MarshalJSON()
	if err != nil {
		return err
	}
	run, err := lesson.Resume(state)
	if err != nil {
		return err
	}
	session := l.newSession(id, lesson, run, place, closed.account.Reopen())
	session.saveAgain()
	return l.place(id, session, false)
}

// dropAll goes on after a failure, and returns the first.
func (l *Learners) dropAll(id string) (first error) {
	for _, session := range l.Find(id) {
		if err := l.drop(id, session); first == nil {
			first = err
		}
	}
	return first
}

// Forget saves and drops a learner's sessions. One that cannot be saved stays in memory, and the error says why.
func (l *Learners) Forget(id string) error {
	defer l.lock(id)()
	return l.dropAll(id)
}

// Discard is Forget for a learner who must go even if their last save fails.
func (l *Learners) Discard(id string) error {
	defer l.lock(id)()
	var errs []error
	for _, session := range l.Find(id) {
		session.leaving.Store(true)
		if err := session.Close(); err != nil {
			slog.Error("a last save failed, and the work since the save before is lost", "lesson", session.lesson.ID, "error", err)
			errs = append(errs, err)
		}
		l.remove(id, session)
	}
	return errors.Join(errs...)
}

// Away saves and drops some learners' sessions, and opens none until change has returned. Their open pages load again.
// If any of their work cannot be saved, it stays in memory and change is not called.
func (l *Learners) Away(change func() error, ids ...string) error {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if id == "" {
			continue // Every browser with no cookie has this id, and none has a session.
		}
		defer l.lock(id)()
		if err := l.dropAll(id); err != nil {
			return StorageError{err}
		}
	}
	if err := change(); err != nil {
		return StorageError{err}
	}
	return nil
}

// Erase calls erase, and if that succeeds, drops a learner's sessions unsaved. Their open pages say what has happened.
func (l *Learners) Erase(id string, erase func() error) error {
	defer l.lock(id)()
	sessions := slices.Collect(maps.Values(l.Find(id)))
	return l.overwrite(id, sessions, func() error {
		err := erase()
		for _, session := range sessions {
			session.erased.Store(err == nil)
		}
		return err
	})
}

// overwrite calls change, which replaces what some sessions have saved, and then drops those unsaved.
// If change fails, they go on as they were. It is called with their learner's gate.
func (l *Learners) overwrite(id string, sessions []*Session, change func() error) error {
	var resumes []func(stop bool)
	for _, session := range sessions {
		resumes = append(resumes, session.suspendSaves())
	}
	err := change()
	for _, resume := range resumes {
		resume(err == nil)
	}
	if err != nil {
		return StorageError{err}
	}
	for _, session := range sessions {
		session.leaving.Store(true)
		_ = session.Close() // It saves no more, so it cannot fail.
		l.remove(id, session)
	}
	return nil
}

func (l *Learners) ids() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.byID))
}

// Follow saves and drops the sessions of lessons that are not the course's any more. Their open pages load again.
func (l *Learners) Follow(course *play.Course) {
	for _, id := range l.ids() {
		unlock := l.lock(id)
		for lessonID, session := range l.Find(id) {
			switch next := course.Lesson(lessonID); {
			case next == nil:
				_ = l.drop(id, session) // One that cannot be saved keeps trying.
			case next != session.lesson:
				_ = l.closeInto(id, session, next) // One that cannot be saved goes on in the new lesson.
			}
		}
		unlock()
	}
}

// closingAtOnce is how many learners are saved at a time as the server stops.
const closingAtOnce = 8

// Close saves and drops everyone, and ends the processes that ran their lines. Its error means that work was lost.
func (l *Learners) Close() error {
	if l.store != nil {
		defer l.workers.Close()
	}
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.dropping.Wait()

	var failed atomic.Int64
	var closing errgroup.Group
	closing.SetLimit(closingAtOnce)
	for _, id := range l.ids() {
		closing.Go(func() error {
			err := l.Discard(id)
			if err != nil {
				failed.Add(1)
			}
			return err
		})
	}
	if err := closing.Wait(); err != nil {
		return fmt.Errorf("the latest work of %s could not be saved: %w", words.Count(int(failed.Load()), "learner"), err)
	}
	return nil
}
