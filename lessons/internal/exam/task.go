package exam

import (
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine"
)

// task is one of the tasks that were drawn for a learner.
type task struct {
	variant *engine.Variant
	// shown is the task as pages see it.
	shown *play.Step
	spent time.Duration
	// run and workspace are set when the learner first opens the task.
	run       engine.ExamTask
	workspace *workspace
}

// shownStep returns a copy of a task with only what the learner may see.
// Of the goals, it keeps only the questions, and leaves out their answers.
func shownStep(id string, step *play.Step) *play.Step {
	shown := &play.Step{
		ID:    play.Word{Value: id},
		Phase: step.Phase,
		Title: step.Title,
		Text:  step.Text,
		Lab:   &play.Lab{Files: step.Lab.Files, Help: new(false)},
	}
	for _, goal := range step.Goals {
		if goal.Asks() {
			// A goal gets a field only if it has an answer, so the goal's ID stands in for the real answer.
			placeholder := play.Answer{Expression: play.Expression{Word: goal.ID}}
			shown.Goals = append(shown.Goals, play.Goal{ID: goal.ID, Say: goal.Say, Answer: placeholder})
		}
	}
	return shown
}

func (t *task) opened() bool { return t.workspace != nil }

func (t *task) attach(run *engine.Run, e *Exam) {
	t.run = engine.ExamTask{Run: run}
	t.workspace = &workspace{Workspace: t.run.Terminals(), exam: e, shown: t.shown}
}

// replies returns the learner's answer to each question, and does not say whether the answer is right.
func (t *task) replies() (replies []play.GoalState) {
	for i, goal := range t.variant.Goals {
		if goal.Asks() {
			replies = append(replies, play.GoalState{Reply: t.run.Goals()[i].Reply})
		}
	}
	return replies
}

// keepingAnswers calls a function that replaces the task's cluster, and then puts the learner's answers back.
// The answers are still in their fields on the page, so they must still count.
func (t *task) keepingAnswers(replace func() error) error {
	before := slices.Clone(t.run.Goals())
	err := replace()
	for i, goal := range t.variant.Goals {
		if goal.Asks() {
			t.run.Goals()[i] = before[i]
		}
	}
	return err
}

// mark gives one mark for each goal that is met. A task that was never opened earns none.
func (t *task) mark() play.TaskResult {
	var states []play.GoalState
	if t.opened() {
		states = t.run.Mark()
	}
	result := play.TaskResult{Title: t.variant.Title, Lesson: t.variant.Lesson.Value, Spent: t.spent}
	for i, goal := range t.variant.Goals {
		state := play.GoalState{Waiting: goal.Then}
		if t.opened() {
			state = states[i]
		}
		mark := play.Mark{Say: goal.Say.Plain, Earned: state.Met, Unchecked: state.Waiting && !state.Met}
		result.Marks = append(result.Marks, mark)
	}
	return result
}

// workspace is a task's workspace, with the task as pages see it in place of the real one.
type workspace struct {
	*engine.Workspace
	exam  *Exam
	shown *play.Step
}

func (w *workspace) Name() string { return w.shown.ID.Value }

func (w *workspace) Step() *play.Step {
	if w.exam.over() {
		return w.exam.finalStep()
	}
	return w.shown
}
