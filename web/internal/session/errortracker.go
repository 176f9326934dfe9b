package session

import (
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
	"oplab/web/internal/progress"
)

// A session remembers maxErrors different errors, and maxErrorText characters of each.
const maxErrors, maxErrorText = 8, 160

// errorTracker finds an error that a learner keeps meeting in the present step, for their teacher to see.
// The session's lock guards it.
type errorTracker struct {
	step *play.Step
	// lessonFailures is how many of the lesson's own shell lines had failed at the last look.
	lessonFailures int
	met            []progress.RepeatedError
	repeated       progress.RepeatedError
}

// follow starts again when the step changes or is finished, and records any new failure of the lesson's own lines.
func (t *errorTracker) follow(screen play.Screen) {
	if screen.Step != t.step || taskIsDone(screen) {
		*t = errorTracker{step: screen.Step, lessonFailures: t.lessonFailures}
	}
	if screen.Failure.Seq != t.lessonFailures {
		t.lessonFailures = screen.Failure.Seq
		t.record(screen, screen.Failure.RootCause)
	}
}

func (t *errorTracker) record(screen play.Screen, text string) {
	if text == "" || taskIsDone(screen) {
		return
	}
	text = words.Cut(text, maxErrorText)
	if i := slices.IndexFunc(t.met, func(known progress.RepeatedError) bool { return known.Error == text }); i >= 0 {
		t.repeated = t.met[i]
		return
	}
	latest := t.met[max(0, len(t.met)+1-maxErrors):]
	t.met = append(latest, progress.RepeatedError{Error: text, Since: time.Now()})
}

func taskIsDone(screen play.Screen) bool { return screen.Done && screen.Step.HasTask() }
