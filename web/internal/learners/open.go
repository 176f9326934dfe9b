package learners

import (
	"errors"

	"oplab/internal/lesson/play"
	"oplab/web/internal/memory"
	"oplab/web/internal/session"
)

// ErrNotBegun means that a learner has nothing of a lesson, in memory or saved.
var ErrNotBegun = errors.New("the learner has not begun the lesson")

// BeginFunc starts a run for a visitor who has none.
type BeginFunc func() (play.Run, error)

// Open returns a visitor's session of a lesson: the one in memory, the one that was saved, or else a new one.
func (r *Registry) Open(v Visitor, lesson *play.Lesson, begin BeginFunc) (*session.Session, error) {
	if e := r.index.visit(v.ID, lesson.ID); e != nil {
		return e.Session, nil
	}
	defer r.lock(v.ID)()
	if e := r.index.find(v.ID)[lesson.ID]; e != nil {
		e.stay() // It was chosen to leave memory, and has not left yet.
	}
	if e := r.index.visit(v.ID, lesson.ID); e != nil {
		return e.Session, nil
	}
	e, err := r.load(v, lesson, begin, func(quota *memory.Quota, stateBytes int) error {
		return r.admit(v.ID, quota, stateBytes)
	})
	if err != nil {
		return nil, err
	}
	if !r.index.addIfRoom(v.ID, e) {
		e.Discard()
		return nil, ErrFull
	}
	return e.Session, nil
}

// admit finds memory for a session, if need be by dropping the learner's idle ones. It is called with their lock held.
func (r *Registry) admit(id string, quota *memory.Quota, stateBytes int) error {
	if !r.budget.FitsShare(id, stateBytes) {
		for _, e := range r.index.find(id) {
			if e.idleFor(0, false) {
				_ = r.drop(id, e) // A session that cannot be saved stays, and still counts.
			}
		}
	}
	if !r.budget.FitsShare(id, stateBytes) {
		return ErrTooMuchOpen
	}
	if !quota.Admit(stateBytes) {
		return ErrFull
	}
	return nil
}

// Borrow calls use with a learner's session of a lesson, however full the server is. A session that had to be loaded
// from the store is saved and dropped again afterwards. use must not open or drop any session of that learner.
func (r *Registry) Borrow(id string, lesson *play.Lesson, use func(*session.Session) error) error {
	defer r.lock(id)()
	if e := r.index.find(id)[lesson.ID]; e != nil {
		return use(e.Session)
	}
	neverBegin := func() (play.Run, error) { return nil, ErrNotBegun }
	alwaysAdmit := func(*memory.Quota, int) error { return nil }
	e, err := r.load(Visitor{ID: id}, lesson, neverBegin, alwaysAdmit)
	if err != nil {
		return err
	}
	e.leaving.Store(true) // This makes a request of the learner's own wait for their lock.
	r.index.add(id, e)
	defer func() { _ = r.drop(id, e) }() // A session that cannot be saved stays, and keeps trying.
	return use(e.Session)
}

// Replace puts a new run in the place of a session, unless another tab has done so already. It needs no admission:
// a new run is admitted at the size of an empty session, and the old session frees at least that much.
func (r *Registry) Replace(v Visitor, old *session.Session, run play.Run) error {
	defer r.lock(v.ID)()
	lesson := old.Lesson()
	places, err := r.savedPlaces(v.ID)
	current := r.index.find(v.ID)[lesson.ID]
	if err != nil || current != nil && current.Session != old {
		run.Close()
		return err
	}
	e := r.newEntry(v.ID, run, session.Config{Lesson: lesson, Saved: places[lesson.ID], Quota: r.quotaFor(v, places)})
	old.Discard()
	e.MarkChanged()
	r.index.add(v.ID, e)
	return nil
}
