package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"oplab/internal/play"
	"oplab/web/internal/store"
)

// maxShared is the largest cluster, with its files, that can be shared, in bytes of JSON.
const maxShared = 16 << 20

// Share saves a copy of a session's cluster and files as a state of the playground, and returns the code that opens it.
func (l *Learners) Share(learner string, s *Session, playground *play.Lesson) (code string, err error) {
	s.mu.Lock()
	var captured json.Marshaler
	if l.store != nil && !s.InExam() && s.run.Screen().Step.Lab != nil {
		secret := ""
		if s.connection != nil {
			secret = s.connection.secret
		}
		captured = s.run.Share(playground.Steps[0].ID.Value, secret)
	}
	s.mu.Unlock()
	if captured == nil {
		return "", errors.New("This cluster cannot be shared.")
	}
	state, err := captured.MarshalJSON()
	switch {
	case err != nil:
		return "", err
	case len(state) > maxShared:
		return "", fmt.Errorf("The cluster and files are more than %d MiB, which is the limit for sharing.", maxShared>>20)
	}
	if code, err = l.store.Share(learner, state); err != nil {
		return "", StorageError{err}
	}
	return code, nil
}

// TakeShared puts a shared state in the place of a learner's playground.
func (l *Learners) TakeShared(learner string, playground *play.Lesson, state []byte) error {
	place := store.Place{Step: playground.Steps[0].ID.Value, Visited: time.Now()}
	return l.Away(func() error { return l.store.Save(learner, playground.ID, place, state) }, learner)
}
