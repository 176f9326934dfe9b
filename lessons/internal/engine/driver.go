package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine/activity"
	"oplab/lessons/internal/engine/command"
	"oplab/lessons/internal/expr"
	"oplab/sim"
)

// Driver plays a run with no pauses, for package check. It uses the same code as a learner's actions do, so what it
// shows about a step is true for a learner too. Most methods only queue tasks, and [Driver.Settle] runs them.
type Driver struct{ run *Run }

// NewDriver returns a driver at the known start of a variant. The caller must close it.
func NewDriver(l *Lesson, v *Variant) (Driver, error) {
	r, err := Open(l, v)
	return Driver{r}, err
}

// Close ends the lines that are still running.
func (d Driver) Close() { d.run.Close() }

// Variant returns the step that the run is on.
func (d Driver) Variant() *Variant { return d.run.step.variant }

// Progress returns the state of the step.
func (d Driver) Progress() *play.Progress { return d.run.step.progress }

// Cluster returns the step's cluster.
func (d Driver) Cluster() *sim.Cluster { return d.run.step.cluster.Cluster }

// Variables returns the input for evaluating an expression on the step as it is now.
func (d Driver) Variables() expr.Variables { return d.run.step.variables() }

// Settle runs the queued tasks to their end, and then runs the cluster until it is idle.
func (d Driver) Settle() {
	d.run.step.pacer.runQueue()
	d.run.step.pacer.settle(longestLine)
}

// Passed reports whether a learner would be told that they have passed. In an exam, it marks the task to find out.
func (d Driver) Passed() bool {
	if d.run.lesson.IsExam() {
		return allMet(ExamTask{d.run}.Mark())
	}
	return d.Progress().Done
}

// Solve returns to the known start, and plays the step with a script as its solution.
func (d Driver) Solve(script play.Script) { d.run.step.solve(script) }

// SolveFromHere plays the step's solution as a learner would, on the cluster that they have brought into the step.
func (d Driver) SolveFromHere() {
	step := d.run.step
	if step.variant.Predict != nil || step.variant.Order != nil {
		step.restart() // These activities run from the known start for a learner too.
	}
	step.runner.enqueue(step.solver.tasks(step.variant.Solution)...)
}

// SolveActivity gives the right answer to the step's main activity, and does nothing else.
func (d Driver) SolveActivity() { d.run.step.runner.enqueue(d.run.step.activities.Solve()...) }

// Press presses a button.
func (d Driver) Press(button play.Button) {
	d.run.step.runner.enqueue(activity.Press(d.Progress(), button))
}

// Flip flips a switch. Its error is the one that a learner would see.
func (d Driver) Flip(id string) error { return d.run.step.handle(play.Intent{Do: play.Flip, Item: id}) }

// RunOrder runs the listed cards in the given order.
func (d Driver) RunOrder(cards []play.Word) {
	d.run.step.runner.enqueue(activity.RunOrder(d.run.step.activityEnv(), cards)...)
}

// Type runs a line as if the learner had typed it. It stops the line after limit, on the cluster's clock.
func (d Driver) Type(line string, limit time.Duration) *play.Result {
	step := d.run.step
	options := command.Options{Script: line}
	if step.variant.Lab != nil {
		options.Files = step.home.FS
	}
	result := step.runner.launch(&runningLine{blocking: true}, options)
	step.pacer.settle(limit)
	step.runner.stop()
	return result
}

// Continue goes to the next step. It returns false if there is none, or if its known start cannot be built.
func (d Driver) Continue() bool { return !d.run.onLastStep() && d.run.goToNext() == nil }

// Report tells an author which lines have run in the step, what they printed, and which goals are met.
func (d Driver) Report() string {
	step, p := d.run.step, d.Progress()
	var text strings.Builder
	text.WriteString(Transcript(p.Prediction))
	ids := activity.ResultIDs(step.variant.Step)
	slices.SortStableFunc(ids, func(a, b string) int { return slices.Index(p.Order, a) - slices.Index(p.Order, b) })
	for _, id := range ids {
		text.WriteString(Transcript(p.Results[id]))
	}
	if step.lastLine.id == activity.RoundID {
		text.WriteString(Transcript(step.lastLine.result))
	}
	text.WriteString(Transcript(p.Solution))
	variables := step.variables()
	for i, goal := range step.variant.Goals {
		text.WriteString(Transcript(p.Goals[i].Lookup))
		text.WriteString(describeGoal(goal, p.Goals[i], variables) + "\n")
	}
	if p.Feedback != nil {
		fmt.Fprintf(&text, "> %s\n", p.Feedback.Plain)
	}
	return text.String()
}

// describeGoal returns one line about a goal. For an unmet goal that cannot be evaluated, the line has the error.
func describeGoal(goal play.Goal, state play.GoalState, variables expr.Variables) string {
	line := "[ ] " + goal.Say.Plain
	if state.Met {
		line = "[x] " + goal.Say.Plain
	}
	for _, detail := range []string{state.Reply, state.Sees} {
		if detail != "" {
			line += " (" + detail + ")"
		}
	}
	expression := goal.Check.Expression
	if goal.Asks() {
		expression = goal.Answer.Expression
	}
	if _, err := expression.Eval(variables); err != nil && !state.Met {
		line += fmt.Sprintf(" [%v]", err)
	}
	return line
}

// Transcript returns a line and its output as a terminal would have shown them. It returns "" for nil.
func Transcript(result *play.Result) string {
	if result == nil {
		return ""
	}
	var text strings.Builder
	for _, part := range result.Output {
		if part.Stream == play.Typed {
			text.WriteString("$ ")
		}
		text.WriteString(strings.TrimSuffix(part.Text, "\n") + "\n")
	}
	if !result.Ended() {
		text.WriteString("(still running)\n")
	}
	return text.String()
}
