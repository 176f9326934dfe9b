package learners

import (
	"maps"
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/progress"
	"oplab/web/internal/session"
	"oplab/web/internal/store"
)

// This file changes what learners have stored, in such a way that no session in memory can save over the change.

// WithoutSessions saves and drops some learners' sessions, and opens none until change has returned. Their open pages
// load again. If any of their work cannot be saved, that work stays in memory and change is not called.
func (r *Registry) WithoutSessions(change func() error, ids ...string) error {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if id == "" {
			continue // Every browser with no cookie has this id, and none has a session.
		}
		defer r.lock(id)()
		if err := r.dropAll(id); err != nil {
			return store.Explain(err)
		}
	}
	return store.Explain(change())
}

// Erase calls erase, and if that succeeds, drops a learner's sessions unsaved. Their open pages say what has happened.
func (r *Registry) Erase(id string, erase func() error) error {
	defer r.lock(id)()
	entries := slices.Collect(maps.Values(r.index.find(id)))
	return r.overwrite(id, entries, func() error {
		if err := erase(); err != nil {
			return err
		}
		for _, e := range entries {
			e.SetErased()
		}
		return nil
	})
}

// Adopt saves a copy of a guest's session as a learner's lesson, in the place of what the learner had of that lesson.
func (r *Registry) Adopt(id, lesson string, guest *session.Session) error {
	place, state, err := guest.Export()
	if err != nil {
		return err
	}
	return r.saveOver(id, lesson, place, state)
}

// TakeShared puts a shared state in the place of a learner's playground.
func (r *Registry) TakeShared(id string, playground *play.Lesson, state []byte) error {
	return r.saveOver(id, playground.ID, progress.Place{Step: playground.Steps[0].ID.Value}, state)
}

// saveOver stores a state in the place of a learner's lesson. If that fails, the learner keeps what they had.
func (r *Registry) saveOver(id, lesson string, place progress.Place, state []byte) error {
	defer r.lock(id)()
	var replaced []*entry
	if e := r.index.find(id)[lesson]; e != nil {
		replaced = append(replaced, e)
		// The steps that this session has finished may not have been saved yet.
		own := e.Place()
		maps.Copy(own.Finished, place.Finished)
		maps.Copy(own.Missed, place.Missed)
		place.Finished, place.Missed = own.Finished, own.Missed
	}
	place.Visited = time.Now()
	place.Changed = place.Visited
	place.Worked = true
	return r.overwrite(id, replaced, func() error { return r.store.Save(id, lesson, place, state) })
}

// overwrite calls change, which replaces what some sessions have saved, and then drops those sessions unsaved.
// If change fails, they go on as they were. It is called with their learner's lock held.
func (r *Registry) overwrite(id string, entries []*entry, change func() error) error {
	var resumes []func(discard bool)
	for _, e := range entries {
		resumes = append(resumes, e.SuspendSaves())
	}
	err := change()
	for _, resume := range resumes {
		resume(err == nil)
	}
	if err != nil {
		return store.Explain(err)
	}
	for _, e := range entries {
		e.leaving.Store(true)
		_ = e.Close() // The session saves no more, so this cannot fail.
		r.index.remove(id, e)
	}
	return nil
}
