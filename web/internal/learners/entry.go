package learners

import (
	"sync/atomic"
	"time"

	"oplab/web/internal/session"
)

const (
	// keepPlaceFor is how long a learner whose last page has closed cannot be evicted. They may be on the map.
	keepPlaceFor = 2 * time.Minute
	// connectTime is how long a page that has been sent may take to open its socket.
	connectTime = 30 * time.Second
)

// entry is a session that is in memory. None of its checks waits: a session that is locked counts as in use.
type entry struct {
	*session.Session
	// leaving is true from when the session is chosen to be dropped.
	leaving atomic.Bool
}

// stay takes back the choice to drop the session.
func (e *entry) stay() {
	e.leaving.Store(false)
	e.SetIdle(false)
}

// idleFor reports whether nothing has been done in the session for a time. It reports false while a kubeconfig works,
// because the kubeconfig would end with the session.
func (e *entry) idleFor(limit time.Duration, evenIfWatched bool) bool {
	if time.Since(e.Touched()) < limit {
		return false
	}
	activity, known := e.TryActivity()
	if !known || activity.Connected || activity.Unsaved || time.Since(activity.LastWatched) < limit {
		return false
	}
	return !activity.Watched || evenIfWatched && !e.InExam()
}

func isPresent(a session.Activity) bool {
	return a.Watched || a.ToolActive || time.Since(a.LastWatched) < keepPlaceFor
}

// learner is someone who has sessions in memory. The index's lock guards its fields.
type learner struct {
	id string
	// entries are keyed by lesson.
	entries map[string]*entry
	// evicting is true while the learner has given up their place, and is still being saved.
	evicting bool
}

// needed reports whether the learner is present, or has work that only memory holds.
func (l *learner) needed() bool {
	for _, e := range l.entries {
		if activity, known := e.TryActivity(); !known || activity.Unsaved || isPresent(activity) {
			return true
		}
	}
	return false
}

// onlyUnsaved reports whether the learner has left, and stays in memory only because their work cannot be saved.
func (l *learner) onlyUnsaved() bool {
	for _, e := range l.entries {
		if activity, known := e.TryActivity(); !known || !activity.Unsaved || isPresent(activity) {
			return false
		}
	}
	return true
}

func (l *learner) justArrived() bool {
	for _, e := range l.entries {
		if time.Since(e.Touched()) < connectTime {
			return true
		}
	}
	return false
}
