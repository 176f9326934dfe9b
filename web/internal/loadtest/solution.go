package main

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/lesson/play"
)

// solutionOf returns the messages that a learner sends to solve a step. If they depend on what the page shows, as in a
// step with several cases, the learner presses the Solution button, which runs the same lines.
func solutionOf(step *play.Step) (messages []message) {
	add := func(do, item, to string) {
		messages = append(messages, message{Intent: play.Intent{Do: do, Item: item, To: to}})
	}
	switch {
	case len(step.Draw) > 0 || step.Control != nil || step.Lab == nil && !step.Solution.Empty():
		add(play.Solve, "", "")
		return messages
	case step.Sort != nil:
		for _, card := range step.Sort.Cards {
			add(play.Place, card.ID.Value, card.Box.Value)
		}
	case step.Order != nil:
		for i, card := range step.Order.Cards {
			if card.Decoy {
				add(play.LeaveOut, card.ID.Value, "")
			} else {
				add(play.Move, card.ID.Value, strconv.Itoa(i))
			}
		}
		add(play.RunOrder, "", "")
		return messages
	case step.Predict != nil:
		add(play.Choose, step.Predict.Right().ID.Value, "")
		add(play.Commit, "", "")
		return messages
	}
	if step.Lab == nil {
		if slices.ContainsFunc(step.Buttons, func(b play.Button) bool { return !b.Optional }) {
			add(play.Solve, "", "")
		}
		return messages
	}
	scripts := []play.Script{step.Solution}
	for _, goal := range step.Goals {
		scripts = append(scripts, goal.Lookup)
	}
	for _, script := range scripts {
		for _, line := range linesOf(script.Value) {
			messages = append(messages, typeLine(1, line))
		}
	}
	return messages
}

// linesOf splits a script where a learner would press Enter.
func linesOf(script string) (lines []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return []string{script}
	}
	for _, statement := range file.Stmts {
		var line strings.Builder
		_ = syntax.NewPrinter().Print(&line, statement) // A write to a strings.Builder cannot fail.
		lines = append(lines, line.String())
	}
	return lines
}
