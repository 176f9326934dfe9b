package session

import (
	"slices"

	"oplab/internal/lesson/play"
)

// repeatFilter recognizes an action that was sent again before its page had shown the result of the first one.
// The session's lock guards it.
type repeatFilter struct {
	last  play.Intent
	count int
}

// repeatable lists the actions that people press several times in a row on purpose, and that lose nothing.
var repeatable = []string{play.StepController, play.Inspect}

// number returns the number of the latest action. It starts at 1, because an intent's Seen is 0 if it is not given.
func (f *repeatFilter) number() int { return f.count + 1 }

func (f *repeatFilter) isRepeat(intent play.Intent) bool {
	sentTooEarly := intent.Seen != 0 && intent.Seen < f.number()
	intent.Seen = 0
	return sentTooEarly && intent == f.last && !slices.Contains(repeatable, intent.Do)
}

func (f *repeatFilter) record(intent play.Intent) {
	intent.Seen = 0
	f.last = intent
	f.count++
}
