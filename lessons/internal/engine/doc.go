// Package engine runs a lesson for one learner, on a cluster of their own.
//
// A [Lesson] is shared by all learners. It builds the known start of each step once: the cluster as it is after the
// solutions of the earlier steps and the step's own set-up. A [Run] is one learner in one lesson, and works on forks
// of those clusters. Pages use a Run through [play.Run], and terminals use its [Workspace]. Package check uses a
// [Driver], which plays a Run with no pauses.
//
// # Layers
//
// Each type refers only to the types in the rows below its own. A task that is passed down to the runner may carry
// a function, which stores the result of its line or decides what comes next.
//
//	Run           run.go        Which step the learner is on (navigate.go), undo (undo.go), and saving (save.go).
//	                            It keeps work that the learner can come back to as attempts (attempt.go).
//	stepRun       step.go       The current step. It owns all the parts below, and is saved by step_save.go.
//	solver        solver.go     Plays the step's solution.
//	inspector     inspector.go  The inspector's navigation and its controls.
//	boardButtons  board.go      Deletes pods and drains nodes.
//	pacer         pacer.go      Moves the cluster's clock, and stops to show a controller's decision.
//	goalChecker   goals.go      Checks the goals, decides that the step is done, and chooses the feedback.
//	activity.Set  activity/     The rules of sorts, orders, predictions, rounds, labs, buttons and switches.
//	runner        runner.go     The queue of tasks, and the shell lines that are running (see command/).
//	effort        effort.go     Whether the step holds any of the learner's work.
//	stepFiles     files.go      The files that the step gives to the learner (see package home).
//	stepState     state.go      The data that the parts share: the cluster, its history (see history/), the progress.
//
// # One action
//
// When a learner presses a button:
//
//  1. [Run.Do] checks that the intent is for the current step, and passes it to stepRun.handle.
//  2. The activity for buttons checks the intent, and returns a task that describes the button's shell line.
//  3. The runner starts the line. The line runs until it ends, or until it has to wait for the cluster.
//  4. The goalChecker checks the goals, and Do returns. The page draws [Run.Screen].
//
// The page then calls [Run.Tick] whenever [Run.Next] says that something is due. On each tick, the pacer runs some
// reconciles, resumes the lines that were waiting, and has the goals checked again.
//
// # Work is never discarded
//
// Before an action replaces the learner's cluster or files, the Run captures the step as an attempt. If the learner
// went to another step, the attempt comes back when they return. If the action was Reset, the solution or
// "Go on from here", the attempt joins the step's undo list. Attempts are saved with the run.
//
// # Concurrency
//
// A Lesson is safe for concurrent use, and a Run is not. A shell line has a goroutine, but it runs only while the
// Run waits for it. Terminals change the cluster and the files from other goroutines, which both allow, and then
// report that through [Workspace.RecordWrites].
package engine
