package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine/activity"
	"oplab/lessons/internal/expr"
)

// maxReply is how many characters an answer may have.
const maxReply = 200

// goalChecker compares a step's goals with the cluster, and decides when the step is done.
// It looks only at the state of the cluster, so any way of reaching a goal counts.
type goalChecker struct {
	*stepState
	activities *activity.Set
	runner     *runner
	effort     *effort

	// These describe the cluster and the home at the last check.
	checkedRevision    int64
	checkedOutside     observe.Outside
	checkedFileChanges int
}

// check updates the goals, the switches and the feedback, and marks the step as done if it is.
func (g *goalChecker) check() {
	g.checkedRevision = g.cluster.revision()
	variables := g.variables()
	g.checkedOutside = g.cluster.outside()
	g.checkedFileChanges = g.home.Changes()

	step, p, status := g.variant, g.progress, g.activities.Status()
	for i := range step.Goals {
		g.checkGoal(i, status.Locked, variables)
	}
	for _, s := range step.Switches {
		p.On[s.ID.Value] = expr.Holds(s.IsOn, variables)
	}
	if !p.Done && g.runner.idle() && allMet(p.Goals) && status.Complete {
		p.Done = true
		g.finished[step.ID.Value] = true
		variables[expr.Done] = true
		if step.HasTask() {
			g.announce("Step done.")
		}
	}
	g.updateFeedback(status, variables)
}

// checkIfChanged is check, but does nothing if the cluster is as it was at the last check.
func (g *goalChecker) checkIfChanged() {
	if g.cluster.revision() != g.checkedRevision || g.outsideChanged() {
		g.check()
	}
}

func (g *goalChecker) outsideChanged() bool {
	return !maps.Equal(g.cluster.outside(), g.checkedOutside)
}

func (g *goalChecker) checkGoal(i int, locked bool, variables expr.Variables) {
	goal, state := &g.variant.Goals[i], &g.progress.Goals[i]
	state.Waiting = locked || goal.Then && !g.unlocksNext(g.progress.Goals[:i])
	switch {
	case goal.Asks():
		// A question is checked only when the learner answers it.
	case goal.Once && state.Met:
		// The goal had to hold only for a moment.
	case state.Waiting:
		state.Met = false
	case g.effort.disturbed && !state.Met:
		// A teacher's drill must not meet a goal for a learner who has done nothing.
	default:
		state.Met = expr.Holds(goal.Check, variables)
	}
	state.Sees = ""
	if !state.Met && !state.Waiting && goal.Sees.Eval != nil {
		sees, _ := goal.Sees.Eval(variables) // A phrase that cannot be evaluated is not shown.
		state.Sees, _ = sees.(string)
	}
}

// unlocksNext reports whether the goals above a goal with "then" allow that goal to be met. A lesson needs all of
// them. The exam needs only one, so that doing nothing earns no mark, but missing one part does not cost two marks.
func (g *goalChecker) unlocksNext(above []play.GoalState) bool {
	if g.lesson.IsExam() && slices.ContainsFunc(above, func(goal play.GoalState) bool { return goal.Met }) {
		return true
	}
	return allMet(above)
}

func allMet(goals []play.GoalState) bool {
	return !slices.ContainsFunc(goals, func(goal play.GoalState) bool { return !goal.Met })
}

func (g *goalChecker) updateFeedback(status activity.Status, variables expr.Variables) {
	if status.KeepFeedback {
		return
	}
	feedback, announced := g.stepFeedback(variables), false
	if feedback == nil {
		feedback, announced = status.Feedback, status.FeedbackAnnounced
	}
	if feedback != g.progress.Feedback && feedback != nil && !announced {
		g.announce(feedback.Plain)
	}
	g.progress.Feedback = feedback
}

// stepFeedback returns the first note whose condition holds, or else the closing text of a finished step, or nil.
func (g *goalChecker) stepFeedback(variables expr.Variables) *play.Prose {
	step := g.variant
	for i := range step.Notes {
		if note := &step.Notes[i]; expr.Holds(note.When, variables) {
			return &note.Say
		}
	}
	if g.progress.Done && !step.Done.Empty() {
		return &step.Done
	}
	return nil
}

// reply records the learner's answer to a question, and compares it with what the cluster says at this moment.
func (g *goalChecker) reply(id, text string) error {
	i := slices.IndexFunc(g.variant.Goals, func(goal play.Goal) bool { return goal.Asks() && goal.ID.Value == id })
	answer := NormalizeAnswer(text)
	switch {
	case i < 0:
		return activity.NotFound("question", id)
	case utf8.RuneCountInString(text) > maxReply:
		return fmt.Errorf("An answer may have %d characters, and this one has more.", maxReply)
	case g.activities.Status().Locked:
		return activity.ErrLocked
	case g.lesson.IsExam():
		// The exam accepts whatever is in the field, because a refusal would reveal how the task is going.
	case g.progress.Goals[i].Waiting:
		return errors.New("Meet the goals above this question first.")
	case answer == "":
		return errors.New("Type an answer first.")
	}
	g.lastReply = answer
	matches := func(right string) bool { return NormalizeAnswer(right) == answer }
	state := &g.progress.Goals[i]
	state.Reply = strings.TrimSpace(text)
	state.Met = answer != "" && slices.ContainsFunc(g.rightAnswers(i), matches)
	if state.Met {
		g.announce("That is right.")
	} else {
		g.announce("That is not what the cluster says.")
	}
	return nil
}

// rightAnswers returns every answer that the goal at an index would accept now.
func (g *goalChecker) rightAnswers(i int) []string {
	value, _ := g.variant.Goals[i].Answer.Eval(g.variables()) // If it cannot be evaluated, no answer is right.
	if answer, ok := value.(string); ok {
		return []string{answer}
	}
	answers, _ := value.([]string)
	return answers
}

// NormalizeAnswer removes what people add when they type or paste an answer: capitals, spaces, quotes and a full stop.
func NormalizeAnswer(text string) string {
	words := strings.Fields(strings.ToLower(text))
	return strings.Trim(strings.Join(words, " "), " .\"'`‘’“”")
}
