package activity

import (
	"errors"
	"fmt"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/lessons/internal/expr"
)

// Activity is one thing that a learner can do in a step.
type Activity interface {
	// Start is called each time that the step gets a new cluster. It returns the tasks to run before the learner acts.
	Start() []Task
	// Handle carries out an intent. An error is a sentence for the learner, and means that nothing has changed.
	Handle(play.Intent) (Effect, error)
	// Solve gives the right answer, and returns the tasks that play it.
	Solve() []Task
	// Restore takes the activity's state from saved progress. It ignores whatever no longer fits the step.
	Restore(saved *play.Progress)
	// Status describes the activity as it is now.
	Status() Status
}

// Env is what the engine gives to the activities of a step.
type Env struct {
	Step *play.Step
	// Progress is where an activity keeps the state that the page draws.
	Progress *play.Progress
	// Announce gives a sentence to screen readers.
	Announce func(string)
	// Variables returns the input for evaluating a condition on the cluster as it is now.
	Variables func() expr.Variables
}

// Effect is what the engine must do for an intent, in the order of the fields.
type Effect struct {
	// Missed records that the learner's prediction was wrong.
	Missed bool
	// ResetKubeconfig gives the learner the default kubeconfig.
	ResetKubeconfig bool
	// Restart returns the cluster to the step's known start.
	Restart bool
	// Tasks are run one after another.
	Tasks []Task
}

// Status is what the engine needs to know about an activity.
type Status struct {
	// Complete is true if the activity has nothing left for the learner to do. The step's goals may still be unmet.
	Complete bool

	// Feedback is the activity's comment on the learner's latest action, or nil.
	Feedback *play.Prose
	// FeedbackAnnounced is true if the activity has already given Feedback to screen readers.
	FeedbackAnnounced bool
	// KeepFeedback is true while the feedback on the screen must not change.
	KeepFeedback bool

	// Locked is true while the learner may not change or inspect the cluster, and no goal can be met.
	Locked bool
	// NoHistory is true if the cluster's past would reveal the answer. It must not change during a step.
	NoHistory bool
	// NoBranching is true if the learner may look at an earlier moment, but may not continue from it.
	NoBranching bool
	// RunsFromStart is true while the activity's lines make sense only as a whole run from the known start.
	// A save that is made during such a run holds the known start.
	RunsFromStart bool

	// Terminal is true if the learner has a terminal and an editor. It must not change during a step.
	Terminal bool
	// Files are the lesson's files that belong in the learner's home, by path.
	Files memfs.Contents
}

// These errors are sentences for the learner.
var (
	// ErrLocked refuses an action while [Status.Locked] is true.
	ErrLocked = errors.New("Make your prediction first.")
	errBusy   = errors.New("Something is still running. Wait for it, or reset the step.")
)

// NotFound returns the error for an intent that names something that the step does not have.
func NotFound(what, name string) error {
	return fmt.Errorf("There is no %s called %.60q here.", what, name)
}

// none is the main activity of a step that has no other. The other activities embed it for their defaults.
type none struct{}

func (none) Start() []Task          { return nil }
func (none) Solve() []Task          { return nil }
func (none) Restore(*play.Progress) {}
func (none) Status() Status         { return Status{Complete: true} }

// Handle refuses every intent, and says what the step lacks.
func (none) Handle(intent play.Intent) (Effect, error) {
	var err error
	switch intent.Do {
	case play.Place, play.Move:
		err = NotFound("card", intent.Item)
	case play.LeaveOut:
		err = NotFound("card to leave out", intent.Item)
	case play.RunOrder, play.StopOrder:
		err = errors.New("This step has no cards to run.")
	case play.Choose:
		err = NotFound("option", intent.Item)
	case play.Commit:
		err = errNoChoice
	case play.Act:
		err = NotFound("move", intent.Item)
	default:
		err = NotFound("action", intent.Do)
	}
	return Effect{}, err
}
