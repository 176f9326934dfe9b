package live

import (
	"encoding/json"
	"log/slog"
	"maps"
	"sync"
	"time"

	"oplab/internal/play"
	"oplab/web/internal/store"
)

const (
	// What a learner does is saved at once, give or take the time to gather a command's writes.
	saveSoon = 20 * time.Millisecond
	// While others wait for a turn, only a finished step is that urgent.
	saveWhenBusy = 3 * time.Second
	// What the controllers do can wait, since a cluster that is opened again does it again.
	saveLater = 30 * time.Second
	// restFactor keeps a stream of changes from spending more than a fifth of its time on saving.
	restFactor = 4
	retryAfter = 3 * time.Second
)

// keeper saves a session in the background. The session's lock guards its fields.
type keeper struct {
	write func(store.Place, []byte) error
	// writing is taken before the session's lock, and keeps the saves in order.
	writing sync.Mutex

	timer *time.Timer
	// due is when the timer fires, and rested the earliest that the next save may start.
	due, rested time.Time
	// seen is the little of the screen that tells whether a tick has moved the learner on.
	seen    milestone
	changed time.Time
	stopped bool
}

type milestone struct {
	step       *play.Step
	busy, done bool
}

// keep arranges a save. It is called with the lock, whenever the run may have changed.
func (s *Session) keep(byLearner bool) {
	k := s.keeper
	if k == nil {
		return
	}
	screen := s.run.Screen()
	s.trouble.follow(screen)
	now, wait := milestone{screen.Step, screen.Busy, screen.Done}, saveLater
	if byLearner || now != k.seen {
		if wait = saveSoon; s.turns.behind() {
			wait = saveWhenBusy
		}
		if now.done && !k.seen.done && s.turns.crowded() {
			go s.saveAhead()
		}
		k.seen, k.changed = now, time.Now()
	}
	s.saveIn(max(wait, time.Until(k.rested)))
}

func (s *Session) saveIn(wait time.Duration) {
	k, due := s.keeper, time.Now().Add(wait)
	if k.stopped || k.timer != nil && !due.Before(k.due) {
		return
	}
	if k.timer != nil {
		k.timer.Stop()
	}
	k.due, k.timer = due, time.AfterFunc(wait, func() {
		defer s.turns.inOrder(&s.share)()
		s.save()
	})
}

// saveAhead does not wait for the session's share.
func (s *Session) saveAhead() {
	time.Sleep(saveSoon)
	defer s.Turn(nil)()
	s.save()
}

// save writes the session if it has changed. After a failure it tells the learner, and tries again.
func (s *Session) save() {
	k := s.keeper
	if k == nil {
		return
	}
	k.writing.Lock()
	defer k.writing.Unlock()
	began := time.Now()
	place, state := s.capture()
	if state == nil {
		return
	}
	data, err := state.MarshalJSON()
	s.allowance.Spend(began)
	if err == nil {
		err = k.write(place, data)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	k.rested = time.Now().Add(restFactor * time.Since(began))
	unsaved := ""
	if err != nil {
		unsaved, k.rested = store.Cause(err), time.Now().Add(retryAfter)
		s.saveIn(retryAfter)
	}
	if unsaved != s.clock.Unsaved {
		if s.clock.Unsaved = unsaved; err != nil {
			slog.Error("progress could not be saved", "error", err)
		}
		s.notify()
	}
}

// capture returns a nil state if there is nothing to save.
func (s *Session) capture() (store.Place, json.Marshaler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keeper.timer == nil {
		return store.Place{}, nil
	}
	s.keeper.timer.Stop()
	s.keeper.timer = nil
	return s.place(), s.run.Save()
}

func (s *Session) place() store.Place {
	screen := s.run.Screen()
	place := store.Place{Step: screen.Step.ID.Value, Finished: maps.Clone(screen.Finished), Missed: maps.Clone(screen.Missed)}
	if s.keeper != nil {
		place.Visited = s.keeper.changed
	}
	return place
}
