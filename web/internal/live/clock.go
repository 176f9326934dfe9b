package live

import (
	"maps"
	"slices"
	"time"
)

// The intents that work the clock. For Speed, Item is a key of [Speeds].
const (
	Pause  = "pause"
	Resume = "resume"
	Step   = "step"
	Speed  = "speed"
)

// longestMakeUp is how much of its turn a late tick may spend on the next ones.
const longestMakeUp = 10 * time.Millisecond

// Speeds maps the names of speeds to how much faster than normal they are.
var Speeds = map[string]float64{"0.5": 0.5, "1": 1, "4": 4}

func (s *Session) running() bool {
	return (!s.clock.Paused || s.stepping) && (s.connection.inUse() || slices.Contains(slices.Collect(maps.Values(s.watchers)), true))
}

// catchUp lets the time that the learner spent looking pass in the cluster too.
func (s *Session) catchUp() {
	s.startLine()
	now := time.Now()
	if s.running() {
		s.run.Idle(time.Duration(float64(now.Sub(s.since)) * Speeds[s.clock.Speed]))
	}
	s.since = now
}

// nextTick is the run's Next, at the learner's speed.
func (s *Session) nextTick() (wait time.Duration, busy bool) {
	wait, busy = s.run.Next()
	return time.Duration(float64(wait) / Speeds[s.clock.Speed]), busy
}

// schedule keeps a timer that is already due sooner, so that a stream of intents cannot hold the cluster still.
func (s *Session) schedule() {
	for _, l := range s.labs {
		l.setPace()
	}
	wait, busy := s.nextTick()
	s.stepping = s.stepping && busy
	if !busy || !s.running() || s.ending || s.unstarted != nil {
		s.stopTimer()
		return
	}
	if s.stepping {
		wait = min(wait, time.Second)
	}
	wait = max(wait, s.allowance.Rest())
	due := time.Now().Add(wait)
	if s.timer != nil && !due.Before(s.due) {
		return
	}
	s.stopTimer()
	s.due, s.timer = due, time.AfterFunc(wait, func() { s.tick(due) })
}

func (s *Session) stopTimer() {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
}

func (s *Session) tick(due time.Time) {
	defer s.turns.inOrder(&s.share)()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer == nil || !due.Equal(s.due) {
		return // It fired while it was being stopped.
	}
	if s.timer = nil; s.tooEarly() {
		s.catchUp()
		s.schedule()
		return
	}
	s.since = time.Now()
	defer s.publish(false)
	defer s.allowance.Spend(s.since)
	defer s.survive(new(error))
	if s.run.Tick() {
		s.stepping = false
	}
	s.makeUp(s.since.Sub(due))
}

// longestBeat is more than any wait that a run asks for in order to show something. A longer wait is for its cluster's clock.
const longestBeat = 2 * time.Second

// tooEarly reports whether the timer was set for something that is no longer ahead, such as the work of a cluster
// that Undo has replaced. A tick goes to whatever is next, and that could be months away.
func (s *Session) tooEarly() bool {
	wait, busy := s.run.Next()
	passed := time.Duration(float64(time.Since(s.since)) * Speeds[s.clock.Speed])
	return busy && !s.stepping && wait-passed > longestBeat
}

// makeUp plays what came due while a tick waited for its turn. A busy server then shows fewer frames, and not a slower cluster.
func (s *Session) makeUp(late time.Duration) {
	for !s.clock.Paused && !s.clock.Awaited && s.turns.crowded() && time.Since(s.since) < longestMakeUp {
		wait, busy := s.nextTick()
		if late -= wait; !busy || late < 0 {
			return
		}
		s.run.Tick()
	}
}
