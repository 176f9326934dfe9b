package session

import (
	"encoding/json"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
	"oplab/web/internal/progress"
)

// counter is a run whose whole state is the number of intents that it has had.
type counter struct {
	metronome
	intents int
}

var onlyStep = &play.Step{}

func (*counter) Close() {}

func (c *counter) Do(play.Intent) error {
	c.intents++
	return nil
}

func (*counter) Screen() play.Screen { return play.Screen{Step: onlyStep, Progress: &play.Progress{}} }

func (c *counter) Save() json.Marshaler { return json.RawMessage{byte('0' + c.intents)} }

// fakeStore keeps every state that it has accepted.
type fakeStore struct {
	mu     sync.Mutex
	err    error
	states string
}

func (f *fakeStore) Save(_ progress.Place, state []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil {
		f.states += string(state)
	}
	return f.err
}

func (*fakeStore) Cause(err error) string { return err.Error() }

func (f *fakeStore) failWith(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err = err
}

func TestChangesAreGatheredAndAFailedSaveIsShownAndTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &fakeStore{}
		s := New(&counter{}, Config{Lesson: &play.Lesson{}, Store: store})
		defer s.Discard()
		expectAfter := func(wait time.Duration, states, unsaved string) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			s.Show(func(_ play.Screen, state controls.State) {
				if store.states != states || state.Unsaved != unsaved {
					t.Errorf("stored %q, failure %q; want %q, %q", store.states, state.Unsaved, states, unsaved)
				}
			})
		}
		_ = s.Do(play.Intent{Do: play.Hint})
		_ = s.Do(play.Intent{Do: play.Hint})
		expectAfter(saveSoon, "2", "")

		store.failWith(errors.New("the disk is full"))
		_ = s.Do(play.Intent{Do: play.Hint})
		expectAfter(saveSoon, "2", "the disk is full")

		store.failWith(nil)
		expectAfter(retryAfter, "23", "")
		expectAfter(time.Hour, "23", "")
	})
}

func TestCloseSavesAndDiscardDoesNot(t *testing.T) {
	for want, end := range map[string]func(*Session){"1": func(s *Session) { _ = s.Close() }, "": (*Session).Discard} {
		synctest.Test(t, func(t *testing.T) {
			store := &fakeStore{}
			s := New(&counter{}, Config{Lesson: &play.Lesson{}, Store: store})
			_ = s.Do(play.Intent{Do: play.Hint})
			end(s)
			time.Sleep(time.Hour)
			if err := s.Do(play.Intent{Do: play.Hint}); store.states != want || !errors.Is(err, errClosed) {
				t.Errorf("stored %q, want %q; a later intent gave %v", store.states, want, err)
			}
		})
	}
}
