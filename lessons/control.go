package lessons

import (
	"errors"
	"slices"

	"oplab/internal/lesson/play"
)

// planRound disturbs the cluster for the round that the learner has reached, if they are playing a controller.
func (r *run) planRound() {
	control := r.step().Control
	if control == nil || r.progress.Round == len(control.Rounds) {
		return
	}
	round := control.Rounds[r.progress.Round]
	r.say(round.Say.Plain)
	r.planNext(func() { r.last = ended{roundID, r.runUnseen(round.Run.Value)} })
}

// roundID is what an expression finds in failed, if a round's line has.
const roundID = "round"

// act makes one of a controller's moves. A wrong one takes effect too, and the learner has to put it right.
func (r *run) act(id string) error {
	control, p := r.step().Control, r.progress
	if control == nil {
		return noSuch("move", id)
	}
	i := slices.IndexFunc(control.Moves, func(m play.ControlMove) bool { return m.ID.Value == id })
	switch {
	case i < 0:
		return noSuch("move", id)
	case p.Busy:
		return errBusy
	case p.Round == len(control.Rounds):
		return errors.New("The last round is over. Reset the step to play again.")
	}
	r.makeMove(&control.Moves[i])
	return nil
}

func (r *run) makeMove(move *play.ControlMove) {
	p, id, right := r.progress, move.ID.Value, holds(move.When, r.variables())
	if r.remark = nil; !right {
		r.remark = &move.Otherwise
		r.say(move.Otherwise.Plain)
	}
	if !move.Run.Empty() {
		r.planNext(func() { p.LastRun, p.Results[id] = id, r.runLine(id, move.Label, move.Run, nil) })
	} else if right {
		p.Round, p.LastRun = p.Round+1, ""
		r.planRound()
	}
}

// playRounds makes the right move, and comes back for the next, at most so many times.
func (r *run) playRounds(movesLeft int) {
	control, variables := r.step().Control, r.variables()
	right := slices.IndexFunc(control.Moves, func(m play.ControlMove) bool { return holds(m.When, variables) })
	if right < 0 || movesLeft == 0 || r.progress.Round == len(control.Rounds) || variables["failed"] != "" {
		return
	}
	r.planNext(r.pause, func() { r.playRounds(movesLeft - 1) })
	r.makeMove(&control.Moves[right])
}
