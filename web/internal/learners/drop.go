package learners

import (
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
	"oplab/web/internal/session"
)

// This file takes sessions out of memory. Only Close drops a session while memory holds the only copy of its work.

// closingAtOnce is how many learners are saved at a time as the server stops.
const closingAtOnce = 8

// drop saves and closes a session. If it returns an error, the work is still in memory.
// It is called with the learner's lock held.
func (r *Registry) drop(id string, e *entry) error {
	// A first save, while the session still runs, keeps a failing database from ending the learner's terminals too.
	if err := e.Save(); err != nil {
		e.stay()
		return err
	}
	return r.closeOrReopen(id, e, e.Lesson())
}

// closeOrReopen closes a session. If its last save fails, a new session of a lesson takes over its work.
func (r *Registry) closeOrReopen(id string, e *entry, lesson *play.Lesson) error {
	e.leaving.Store(true)
	err := e.Close()
	if err != nil {
		if lost := r.reopen(id, e, lesson); lost != nil {
			slog.Error("a learner's work could be neither saved nor kept in memory",
				"lesson", lesson.ID, "error", errors.Join(err, lost))
		}
	}
	r.index.remove(id, e)
	return err
}

func (r *Registry) reopen(id string, closed *entry, lesson *play.Lesson) error {
	place, state, err := closed.Export()
	if err != nil {
		return err
	}
	run, err := lesson.Resume(state)
	if err != nil {
		return err
	}
	e := r.newEntry(id, run, session.Config{Lesson: lesson, Saved: place, Quota: closed.Quota().Reopen()})
	e.MarkChanged()
	r.index.add(id, e)
	return nil
}

// dropAll goes on after a failure, and returns the first error. It is called with the learner's lock held.
func (r *Registry) dropAll(id string) (first error) {
	for _, e := range r.index.find(id) {
		if err := r.drop(id, e); first == nil {
			first = err
		}
	}
	return first
}

// dropLeaving drops the learner's sessions that have been chosen to leave memory.
func (r *Registry) dropLeaving(id string) {
	defer r.lock(id)()
	for _, e := range r.index.find(id) {
		if e.leaving.Load() {
			_ = r.drop(id, e) // A session that cannot be saved stays, and keeps trying.
		}
	}
}

// Drop saves and drops a learner's sessions. A session that cannot be saved stays in memory, and the error says why.
func (r *Registry) Drop(id string) error {
	defer r.lock(id)()
	return r.dropAll(id)
}

// DropIdle saves and drops the sessions in which nothing has been done for a time.
// A session with an open page is dropped only if maySleep reports true for its learner.
func (r *Registry) DropIdle(after time.Duration, maySleep func(learner string) bool) {
	for _, id := range r.index.ids() {
		if r.index.chooseIdle(id, after, maySleep(id)) {
			r.dropLeaving(id)
		}
	}
}

// DropOutdated saves and drops the sessions of lessons that a new course has changed or removed.
// Their open pages load again.
func (r *Registry) DropOutdated(course *play.Course) {
	for _, id := range r.index.ids() {
		unlock := r.lock(id)
		for lessonID, e := range r.index.find(id) {
			switch next := course.Lesson(lessonID); {
			case next == nil:
				_ = r.drop(id, e) // A session that cannot be saved keeps trying.
			case next != e.Lesson():
				_ = r.closeOrReopen(id, e, next) // A session that cannot be saved goes on in the new lesson.
			}
		}
		unlock()
	}
}

// Close saves and drops everyone, and ends the processes that ran their commands. An error means that work was lost.
func (r *Registry) Close() error {
	if r.store != nil {
		defer r.workers.Close()
	}
	r.index.close()

	var failed atomic.Int64
	var closing errgroup.Group
	closing.SetLimit(closingAtOnce)
	for _, id := range r.index.ids() {
		closing.Go(func() error {
			err := r.closeLearner(id)
			if err != nil {
				failed.Add(1)
			}
			return err
		})
	}
	if err := closing.Wait(); err != nil {
		return fmt.Errorf("the latest work of %s could not be saved: %w", words.Count(failed.Load(), "learner"), err)
	}
	return nil
}

// closeLearner drops a learner's sessions even if their last saves fail.
func (r *Registry) closeLearner(id string) error {
	defer r.lock(id)()
	var errs []error
	for lessonID, e := range r.index.find(id) {
		e.leaving.Store(true)
		if err := e.Close(); err != nil {
			slog.Error("a last save failed, and the work since the save before is lost",
				"lesson", lessonID, "error", err)
			errs = append(errs, err)
		}
		r.index.remove(id, e)
	}
	return errors.Join(errs...)
}
