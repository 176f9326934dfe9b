package lessons

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/types"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// variables returns what an expression can refer to now.
func (r *run) variables() map[string]any {
	variables := map[string]any{
		clusterVariable: scene{types.NullValue, r, new(r.view())},
		"done":          r.progress.Done, "failed": "", "output": "", "order": r.cardsInPlay(), "card": "", "reply": r.lastReply,
	}
	if last := r.last.result; last != nil {
		if variables["output"] = last.Printed(); last.Outcome == play.Failed {
			variables["failed"] = r.last.id
		}
	}
	return variables
}

// holds is false of an expression that fails, such as one that reads a field that is not there yet.
func holds(e play.Condition, variables map[string]any) bool {
	value, _ := e.Eval(variables)
	return value == true
}

func (r *run) judgeIfChanged() {
	if _, revision := r.objects(); revision != r.judged || r.outsideChanged() {
		r.judge()
	}
}

func (r *run) outsideChanged() bool { return !maps.Equal(r.outside(), r.judgedOutside) }

func (r *run) outside() (world observe.Outside) {
	r.cluster.Inspect(func(c observe.Cluster) { world = c.OutsideWorld() })
	return world
}

// judge checks the goals against the cluster, sees whether the step is done, and picks what the coach says.
func (r *run) judge() {
	step, p := r.step(), r.progress
	_, r.judged = r.objects()
	variables := r.variables()
	r.judgedFiles, r.judgedOutside = r.Changes(), r.outside()
	for i, goal := range step.Goals {
		state := &p.Goals[i]
		state.Waiting = r.predicting() || goal.Then && !r.opens(p.Goals[:i])
		if !goal.Asks() {
			mayBeMet := !state.Waiting && (state.Met || !r.effort.disturbed)
			state.Met = goal.Once && state.Met || mayBeMet && holds(goal.Check, variables)
		}
		if state.Sees = ""; !state.Met && !state.Waiting && goal.Sees.Eval != nil {
			sees, _ := goal.Sees.Eval(variables)
			state.Sees, _ = sees.(string)
		}
	}
	for _, s := range step.Switches {
		p.On[s.ID.Value] = holds(s.IsOn, variables)
	}
	if !p.Done && r.complete() {
		p.Done, r.finished[step.ID.Value], variables["done"] = true, true, true
		if step.HasTask() {
			r.say("Step done.")
		}
	}
	if coach := r.coach(variables); coach != p.Feedback {
		if p.Feedback = coach; coach != nil && coach != r.remark {
			r.say(coach.Plain)
		}
	}
}

// opens reports whether the goals above one with "then" let it count. In the exam, any of them does:
// doing nothing must earn no mark, but missing one part must not cost two.
func (r *run) opens(above []play.GoalState) bool {
	if r.lesson.ID == play.ExamID && slices.ContainsFunc(above, func(g play.GoalState) bool { return g.Met }) {
		return true
	}
	return allMet(above)
}

func allMet(goals []play.GoalState) bool {
	return !slices.ContainsFunc(goals, func(g play.GoalState) bool { return !g.Met })
}

func (r *run) complete() bool {
	step, p := r.step(), r.progress
	switch {
	case p.Busy, len(r.plan) > 0, !allMet(p.Goals):
		return false
	case step.Sort != nil:
		return !slices.ContainsFunc(step.Sort.Cards, func(c play.SortCard) bool { return p.Placed[c.ID.Value] != c.Box.Value })
	case step.Order != nil:
		return !p.Stale && len(p.Results) > 0 && !slices.ContainsFunc(r.cardsInPlay(), func(id string) bool { return !p.Results[id].Ended() || p.Results[id].Outcome == play.Failed })
	case r.predicting(), step.Control != nil && p.Round < len(step.Control.Rounds):
		return false
	}
	// Goals accept any route. With none, the buttons themselves are the task.
	return len(step.Goals) > 0 || !slices.ContainsFunc(step.Buttons, func(b play.Button) bool { return !b.Optional && !p.Results[b.ID.Value].Ended() })
}

func (r *run) coach(variables map[string]any) *play.Prose {
	step, p := r.step(), r.progress
	if step.Order != nil && (p.Busy || p.Stale) {
		return p.Feedback // The notes speak of a whole run.
	}
	for i, note := range step.Notes {
		if holds(note.When, variables) {
			return &step.Notes[i].Say
		}
	}
	if p.Done && !step.Done.Empty() {
		return &step.Done
	}
	if p.Prediction.Ended() {
		return &step.Predict.Option(p.Choice).Feedback
	}
	return r.remark
}
