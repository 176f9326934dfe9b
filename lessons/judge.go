package lessons

import (
	"slices"

	"github.com/google/cel-go/common/types"

	"oplab/internal/play"
)

// variables returns what an expression can refer to now.
func (r *run) variables() map[string]any {
	variables := map[string]any{
		clusterVariable: scene{Val: types.NullValue, now: new(r.view()), began: r.began},
		"done":          r.progress.Done, "failed": "", "output": "", "order": r.progress.Order, "card": "",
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
	if _, revision := r.objects(); revision != r.judged {
		r.judge()
	}
}

// judge checks the goals against the cluster, sees whether the step is done, and picks what the coach says.
func (r *run) judge() {
	step, p := r.step(), r.progress
	_, r.judged = r.objects()
	variables := r.variables()
	for i, goal := range step.Goals {
		was := p.Goals[i].Met
		p.Goals[i] = play.GoalState{Met: goal.Once && was || holds(goal.Check, variables)}
		if !p.Goals[i].Met && goal.Sees.Eval != nil {
			sees, _ := goal.Sees.Eval(variables)
			p.Goals[i].Sees, _ = sees.(string)
		}
	}
	if !p.Done && r.complete() {
		p.Done, r.finished[step.ID.Value], variables["done"] = true, true, true
		if step.HasTask() {
			r.say("Step done.")
		}
	}
	if coach := r.coach(variables); coach != p.Coach {
		if p.Coach = coach; coach != nil && coach != r.cardRemark() {
			r.say(coach.Plain)
		}
	}
}

func (r *run) complete() bool {
	step, p := r.step(), r.progress
	switch {
	case p.Busy, slices.ContainsFunc(p.Goals, func(g play.GoalState) bool { return !g.Met }):
		return false
	case step.Sort != nil:
		return !slices.ContainsFunc(step.Sort.Cards, func(c play.SortCard) bool { return p.Placed[c.ID.Value] != c.Box.Value })
	case step.Order != nil:
		return !slices.ContainsFunc(p.Order, func(id string) bool { return !p.Results[id].Ended() || p.Results[id].Outcome == play.Failed })
	case r.predicting():
		return false
	}
	// Goals accept any route. With none, the buttons themselves are the task.
	return len(step.Goals) > 0 || !slices.ContainsFunc(step.Buttons, func(b play.Button) bool { return !b.Optional && !p.Results[b.ID.Value].Ended() })
}

func (r *run) coach(variables map[string]any) *play.Prose {
	step, p := r.step(), r.progress
	if step.Order != nil && (p.Busy || p.Stale) {
		return p.Coach // The notes speak of a whole run.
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
	return r.cardRemark()
}

func (r *run) cardRemark() *play.Prose {
	if r.lastCard == nil {
		return nil
	}
	return &r.lastCard.Why
}
