package session

import (
	"errors"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
)

// This file has everything that changes the run: a learner's intents, a teacher's drills and the clock's ticks.
// Its unexported methods, except tick, are called with the lock held.

// headStart is how long a page has to draw a shell line as running, before that line takes the session's lock.
const headStart = 3 * time.Millisecond

// Errors that a learner sees.
var (
	errClosed = errors.New("This page is out of date. Load it again.")
	errPanic  = errors.New(
		"Something broke in the lab itself, so this step has started again. The server's log has the details.")
	// ErrTooLargeToKeep means that a step cannot be left, because keeping it would pass the learner's share of memory.
	ErrTooLargeToKeep = errors.New(
		"This step is too large to keep while you are on another step. Delete large files or objects, or press Reset.")
)

// copying lists the actions that may keep a copy of the present step while the learner goes on with the same work.
// The copy shares memory with that work, but a save writes both in full.
var copying = []string{play.Open, play.Continue, play.Replay}

// Do carries out an intent. Its error is a sentence for the learner.
func (s *Session) Do(intent play.Intent) (err error) {
	time.Sleep(s.allowance.Delay())
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closing:
		return errClosed
	case s.repeats.isRepeat(intent):
		return nil
	case slices.Contains(copying, intent.Do) && !s.quota.MayCopy(s.size.Present) && !s.InExam():
		return ErrTooLargeToKeep
	}
	defer s.allowance.Spend(time.Now())
	defer s.publish(true)
	defer s.recoverRun(&err)
	s.catchUp()

	switch intent.Do {
	case controls.Pause, controls.Resume:
		s.showPresent()
		s.clock.setPaused(intent.Do == controls.Pause)
	case controls.Step:
		s.showPresent()
		s.clock.step()
	case controls.Speed:
		return s.clock.setSpeed(intent.Item)
	case controls.Revoke:
		s.disconnect()
	default:
		return s.doInLesson(intent)
	}
	return nil
}

func (s *Session) doInLesson(intent play.Intent) error {
	if err := s.passToRun(intent); err != nil {
		return err
	}
	s.repeats.record(intent)
	if !intent.OnlyLooks() {
		s.saver.recordWork()
	}
	switch intent.Do {
	case play.StepController:
		s.clock.setPaused(true)
	case play.Open, play.Continue:
		s.clock.paused = false // A pause that is left over from another step would look like a fault.
	}
	return nil
}

// passToRun gives an intent to the run. In a crowd, a shell line that the intent starts waits for the scheduler.
func (s *Session) passToRun(intent play.Intent) (err error) {
	if !s.scheduler.Crowded() {
		return s.run.Do(intent)
	}
	s.pending, err = s.run.Accept(intent)
	if s.pending != nil {
		time.AfterFunc(headStart, func() {
			defer s.scheduler.Urgent(nil)()
			s.mu.Lock()
			defer s.mu.Unlock()
			s.startPending()
		})
	}
	return err
}

// startPending comes before anything else that changes the run, so that waiting for the scheduler changes no outcome.
func (s *Session) startPending() {
	start := s.pending
	if start == nil {
		return
	}
	s.pending = nil
	s.clock.caughtUp = time.Now()
	defer s.publish(true)
	defer s.allowance.Spend(s.clock.caughtUp)
	defer s.recoverRun(new(error))
	start()
}

// RunDrill runs a teacher's shell line on the learner's cluster, and reports whether the line has changed the cluster.
func (s *Session) RunDrill(script play.Script) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return false
	}
	defer s.publish(true)
	defer s.recoverRun(new(error))
	s.catchUp()
	return s.run.RunDrill(script)
}

// tick is called by the timer that was set to fire at due.
func (s *Session) tick(due time.Time) {
	defer s.scheduler.Background(&s.usage)()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.clock.timerFired(due) {
		return
	}
	if s.clock.tooEarly() {
		s.catchUp()
		s.schedule()
		return
	}
	defer s.publish(false)
	defer s.allowance.Spend(time.Now())
	defer s.recoverRun(new(error))
	s.clock.tick()
	if s.scheduler.Crowded() && !s.labs.awaited {
		s.clock.playMissedTicks(due)
	}
}

// isRunning reports whether the cluster's time passes. It passes only for an active page or a connected tool.
func (s *Session) isRunning() bool {
	if s.clock.paused && !s.clock.stepping {
		return false
	}
	for _, active := range s.pages {
		if active {
			return true
		}
	}
	return s.connection.inUse()
}

// catchUp lets the time that the learner spent looking pass in the cluster too.
func (s *Session) catchUp() {
	s.startPending()
	s.clock.catchUp(s.isRunning())
}

// schedule sets the timer for the next tick, or stops it.
func (s *Session) schedule() {
	if s.labs.setPace(s.clock.stepping) {
		// A tick goes to whatever is next, so a tick that was set for the old alarm would come too soon.
		s.clock.stopTimer()
	}
	wait, due := s.clock.untilNextTick()
	if !due || !s.isRunning() || s.closing || s.pending != nil {
		s.clock.stopTimer()
		return
	}
	s.clock.setTimer(max(wait, s.allowance.Delay()), s.tick)
}

// showPresent leaves an earlier moment of the time bar, and reports whether one was on show.
func (s *Session) showPresent() bool {
	screen := s.run.Screen()
	inPast := screen.Timeline.InPast()
	if inPast {
		_ = s.run.Do(play.Intent{Do: play.Rewind, Step: screen.Step.ID.Value}) // The present is always there.
	}
	return inPast
}

// publish follows every change to the run. It updates the session's parts, notifies the pages and arranges a save.
func (s *Session) publish(byLearner bool) {
	s.labs.sync()
	s.measure()
	s.schedule()
	s.notifyPages()
	if s.pending == nil {
		s.markChanged(byLearner)
	}
}

// recoverRun is deferred. It keeps a bug in one learner's cluster from ending the process for everyone.
func (s *Session) recoverRun(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("a lesson failed", "cause", cause, "stack", string(debug.Stack()))
		*err = errors.Join(errPanic, resetAfterPanic(s.run))
	}
}

// resetAfterPanic prefers a reset that can be undone. Such a reset reads the cluster, so it may meet the same bug.
func resetAfterPanic(run play.Run) (err error) {
	defer func() {
		if recover() != nil {
			err = run.Restart()
		}
	}()
	return run.Do(play.Intent{Do: play.Reset, Step: run.Screen().Step.ID.Value})
}
