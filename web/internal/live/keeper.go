package live

import (
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"oplab/internal/lesson/play"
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
	// A save copies its session a few times over. Only so many sessions of more than largeSaveBytes are saved at a time.
	maxLargeSaves, largeSaveBytes = 2, 8 << 20
)

// keeper saves a session in the background. The session's lock guards its fields.
type keeper struct {
	write func(store.Place, []byte) error
	// writing is taken before the session's lock, and keeps the saves in order.
	writing    sync.Mutex
	largeSaves chan struct{}

	// dirty is true while the session has changes that no save has taken.
	dirty bool
	// worked is true once the learner has done more than look at the lesson.
	worked bool
	// workedAt is when they last did.
	workedAt time.Time
	timer    *time.Timer
	// due is when the timer fires, and rested the earliest that the next save may start.
	due, rested time.Time
	// seen is the little of the screen that tells whether a tick has moved the learner on.
	seen    milestone
	changed time.Time
	// stopped ends the saves in the background, and abandoned the last one too.
	stopped, abandoned bool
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
	k.dirty = true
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
	k.due, k.timer = due, time.AfterFunc(wait, func() { _ = s.saveOnTurn(s.turns.inOrder(&s.share)) }) // The page tells of a failure.
}

// saveAhead does not wait for the session's share.
func (s *Session) saveAhead() {
	time.Sleep(saveSoon)
	_ = s.saveOnTurn(s.Turn(nil)) // The page tells of a failure.
}

// saveAgain arranges a save of a session whose state is not the one in the store.
func (s *Session) saveAgain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keep(true)
}

// noteWork is called with the lock when the learner has changed something.
func (s *Session) noteWork() {
	if s.keeper != nil {
		s.keeper.worked, s.keeper.workedAt = true, time.Now()
	}
}

// save writes the session now, if it has changed.
func (s *Session) save() error { return s.saveOnTurn(func() {}) }

// saveOnTurn ends its turn before it waits for anything, so that a slow database does not stop other learners' clusters.
// After a failure it tells the learner, and tries again.
func (s *Session) saveOnTurn(endTurn func()) error {
	k := s.keeper
	if k == nil {
		endTurn()
		return nil
	}
	if !k.writing.TryLock() {
		endTurn()
		k.writing.Lock()
	}
	defer k.writing.Unlock()
	defer endTurn()
	place, state, size := s.capture()
	if state == nil {
		return nil
	}
	if size > largeSaveBytes {
		endTurn()
	}
	defer k.awaitRoom(size)()
	began := time.Now()
	data, err := state.MarshalJSON()
	s.allowance.Spend(began)
	endTurn()
	if err == nil {
		err = k.write(place, data)
	}
	if !place.Worked && errors.As(err, new(store.BudgetError)) {
		err = nil // The place has been stored, and there is no work to keep.
	}
	s.noteSave(time.Since(began), err)
	return err
}

func (k *keeper) awaitRoom(size int) (done func()) {
	if size <= largeSaveBytes {
		return func() {}
	}
	k.largeSaves <- struct{}{}
	return func() { <-k.largeSaves }
}

func (s *Session) noteSave(took time.Duration, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	k, unsaved := s.keeper, ""
	// A save that was slow was mostly waiting, and the next must not be put off for minutes because of that.
	k.rested = time.Now().Add(min(restFactor*took, saveLater))
	if err != nil {
		wait := retryAfter
		if len(s.watchers) == 0 && errors.As(err, new(store.BudgetError)) {
			wait = saveLater // Nobody is there to make room.
		}
		unsaved, k.dirty, k.rested = store.Cause(err), true, time.Now().Add(wait)
		s.saveIn(wait)
	}
	if unsaved != s.clock.Unsaved {
		if s.clock.Unsaved = unsaved; err != nil {
			slog.Error("progress could not be saved", "error", err)
		}
		s.notify()
	}
}

// capture returns a nil state if there is nothing to save.
func (s *Session) capture() (_ store.Place, state json.Marshaler, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	k := s.keeper
	if k.timer != nil {
		k.timer.Stop()
		k.timer = nil
	}
	if !k.dirty || k.abandoned {
		return store.Place{}, nil, 0
	}
	k.dirty = false
	return s.place(), s.run.Save(), s.size
}

// suspendSaves waits for the save that is under way, and holds back the next until resume is called.
// With stop, the session is never saved again.
func (s *Session) suspendSaves() (resume func(stop bool)) {
	k := s.keeper
	if k == nil {
		return func(bool) {}
	}
	k.writing.Lock()
	return func(stop bool) {
		defer k.writing.Unlock()
		s.mu.Lock()
		defer s.mu.Unlock()
		k.abandoned = k.abandoned || stop
	}
}

// abandon closes a session without saving it.
func (s *Session) abandon() {
	s.suspendSaves()(true)
	_ = s.Close() // Only a save can fail.
}

func (s *Session) place() store.Place {
	screen := s.run.Screen()
	place := store.Place{Step: screen.Step.ID.Value, Finished: maps.Clone(screen.Finished), Missed: maps.Clone(screen.Missed)}
	if s.keeper != nil {
		place.Visited, place.Worked = s.keeper.changed, s.keeper.worked
		place.Changed = s.keeper.workedAt
	}
	return place
}
