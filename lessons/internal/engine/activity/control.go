package activity

import (
	"errors"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/expr"
)

// RoundID is the ID of the shell line that starts a round.
const RoundID = "round"

// control has the learner do a controller's job. Each round starts with a hidden line that changes the cluster.
// The learner then makes moves, and the round ends when they correctly choose the move that does nothing.
type control struct {
	none
	Env
	// correction explains why the latest move was wrong. It is nil if that move was right.
	correction *play.Prose
}

func (c *control) Start() []Task {
	c.correction = nil
	return c.startRound()
}

func (c *control) finished() bool { return c.Progress.Round == len(c.Step.Control.Rounds) }

func (c *control) startRound() []Task {
	if c.finished() {
		return nil
	}
	round := c.Step.Control.Rounds[c.Progress.Round]
	c.Announce(round.Say.Plain)
	return []Task{{Line: Line{ID: RoundID, Script: round.Run.Value, Hidden: true}}}
}

func (c *control) Handle(intent play.Intent) (Effect, error) {
	if intent.Do != play.Act {
		return c.none.Handle(intent)
	}
	moves := c.Step.Control.Moves
	i := slices.IndexFunc(moves, func(m play.ControlMove) bool { return m.ID.Value == intent.Item })
	switch {
	case i < 0:
		return Effect{}, NotFound("move", intent.Item)
	case c.Progress.Busy:
		return Effect{}, errBusy
	case c.finished():
		return Effect{}, errors.New("The last round is over. Reset the step to play again.")
	}
	return Effect{Tasks: c.makeMove(&moves[i])}, nil
}

// makeMove runs a move even if it is wrong. The learner then has to repair what the move did.
func (c *control) makeMove(move *play.ControlMove) []Task {
	right := expr.Holds(move.When, c.Variables())
	c.correction = nil
	if !right {
		c.correction = &move.Otherwise
		c.Announce(move.Otherwise.Plain)
	}
	switch {
	case !move.Run.Empty():
		id := move.ID.Value
		line := Line{ID: id, Title: move.Label, Script: move.Run.Value, OnStart: showAsLastRun(c.Progress, id)}
		return []Task{{Line: line}}
	case right:
		// The learner has seen that there is nothing left to do, which ends the round.
		c.Progress.Round++
		c.Progress.LastRun = ""
		return c.startRound()
	}
	return nil
}

func (c *control) Solve() []Task { return c.solveWithin(MaxSolutionTries) }

// solveWithin pauses, makes the move that is right by then, and repeats until the last round is over.
func (c *control) solveWithin(movesLeft int) []Task {
	makeRightMove := func() []Task {
		moves, variables := c.Step.Control.Moves, c.Variables()
		right := slices.IndexFunc(moves, func(m play.ControlMove) bool { return expr.Holds(m.When, variables) })
		if right < 0 || movesLeft == 0 || c.finished() || variables[expr.Failed] != "" {
			return nil
		}
		return append(c.makeMove(&moves[right]), c.solveWithin(movesLeft-1)...)
	}
	return []Task{Pause(), {Decide: makeRightMove}}
}

func (c *control) Restore(saved *play.Progress) {
	c.Progress.Round = min(saved.Round, len(c.Step.Control.Rounds))
}

func (c *control) Status() Status {
	return Status{Complete: c.finished(), Feedback: c.correction, FeedbackAnnounced: true, NoBranching: true}
}
