package live

import (
	"encoding/json"
	"errors"
	"fmt"

	"oplab/internal/lesson/play"
	"oplab/sim"
	"oplab/web/internal/store"
)

// maxShared is the largest cluster, with its files, that can be shared, in bytes of JSON.
const maxShared = 16 << 20

// Share saves a copy of the cluster that a session shows, and of its files, as a state of the playground, and returns the code that opens it.
func (l *Learners) Share(learner string, s *Session, playground *play.Lesson) (code string, err error) {
	s.mu.Lock()
	size := s.size
	var captured json.Marshaler
	if l.store != nil && !s.InExam() && s.run.Screen().Step.Lab != nil {
		var secrets []string
		if s.connection != nil {
			secrets = []string{s.connection.secret, store.Digest(s.connection.secret)} // The digest is in the kubeconfig's address.
		}
		captured = s.run.Share(playground.Steps[0].ID.Value, secrets...)
	}
	s.mu.Unlock()
	if captured == nil {
		return "", errors.New("This cluster cannot be shared.")
	}
	defer s.keeper.awaitRoom(size)()
	state, err := captured.MarshalJSON()
	switch {
	case err != nil:
		return "", err
	case len(state) > maxShared:
		return "", fmt.Errorf("The copy would take %d MiB, and the limit for sharing is %d MiB. Delete large files or objects.",
			len(state)>>20+1, maxShared>>20)
	}
	if code, err = l.store.Share(learner, state); err != nil {
		return "", StorageError{err}
	}
	return code, nil
}

// TakeShared puts a shared state in the place of a learner's playground.
func (l *Learners) TakeShared(learner string, playground *play.Lesson, state []byte) error {
	return l.saveOver(learner, playground.ID, store.Place{Step: playground.Steps[0].ID.Value}, state)
}

// Edition tells whether the cluster on show, or the files, have changed between two moments.
type Edition struct {
	cluster  *sim.Cluster
	revision int64
	files    int
}

// Edition is called from the function that [Session.Show] is given, with its screen.
func (s *Session) Edition(screen play.Screen) Edition {
	if s.lab == nil {
		return Edition{}
	}
	return Edition{s.lab.cluster, screen.Cluster.Revision, s.lab.workspace.Home().Changes()}
}
