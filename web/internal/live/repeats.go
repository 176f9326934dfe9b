package live

import (
	"slices"

	"oplab/internal/lesson/play"
)

// repeats recognizes an action that was sent again before its page had shown the result of the first. The session's lock guards it.
type repeats struct {
	last  play.Intent
	count int
}

// repeatable lists the actions that people press several times in a row, and that lose nothing.
var repeatable = []string{play.StepController, play.Inspect}

// number is that of the latest action. It starts at one, since an intent's zero means that the sender does not say.
func (r *repeats) number() int { return r.count + 1 }

func (r *repeats) has(intent play.Intent) bool {
	seen := intent.Seen
	intent.Seen = 0
	return seen != 0 && seen < r.number() && intent == r.last && !slices.Contains(repeatable, intent.Do)
}

func (r *repeats) note(intent play.Intent) {
	intent.Seen = 0
	r.last = intent
	r.count++
}
