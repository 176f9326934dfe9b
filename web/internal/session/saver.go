package session

import (
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/progress"
)

const (
	// saveSoon is for what a learner does. It is just long enough to gather the writes of one command.
	saveSoon = 20 * time.Millisecond
	// saveWhenBusy takes the place of saveSoon while other work waits for the scheduler, unless a step is finished.
	saveWhenBusy = 3 * time.Second
	// saveLater is for what the controllers do, because a cluster that is opened again does that work again.
	saveLater = 30 * time.Second
	// restFactor keeps a stream of changes from spending more than a fifth of its time on saving.
	restFactor = 4
	retryAfter = 3 * time.Second

	// A save makes several copies of its session, so only maxLargeSaves sessions above this size are saved at once.
	largeSaveBytes = 8 << 20
	maxLargeSaves  = 2
)

// Store is where one session is saved.
type Store interface {
	// Save replaces the session's place and state. A [progress.BudgetError] means that only the place was stored.
	Save(place progress.Place, state []byte) error
	// Cause explains a failure to save, in words that complete a sentence that ends in "because".
	Cause(error) string
}

// SaveLimiter limits how many large sessions are turned into JSON at once. A nil SaveLimiter sets no limit.
type SaveLimiter chan struct{}

// NewSaveLimiter returns a limiter for the sessions of one server.
func NewSaveLimiter() SaveLimiter { return make(SaveLimiter, maxLargeSaves) }

func isLarge(size play.Size) bool { return size.Present+size.Kept > largeSaveBytes }

func (l SaveLimiter) acquire(size play.Size) (release func()) {
	if l == nil || !isLarge(size) {
		return func() {}
	}
	l <- struct{}{}
	return func() { <-l }
}

// saver saves a session in the background. After a failure, it tells the learner and tries again.
// The session's lock guards its fields. A nil saver saves nothing.
type saver struct {
	session *Session
	store   Store
	limiter SaveLimiter
	// writing keeps the saves in order.
	writing sync.Mutex

	// times has the fields of the learner's place that say whether and when they have worked.
	times progress.Place
	// dirty is true while the session has changes that no save has captured.
	dirty bool
	// seen tells whether a tick has moved the learner on.
	seen milestone
	// failure is why the last save failed, or empty.
	failure string

	timer *time.Timer
	// due is when the timer fires, and notBefore is the earliest time at which the next save may start.
	due, notBefore time.Time
	// stopped ends the saves in the background, and discarded ends the last save too.
	stopped, discarded bool
}

// milestone is the part of a screen whose changes are saved soon, even when the learner did not make them.
type milestone struct {
	step       *play.Step
	busy, done bool
}

func newSaver(s *Session, config Config) *saver {
	return &saver{
		session: s,
		store:   config.Store,
		limiter: config.LargeSaves,
		times: progress.Place{
			Visited: config.Saved.Visited,
			Changed: config.Saved.Changed,
			Worked:  config.Saved.Worked || s.InExam(),
		},
	}
}

// The methods from here to save are called with the session's lock held.

func (s *saver) lastFailure() string {
	if s == nil {
		return ""
	}
	return s.failure
}

// recordWork notes that the learner has done more than look.
func (s *saver) recordWork() {
	if s != nil {
		s.times.Worked = true
		s.times.Changed = time.Now()
	}
}

// changed arranges a save of a run that now shows a screen.
func (s *saver) changed(screen play.Screen, byLearner bool) {
	s.dirty = true
	scheduler := s.session.scheduler
	wait := saveLater
	if now := (milestone{screen.Step, screen.Busy, screen.Done}); byLearner || now != s.seen {
		wait = saveSoon
		if scheduler.Saturated() {
			wait = saveWhenBusy
		}
		if now.done && !s.seen.done && scheduler.Crowded() {
			time.AfterFunc(saveSoon, func() { _ = s.save(scheduler.Urgent(nil)) }) // The page shows a failure.
		}
		s.seen = now
		s.times.Visited = time.Now()
	}
	s.saveIn(max(wait, time.Until(s.notBefore)))
}

func (s *saver) saveIn(wait time.Duration) {
	due := time.Now().Add(wait)
	if s.stopped || s.timer != nil && !due.Before(s.due) {
		return
	}
	s.stopTimer()
	s.due = due
	s.timer = time.AfterFunc(wait, func() {
		_ = s.save(s.session.scheduler.Background(&s.session.usage)) // The page shows a failure.
	})
}

func (s *saver) stopTimer() {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
}

// stop ends the saves in the background. dirty says that there are changes which the saver has not been told of.
func (s *saver) stop(dirty bool) {
	if s != nil {
		s.stopped = true
		s.dirty = s.dirty || dirty
	}
}

// save writes the session if it has changed. It gives its scheduler's slot back before it waits for anything,
// so that a slow database does not stop other learners' clusters.
func (s *saver) save(releaseSlot func()) error {
	defer releaseSlot()
	if s == nil {
		return nil
	}
	if !s.writing.TryLock() {
		releaseSlot()
		s.writing.Lock()
	}
	defer s.writing.Unlock()
	place, state, size := s.capture()
	if state == nil {
		return nil
	}
	if isLarge(size) {
		releaseSlot()
	}
	defer s.limiter.acquire(size)()

	began := time.Now()
	data, err := state.MarshalJSON()
	s.session.allowance.Spend(began)
	releaseSlot()
	if err == nil {
		err = s.store.Save(place, data)
	}
	if !place.Worked && errors.As(err, new(progress.BudgetError)) {
		err = nil // The place has been stored, and there is no work to keep.
	}
	s.recordResult(time.Since(began), err)
	return err
}

// capture returns a nil state if there is nothing to save.
func (s *saver) capture() (_ progress.Place, state json.Marshaler, _ play.Size) {
	s.session.mu.Lock()
	defer s.session.mu.Unlock()
	s.stopTimer()
	if !s.dirty || s.discarded {
		return progress.Place{}, nil, play.Size{}
	}
	s.dirty = false
	return s.session.place(), s.session.run.Save(), s.session.size
}

func (s *saver) recordResult(took time.Duration, err error) {
	s.session.mu.Lock()
	defer s.session.mu.Unlock()
	// A slow save was mostly waiting, so it must not delay the next one for minutes.
	s.notBefore = time.Now().Add(min(restFactor*took, saveLater))
	failure := ""
	if err != nil {
		failure = s.store.Cause(err)
		s.retry(err)
	}
	if failure == s.failure {
		return
	}
	s.failure = failure
	if err != nil {
		slog.Error("progress could not be saved", "error", err)
	}
	s.session.notifyPages()
}

func (s *saver) retry(err error) {
	wait := retryAfter
	if len(s.session.pages) == 0 && errors.As(err, new(progress.BudgetError)) {
		wait = saveLater // Nobody is there to make room.
	}
	s.dirty = true
	s.notBefore = time.Now().Add(wait)
	s.saveIn(wait)
}

// suspend implements [Session.SuspendSaves].
func (s *saver) suspend() (resume func(discard bool)) {
	if s == nil {
		return func(bool) {}
	}
	s.writing.Lock()
	return func(discard bool) {
		defer s.writing.Unlock()
		s.session.mu.Lock()
		defer s.session.mu.Unlock()
		s.discarded = s.discarded || discard
	}
}
