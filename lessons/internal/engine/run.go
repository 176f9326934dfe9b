package engine

import (
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/home"
)

// The errors of an intent are sentences for the learner.
var (
	// ErrWrongStep refuses an intent from a page that was showing another step.
	ErrWrongStep = errors.New("That was for another step. The page has caught up, so try again.")
	errInPast    = errors.New("You are looking at the past. Go back to now, or go on from here.")
	errInternal  = errors.New("The lab could not prepare that step. The fault is ours, and it is in the server's log.")
)

// needsPresent lists the intents that are refused while an earlier moment is shown, because they change the cluster.
var needsPresent = []string{
	play.Press, play.Flip, play.Act, play.DeletePod, play.Drain, play.Uncordon, play.ToggleFault, play.StepController,
}

// notOwnWork lists the intents that change a step, but add nothing of the learner's own to it.
var notOwnWork = []string{play.Reset, play.Redraw, play.Replay, play.Undo, play.Forget, play.Solve, play.Hint}

// Run is one learner in one lesson. It implements [play.Run], and is not safe for concurrent use.
type Run struct {
	runState
	// step is the step that the learner is on, and undo holds their earlier attempts at it.
	step *stepRun
	undo undoList
	// left holds the other steps that the learner has visited, by ID.
	left      map[string]leftStep
	workspace Workspace
}

// Open starts a run at the known start of one of a lesson's variants.
func Open(l *Lesson, v *Variant) (*Run, error) {
	r := newRun(l)
	if err := r.open(v); err != nil {
		return nil, err
	}
	return r, nil
}

// newRun returns a run that is not on any step yet.
func newRun(l *Lesson) *Run {
	r := &Run{
		runState: runState{lesson: l, home: home.New(nil, nil), finished: map[string]bool{}, missed: map[string]bool{}},
		left:     map[string]leftStep{},
	}
	r.workspace = Workspace{r}
	return r
}

// Do implements [play.Run].
func (r *Run) Do(intent play.Intent) error {
	if intent.Do != play.Open && intent.Do != play.Replay && intent.Step != r.stepID() {
		return ErrWrongStep
	}
	if r.step.history.InPast() && slices.Contains(needsPresent, intent.Do) {
		return errInPast
	}
	if err := r.handle(intent); err != nil {
		return err
	}
	if !intent.OnlyLooks() && !slices.Contains(notOwnWork, intent.Do) {
		r.step.effort.noteAction()
	}
	r.step.update()
	return nil
}

// handle carries out the intents that leave the step or replace the work in it. It passes the others to the step.
func (r *Run) handle(intent play.Intent) error {
	switch intent.Do {
	case play.Open:
		return r.visitID(intent.Item)
	case play.Continue:
		return r.continueToNext()
	case play.Replay:
		return r.replay()
	case play.Reset:
		return r.reset()
	case play.Redraw:
		return r.redraw()
	case play.Solve:
		return r.showSolution()
	case play.Branch:
		return r.branch()
	case play.Undo:
		return r.undoLatest()
	case play.Forget:
		r.undo = nil
		r.announce("Your earlier work in this step is deleted.")
		return nil
	}
	return r.step.handle(intent)
}

// Accept implements [play.Run]. The function that it returns does nothing if the run has moved on in the meantime.
func (r *Run) Accept(intent play.Intent) (start func(), err error) {
	if intent.Do == play.Continue && intent.Step == r.stepID() && r.continueIsSlow() {
		leaving := r.step
		leaving.progress.Leaving = true
		return func() {
			leaving.progress.Leaving = false
			if r.step == leaving {
				_ = r.Do(intent) // The next step's known start has been built, and nothing else can fail.
			}
		}, nil
	}

	r.deferLines = true
	defer func() { r.deferLines = false }()
	err = r.Do(intent)
	step := r.step
	line := step.runner.deferred()
	if line == nil {
		return nil, err
	}
	return func() {
		if step.runner.deferred() == line {
			step.runner.resume(line)
			step.update()
		}
	}, err
}

// Screen implements [play.Run].
func (r *Run) Screen() play.Screen {
	screen := r.step.screen()
	screen.Undo = r.UndoState()
	return screen
}

// Next implements [play.Run].
func (r *Run) Next() (time.Duration, bool) { return r.step.pacer.next() }

// Tick implements [play.Run].
func (r *Run) Tick() bool { return r.step.pacer.tick() }

// Idle implements [play.Run].
func (r *Run) Idle(d time.Duration) { r.step.pacer.idle(d) }

// RunDrill implements [play.Run].
func (r *Run) RunDrill(script play.Script) bool { return r.step.runDrill(script) }

// Workspace implements [play.Run]. It always returns the same *[Workspace].
func (r *Run) Workspace() play.Workspace { return &r.workspace }

// SetProgress implements [play.Run].
func (r *Run) SetProgress(finished, missed map[string]bool) {
	maps.Copy(r.finished, finished)
	maps.Copy(r.missed, missed)
}

// Restart implements [play.Run].
func (r *Run) Restart() error { return ForLearner(r.open(r.step.variant)) }

// Close implements [play.Run].
func (r *Run) Close() {
	if r.step != nil {
		r.step.runner.stop()
	}
}

func (r *Run) stepID() string { return r.step.variant.ID.Value }

// ForLearner turns an error from starting a step into a sentence for the learner. If the lesson is at fault, it logs
// the error, and tells the learner that they did nothing wrong. It returns nil for nil.
func ForLearner(err error) error {
	if err == nil || errors.As(err, new(home.NoRoomError)) {
		return err
	}
	slog.Error("a step could not be prepared", "error", err)
	return errInternal
}
