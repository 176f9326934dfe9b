package live

import (
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
)

// A session remembers so many different errors, and so many characters of each.
const maxTroubles, maxTroubleText = 8, 160

// Trouble is an error that a learner has met more than once in a step that they have not finished.
type Trouble struct {
	Error string
	// Since is when they first met it.
	Since time.Time
}

// troubles follows the errors of the present step. The session's lock guards it.
type troubles struct {
	step *play.Step
	// failures is the count of the lesson's own, as last seen.
	failures int
	met      []Trouble
	repeated Trouble
}

// Trouble returns the error that the learner has most lately met again, or the zero value.
func (s *Session) Trouble() Trouble {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trouble.repeated
}

func (t *troubles) follow(screen play.Screen) {
	if screen.Step != t.step || screen.Done && screen.Step.HasTask() {
		*t = troubles{step: screen.Step, failures: t.failures}
	}
	if screen.Failure.Seq != t.failures {
		t.failures = screen.Failure.Seq
		t.meet(screen, screen.Failure.RootCause)
	}
}

func (t *troubles) meet(screen play.Screen, gist string) {
	if gist == "" || screen.Done && screen.Step.HasTask() {
		return
	}
	gist = words.Cut(gist, maxTroubleText)
	if i := slices.IndexFunc(t.met, func(known Trouble) bool { return known.Error == gist }); i >= 0 {
		t.repeated = t.met[i]
	} else {
		t.met = append(t.met[max(0, len(t.met)+1-maxTroubles):], Trouble{gist, time.Now()})
	}
}
