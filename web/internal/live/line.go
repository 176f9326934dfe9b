package live

import (
	"time"

	"oplab/internal/lesson/play"
)

// headStart is how long a page has to draw a line as running, before that line takes the session's lock.
const headStart = 3 * time.Millisecond

// carryOut hands an intent to the run. In a crowd, a line that it starts waits for a turn.
func (s *Session) carryOut(intent play.Intent) (err error) {
	if !s.turns.crowded() {
		return s.run.Do(intent)
	}
	if s.unstarted, err = s.run.Accept(intent); s.unstarted != nil {
		time.AfterFunc(headStart, func() {
			defer s.Turn(nil)()
			s.mu.Lock()
			defer s.mu.Unlock()
			s.startLine()
		})
	}
	return err
}

// startLine comes before anything else that changes the run, so that waiting for a turn changes no outcome.
func (s *Session) startLine() {
	start := s.unstarted
	if start == nil {
		return
	}
	s.unstarted, s.since = nil, time.Now()
	defer s.publish(true)
	defer s.allowance.Spend(s.since)
	defer s.survive(new(error))
	start()
}
