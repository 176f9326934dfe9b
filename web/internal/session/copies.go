package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"oplab/internal/lesson/play"
	"oplab/sim"
	"oplab/web/internal/progress"
	"oplab/web/internal/secrets"
)

// This file makes copies of a session's work: for the store, for another session, and for a shared link.

// maxShared is the largest cluster, with its files, that can be shared, in bytes of JSON.
const maxShared = 16 << 20

// ErrCannotShare is a sentence for the learner.
var ErrCannotShare = errors.New("This cluster cannot be shared.")

// Place returns how far the learner is, whether or not that has been saved.
func (s *Session) Place() progress.Place {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.place()
}

// place is called with the lock held.
func (s *Session) place() progress.Place {
	screen := s.run.Screen()
	var place progress.Place
	if s.saver != nil {
		place = s.saver.times
	}
	place.Step = screen.Step.ID.Value
	place.Finished = maps.Clone(screen.Finished)
	place.Missed = maps.Clone(screen.Missed)
	return place
}

// Export returns the session in its saved form. It also works after Close.
func (s *Session) Export() (progress.Place, []byte, error) {
	s.mu.Lock()
	place, captured := s.place(), s.run.Save()
	s.mu.Unlock()
	state, err := captured.MarshalJSON()
	return place, state, err
}

// Save writes the session to its store now, if it has changed.
func (s *Session) Save() error { return s.saver.save(func() {}) }

// MarkChanged arranges a save of a session whose state is not the one in the store.
func (s *Session) MarkChanged() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.markChanged(true)
}

// markChanged is called with the lock held, whenever the run may have changed.
func (s *Session) markChanged(byLearner bool) {
	if s.saver != nil {
		screen := s.run.Screen()
		s.errors.follow(screen)
		s.saver.changed(screen, byLearner)
	}
}

// SuspendSaves waits for the save that is under way, and holds back the next one until resume is called.
// If resume is called with true, the session is never saved again.
func (s *Session) SuspendSaves() (resume func(discard bool)) { return s.saver.suspend() }

// Discard closes a session without saving it.
func (s *Session) Discard() {
	s.SuspendSaves()(true)
	_ = s.Close() // Only a save can fail.
}

// Share returns the cluster that is on show and its files, as a saved state of the playground.
// Its error is a sentence for the learner.
func (s *Session) Share(playground *play.Lesson) ([]byte, error) {
	captured, size := s.captureShared(playground)
	if captured == nil {
		return nil, ErrCannotShare
	}
	defer s.saver.limiter.acquire(size)()
	state, err := captured.MarshalJSON()
	if len(state) > maxShared {
		const format = "The copy would take %d MiB, and the limit for sharing is %d MiB. Delete large files or objects."
		return nil, fmt.Errorf(format, len(state)>>20+1, maxShared>>20)
	}
	return state, err
}

func (s *Session) captureShared(playground *play.Lesson) (json.Marshaler, play.Size) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.saver == nil || s.InExam() || s.run.Screen().Step.Lab == nil {
		return nil, play.Size{}
	}
	var private []string
	if c := s.connection; c != nil {
		private = []string{c.secret, secrets.Digest(c.secret)} // The digest is in the kubeconfig's address.
	}
	return s.run.Share(playground.Steps[0].ID.Value, private...), s.size
}

// Version is equal at two moments if the cluster on show and the files have not changed between them.
type Version struct {
	cluster  *sim.Cluster
	revision int64
	files    int
}

// Version must be called from the function that [Session.Show] is given, with its screen.
func (s *Session) Version(screen play.Screen) Version {
	lab := s.labs.shown
	if lab == nil {
		return Version{}
	}
	return Version{lab.cluster, screen.Cluster.Revision, lab.workspace.Home().Changes()}
}
