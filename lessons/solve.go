package lessons

import (
	"slices"

	"oplab/internal/lesson/play"
)

// patience is how many moves, or pauses, a solution may take to get somewhere.
const patience = 100

// showSolution is solve for a learner, who can then go back to their own work.
func (r *run) showSolution() error {
	solve := func() error {
		r.solve(r.step().Solution)
		r.effort.acted, r.effort.solved = true, true
		return nil
	}
	if r.step().Lab == nil && !r.acted() {
		return solve() // A cluster that was only carried here is still in the step before.
	}
	return r.replacing(play.Solve, solve)
}

// solve plays the step from its known start, with a line for its solution.
func (r *run) solve(line play.Script) {
	r.furnishStart()
	r.restart()
	r.planSolution(line)
}

// planSolution does the step's activity, and then runs a line, or with none, each button.
// A question is answered before the line if no other sort of goal is above it, and otherwise after.
func (r *run) planSolution(line play.Script) {
	step, p := r.step(), r.progress
	r.solveActivity()
	firstCheck := slices.IndexFunc(append(slices.Clone(step.Goals), play.Goal{}), func(g play.Goal) bool { return !g.Asks() })
	r.planAnswers(0, firstCheck)
	if !line.Empty() {
		r.plan = append(r.plan, func() { p.Solution = r.runLine("", "The solution", line, nil) })
	} else {
		for i, button := range slices.DeleteFunc(slices.Clone(step.Buttons), func(b play.Button) bool { return b.Optional }) {
			if i > 0 {
				r.plan = append(r.plan, r.pause)
			}
			r.planButton(button)
		}
	}
	r.planAnswers(firstCheck, len(step.Goals))
	r.carryOn()
}

func (r *run) solveActivity() {
	switch step, p := r.step(), r.progress; {
	case step.Sort != nil:
		for _, card := range step.Sort.Cards {
			p.Placed[card.ID.Value] = card.Box.Value
		}
	case step.Order != nil:
		var order []play.Word
		for _, card := range step.Order.Cards {
			if !card.Decoy {
				order = append(order, card.ID)
			}
		}
		r.arrange(order)
		r.planCards()
	case step.Predict != nil:
		p.Choice = step.Predict.Options[slices.IndexFunc(step.Predict.Options, func(o play.Option) bool { return o.Right })].ID.Value
		r.planPrediction()
	case step.Control != nil:
		r.plan = append(r.plan, r.pause, func() { r.playRounds(patience) })
	}
}

func (r *run) planAnswers(from, to int) {
	for i := from; i < to; i++ {
		if r.step().Goals[i].Asks() {
			r.plan = append(r.plan, func() { r.lookUp(i, patience) })
		}
	}
}

// lookUp waits for a question to open, runs the line that finds its answer, and gives that.
func (r *run) lookUp(i, pausesLeft int) {
	goal, state := r.step().Goals[i], &r.progress.Goals[i]
	if r.judge(); state.Waiting {
		if pausesLeft > 0 {
			r.planNext(r.pause, func() { r.lookUp(i, pausesLeft-1) })
		}
		return
	}
	r.planNext(func() {
		if right := r.answers(i); len(right) > 0 {
			_ = r.reply(goal.ID.Value, right[0]) // If it is refused, the goal stays unmet, and the check reports that.
		}
	})
	state.Lookup = r.runLine(goal.ID.Value, "The look-up", goal.Lookup, nil)
}

// pause lets the cluster, and whoever is watching, catch up.
func (r *run) pause() { r.runUnseen("sleep 3") }

// planNext puts things ahead of the rest of the plan.
func (r *run) planNext(things ...func()) { r.plan = append(things, r.plan...) }
