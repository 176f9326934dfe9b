package live

import "time"

// Touched returns when the learner last did anything in the session.
func (s *Session) Touched() time.Time { return *s.touched.Load() }
