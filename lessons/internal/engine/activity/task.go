package activity

import "oplab/internal/lesson/play"

// Task is one item in the engine's queue of things to do. The engine starts a task when the task before it has ended.
type Task struct {
	// Line is the shell line to run. It is ignored if Decide is set.
	Line Line
	// Decide is for a choice that depends on what the earlier tasks have done. The tasks that it returns run next.
	Decide func() []Task
}

// Line is one of a step's shell lines.
type Line struct {
	// ID is the value that an expression finds in the variable "failed" if the line fails.
	ID string
	// Title names the line for screen readers.
	Title  string
	Script string
	// Hidden keeps the line out of the journal and the announcements, and discards the files that it writes.
	Hidden bool
	// ResumesControllers switches the step's paused controllers back on before the line runs.
	ResumesControllers bool
	OnFailure          FailurePolicy
	// OnStart, if set, receives the line's result, which the engine updates for as long as the line runs.
	OnStart func(*play.Result)
}

// FailurePolicy says what happens when a line fails.
type FailurePolicy int

const (
	// Continue runs the remaining tasks.
	Continue FailurePolicy = iota
	// Warn runs the remaining tasks, and gives the line the outcome [play.Warned].
	Warn
	// Stop drops the remaining tasks.
	Stop
)

// MaxSolutionTries is how many moves or pauses a solution may take before it gives up.
const MaxSolutionTries = 100

// Pause returns a task that lets a few seconds pass, so that the controllers can react and the learner can follow.
func Pause() Task { return Task{Line: Line{Script: "sleep 3", Hidden: true}} }

// showAsLastRun returns an OnStart function that stores a line's result, and makes the page show that result.
func showAsLastRun(progress *play.Progress, id string) func(*play.Result) {
	return func(result *play.Result) {
		progress.LastRun = id
		progress.Results[id] = result
	}
}
