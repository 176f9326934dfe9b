package learners

import (
	"errors"
	"log/slog"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/sim/shell"
	"oplab/web/internal/memory"
	"oplab/web/internal/progress"
	"oplab/web/internal/sched"
	"oplab/web/internal/session"
	"oplab/web/internal/store"
)

// What a learner is told when their saved run cannot be used.
const (
	trimmedNotice = "The server had no room for your saved cluster, so this step has started again. " +
		"Your finished steps are kept."
	unreadableNotice = "Your saved cluster could not be read, so this step has started again. " +
		"Your finished steps are kept."
)

// loader makes sessions, from what a learner has saved and from what all sessions share.
type loader struct {
	// store is nil for guests.
	store      *store.Store
	budget     *memory.Budget
	workers    *shell.Workers
	scheduler  *sched.Scheduler
	largeSaves session.SaveLimiter
}

// admitFunc decides whether a session whose saved state has some size may come into memory.
type admitFunc func(quota *memory.Quota, stateBytes int) error

func (l *loader) savedPlaces(id string) (map[string]progress.Place, error) {
	if l.store == nil {
		return map[string]progress.Place{}, nil
	}
	places, err := l.store.Places(id)
	return places, store.Explain(err)
}

func (l *loader) quotaFor(v Visitor, saved map[string]progress.Place) *memory.Quota {
	if l.store == nil {
		return l.budget.ForGuest(v.ID, v.Address)
	}
	return l.budget.ForLearner(v.ID, v.Address, saved)
}

// load makes a session from what a visitor has saved. If there is nothing, or it cannot be read, begin gives the run.
func (l *loader) load(v Visitor, lesson *play.Lesson, begin BeginFunc, admit admitFunc) (*entry, error) {
	places, err := l.savedPlaces(v.ID)
	if err != nil {
		return nil, err
	}
	quota := l.quotaFor(v, places)
	run, notice, err := l.resume(v.ID, lesson, func(stateBytes int) error { return admit(quota, stateBytes) })
	if err == nil && run == nil {
		run, err = beginAdmitted(begin, func() error { return admit(quota, 0) })
	}
	if err != nil {
		quota.Close()
		return nil, err
	}
	config := session.Config{Lesson: lesson, Saved: places[lesson.ID], Quota: quota, Notice: notice}
	return l.newEntry(v.ID, run, config), nil
}

func beginAdmitted(begin BeginFunc, admit func() error) (play.Run, error) {
	run, err := begin()
	if err != nil {
		return nil, err
	}
	if err := admit(); err != nil {
		run.Close()
		return nil, err
	}
	return run, nil
}

// resume returns a nil run if nothing is saved, or if what is saved cannot be used. The notice then says why.
func (l *loader) resume(id string, lesson *play.Lesson, admit func(int) error) (_ play.Run, notice string, _ error) {
	if l.store == nil {
		return nil, "", nil
	}
	state, err := l.store.State(id, lesson.ID)
	switch {
	case errors.Is(err, store.ErrTrimmed):
		return nil, trimmedNotice, nil
	case errors.Is(err, play.ErrUnreadable):
		return nil, unreadableNotice, l.setAside(id, lesson, err)
	case state == nil:
		return nil, "", store.Explain(err)
	}
	if err := admit(len(state)); err != nil {
		return nil, "", err
	}
	run, err := lesson.Resume(state)
	if errors.Is(err, play.ErrUnreadable) {
		return nil, unreadableNotice, l.setAside(id, lesson, err)
	}
	return run, "", err
}

func (l *loader) setAside(id string, lesson *play.Lesson, cause error) error {
	slog.Error("a saved lesson could not be read, and is kept in the table unreadable",
		"lesson", lesson.ID, "error", cause)
	return store.Explain(l.store.SetAside(id, lesson.ID))
}

// newEntry completes a session's configuration with what all sessions share.
func (l *loader) newEntry(id string, run play.Run, config session.Config) *entry {
	run.SetProgress(config.Saved.Finished, config.Saved.Missed)
	config.Scheduler = l.scheduler
	config.LargeSaves = l.largeSaves
	config.NewShells = func(lab *session.Lab, files *memfs.FS) console.Environment {
		share := shell.Share{Allowance: lab.Allowance(), Memory: config.Quota.Account(), Schedule: lab.Schedule}
		return l.workers.Environment(lab, files, share)
	}
	if l.store != nil {
		config.Store = lessonStore{l.store, id, config.Lesson.ID}
	}
	return &entry{Session: session.New(run, config)}
}

// lessonStore implements [session.Store] for one lesson of one learner.
type lessonStore struct {
	store           *store.Store
	learner, lesson string
}

func (s lessonStore) Save(place progress.Place, state []byte) error {
	return s.store.Save(s.learner, s.lesson, place, state)
}

func (lessonStore) Cause(err error) string { return store.Cause(err) }
