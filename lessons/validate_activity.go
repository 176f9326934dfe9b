package lessons

import (
	"cmp"
	"slices"

	"oplab/internal/lesson/play"
)

// validateActivity also makes pairs into the sort that plays them.
func (f *file) validateActivity(step *play.Step, runnable *ids) {
	line, activities := runnable.near, 0
	if step.Sort != nil {
		activities++
		f.validateSort(step.Sort, line)
	}
	if step.Pairs != nil {
		activities++
		f.validatePairs(step.Pairs, line)
		step.Sort, step.Pairs = sortOf(step.Pairs), nil
	}
	if step.Order != nil {
		activities++
		f.validateOrder(step.Order, runnable)
	}
	if step.Predict != nil {
		activities++
		f.validatePrediction(step.Predict, line)
	}
	if step.Control != nil {
		activities++
		f.validateControl(step.Control, runnable)
	}
	if activities > 1 {
		f.complain(line, "a step has only one of sort, pairs, order, predict and control")
	}
	if activities > 0 && step.Lab != nil {
		f.complain(line, "a lab cannot have sort, pairs, order, predict or control")
	}
}

func (f *file) validatePairs(pairs []play.Pair, line int) {
	if len(pairs) < 2 {
		f.complain(line, "there must be at least two pairs")
	}
	seen := &ids{file: f, near: line}
	for i, pair := range pairs {
		at := seen.add(pair.ID, "a pair", pair.Why.Line)
		f.require(at, "a pair", "prompt", pair.Prompt, "match", pair.Match, "why", pair.Why.Value)
		if slices.ContainsFunc(pairs[:i], func(other play.Pair) bool { return other.Match == pair.Match }) {
			f.complain(at, "two pairs have the match %q", pair.Match)
		}
	}
}

func (f *file) validateControl(control *play.Control, runnable *ids) {
	idle := 0
	for _, move := range control.Moves {
		f.require(runnable.add(move.ID, "a move", move.When.Line), "a move", "label", move.Label, "when", move.When.Value, "otherwise", move.Otherwise.Value)
		if move.Run.Empty() {
			idle++
		}
	}
	for _, round := range control.Rounds {
		f.require(cmp.Or(round.Run.Line, runnable.near), "a round", "say", round.Say.Value)
	}
	if idle != 1 || len(control.Moves) < 2 || len(control.Rounds) == 0 {
		f.complain(runnable.near, `control needs rounds, and at least two moves, exactly one of them with no "run"`)
	}
}

func (f *file) validateSort(sort *play.Sort, line int) {
	if len(sort.Boxes) < 2 || len(sort.Cards) == 0 {
		f.complain(line, "a sort needs cards, and at least two boxes")
	}
	boxes, cards := &ids{file: f, near: line}, &ids{file: f, near: line}
	for _, box := range sort.Boxes {
		f.require(boxes.add(box.ID, "a box"), "a box", "title", box.Title)
		f.oneOf(box.Emblem, "emblem", play.Emblems)
	}
	for _, card := range sort.Cards {
		f.require(cards.add(card.ID, "a card", card.Box.Line), "a card", "text", card.Text, "box", card.Box.Value, "why", card.Why.Value)
		f.oneOf(card.Box, "box", boxes.seen)
	}
}

func (f *file) validateOrder(order *play.Order, runnable *ids) {
	var cards, start []string
	for _, card := range order.Cards {
		f.require(runnable.add(card.ID, "a card", card.Run.Line), "a card", "text", card.Text, "run", card.Run.Value)
		cards = append(cards, card.ID.Value)
	}
	line := runnable.near
	for _, id := range order.Start {
		start, line = append(start, id.Value), id.Line
	}
	if slices.Sort(cards); len(cards) < 2 || !slices.Equal(cards, slices.Sorted(slices.Values(start))) {
		f.complain(line, "an order needs at least two cards, and a start that lists each of them once")
	}
	for _, other := range slices.Concat(order.Works, order.Fails) {
		listed := &ids{file: f, near: line}
		for _, id := range other {
			listed.add(id, "a card")
			f.oneOf(id, "a card", cards)
		}
		if len(other) == 0 || len(other) < len(cards) && !order.HasDecoys() {
			f.complain(line, "each order under works and fails lists every card, unless some are decoys")
		}
	}
}

func (f *file) validatePrediction(prediction *play.Prediction, line int) {
	f.require(line, "a prediction", "run", prediction.Run.Value)
	options, right := &ids{file: f, near: line}, 0
	for _, option := range prediction.Options {
		f.require(options.add(option.ID, "an option", option.Say.Line), "an option",
			"say", option.Say.Value, "check", option.Check.Value, "feedback", option.Feedback.Value)
		if option.Right {
			right++
		}
	}
	if len(prediction.Options) < 2 || right != 1 {
		f.complain(line, "a prediction needs at least two options, exactly one of them right")
	}
}
