package engine

import (
	"time"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/save"
)

// markingTime is longer than a controller's longest backoff, so that a repair made at the last moment still counts.
const markingTime = 20 * time.Minute

// ExamTask is a run on one task of an exam, with the extra methods that package exam needs.
type ExamTask struct{ *Run }

// Terminals returns the run's workspace.
func (t ExamTask) Terminals() *Workspace { return &t.workspace }

// Goals returns the state of the task's goals. The slice is the run's own, until the cluster is next replaced.
func (t ExamTask) Goals() []play.GoalState { return t.step.progress.Goals }

// Reply records an answer to a question. Unlike [play.Reply], it does not count as work on the cluster.
func (t ExamTask) Reply(goalID, text string) error { return t.step.goals.reply(goalID, text) }

// Document captures the run, as [Run.Save] does.
func (t ExamTask) Document() save.Document { return t.document() }

// Mark lets the controllers finish what the learner has started, and returns the final state of the goals.
func (t ExamTask) Mark() []play.GoalState {
	t.step.cluster.SetGuard(nil) // A mark must not depend on how much memory other learners are using.
	t.step.cluster.Settle(markingTime)
	t.step.goals.check()
	return t.Goals()
}
