package load

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	"oplab/internal/lesson/play"
)

// validateActivity checks a step's main activity. It also converts pairs to a sort, which is how they are played.
func (v validator) validateActivity(step *play.Step, line int, lineIDs *idSet) {
	activities := 0
	if step.Sort != nil {
		activities++
		v.validateSort(step.Sort, line)
	}
	if step.Pairs != nil {
		activities++
		v.validatePairs(step.Pairs, line)
		step.Sort = pairsAsSort(step.Pairs)
		step.Pairs = nil
	}
	if step.Order != nil {
		activities++
		v.validateOrder(step.Order, line, lineIDs)
	}
	if step.Predict != nil {
		activities++
		v.validatePrediction(step.Predict, line)
	}
	if step.Control != nil {
		activities++
		v.validateControl(step.Control, line, lineIDs)
	}
	if activities > 1 {
		v.Errorf(line, "a step has only one of sort, pairs, order, predict and control")
	}
	if activities > 0 && step.Lab != nil {
		v.Errorf(line, "a lab cannot have sort, pairs, order, predict or control")
	}
}

func (v validator) validatePairs(pairs []play.Pair, line int) {
	if len(pairs) < 2 {
		v.Errorf(line, "there must be at least two pairs")
	}
	seen := &idSet{file: v.file, line: line}
	for i, pair := range pairs {
		at := seen.add(pair.ID, "a pair", pair.Why.Line)
		v.require(at, "a pair", "prompt", pair.Prompt, "match", pair.Match, "why", pair.Why.Value)
		if slices.ContainsFunc(pairs[:i], func(other play.Pair) bool { return other.Match == pair.Match }) {
			v.Errorf(at, "two pairs have the match %q", pair.Match)
		}
	}
}

func (v validator) validateControl(control *play.Control, line int, lineIDs *idSet) {
	idle := 0
	for _, move := range control.Moves {
		at := lineIDs.add(move.ID, "a move", move.When.Line)
		v.require(at, "a move", "label", move.Label, "when", move.When.Value, "otherwise", move.Otherwise.Value)
		if move.Run.Empty() {
			idle++
		}
	}
	for _, round := range control.Rounds {
		v.require(cmp.Or(round.Run.Line, line), "a round", "say", round.Say.Value)
	}
	if idle != 1 || len(control.Moves) < 2 || len(control.Rounds) == 0 {
		v.Errorf(line, `control needs rounds, and at least two moves, exactly one of them with no "run"`)
	}
}

func (v validator) validateSort(sort *play.Sort, line int) {
	if len(sort.Boxes) < 2 || len(sort.Cards) == 0 {
		v.Errorf(line, "a sort needs cards, and at least two boxes")
	}
	boxes := &idSet{file: v.file, line: line}
	cards := &idSet{file: v.file, line: line}
	for _, box := range sort.Boxes {
		at := boxes.add(box.ID, "a box")
		v.require(at, "a box", "title", box.Title)
		v.oneOf(box.Emblem, "emblem", play.Emblems)
	}
	for _, card := range sort.Cards {
		at := cards.add(card.ID, "a card", card.Box.Line)
		v.require(at, "a card", "text", card.Text, "box", card.Box.Value, "why", card.Why.Value)
		v.oneOf(card.Box, "box", boxes.seen)
	}
}

func (v validator) validateOrder(order *play.Order, line int, lineIDs *idSet) {
	var cards, start []string
	for _, card := range order.Cards {
		at := lineIDs.add(card.ID, "a card", card.Run.Line)
		v.require(at, "a card", "text", card.Text, "run", card.Run.Value)
		cards = append(cards, card.ID.Value)
	}
	for _, id := range order.Start {
		start = append(start, id.Value)
		line = id.Line
	}
	slices.Sort(cards)
	if len(cards) < 2 || !slices.Equal(cards, slices.Sorted(slices.Values(start))) {
		v.Errorf(line, "an order needs at least two cards, and a start that lists each of them once")
	}
	for _, other := range slices.Concat(order.Works, order.Fails) {
		listed := &idSet{file: v.file, line: line}
		for _, id := range other {
			listed.add(id, "a card")
			v.oneOf(id, "a card", cards)
		}
		if len(other) == 0 || len(other) < len(cards) && !order.HasDecoys() {
			v.Errorf(line, "each order under works and fails lists every card, unless some are decoys")
		}
	}
}

func (v validator) validatePrediction(prediction *play.Prediction, line int) {
	v.require(line, "a prediction", "run", prediction.Run.Value)
	options := &idSet{file: v.file, line: line}
	right := 0
	for _, option := range prediction.Options {
		at := options.add(option.ID, "an option", option.Say.Line)
		v.require(at, "an option",
			"say", option.Say.Value, "check", option.Check.Value, "feedback", option.Feedback.Value)
		if option.Right {
			right++
		}
	}
	if len(prediction.Options) < 2 || right != 1 {
		v.Errorf(line, "a prediction needs at least two options, exactly one of them right")
	}
}

// pairsAsSort returns a sort with a box for each prompt and a card for each match.
// A card's ID is a hash of its text, and the cards are ordered by ID, so neither reveals the card's box.
func pairsAsSort(pairs []play.Pair) *play.Sort {
	sort := &play.Sort{Paired: true}
	for _, pair := range pairs {
		id := play.Word{Value: fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(pair.Match))), Line: pair.ID.Line}
		sort.Boxes = append(sort.Boxes, play.Box{ID: pair.ID, Title: pair.Prompt, Holds: pair.Holds})
		sort.Cards = append(sort.Cards, play.SortCard{ID: id, Text: pair.Match, Box: pair.ID, Why: pair.Why})
	}
	slices.SortFunc(sort.Cards, func(a, b play.SortCard) int { return cmp.Compare(a.ID.Value, b.ID.Value) })
	belongsTo := func(card play.SortCard, pair play.Pair) bool { return card.Box == pair.ID }
	if slices.EqualFunc(sort.Cards, pairs, belongsTo) {
		slices.Reverse(sort.Cards) // By chance, the cards were in the order of their boxes.
	}
	return sort
}
