package lessons

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"oplab/internal/lesson/play"
)

// place puts a card in a box, right or wrong, or takes it back.
func (r *run) place(id, boxID string) error {
	sort := r.step().Sort
	if sort == nil {
		return noSuch("card", id)
	}
	i := slices.IndexFunc(sort.Cards, func(c play.SortCard) bool { return c.ID.Value == id })
	box := slices.IndexFunc(sort.Boxes, func(b play.Box) bool { return b.ID.Value == boxID })
	switch {
	case i < 0:
		return noSuch("card", id)
	case box < 0 && boxID != "":
		return noSuch("box", boxID)
	}
	card := &sort.Cards[i]
	r.progress.Done = false
	if boxID == "" {
		delete(r.progress.Placed, id)
		r.remark = nil
		r.say(card.Text + " is back with the cards.")
		return nil
	}
	verdict := "Right."
	if boxID != card.Box.Value {
		verdict = "It does not belong there."
	}
	if sort.Paired {
		maps.DeleteFunc(r.progress.Placed, func(_, taken string) bool { return taken == boxID })
	}
	r.progress.Placed[id], r.remark = boxID, &card.Why
	r.say(fmt.Sprintf("%s is in %s. %s %s", card.Text, sort.Boxes[box].Title, verdict, card.Why.Plain))
	return nil
}

// sortOf makes pairs into a sort with a box for each prompt. Neither a card's id nor its place gives away its box.
func sortOf(pairs []play.Pair) *play.Sort {
	sort := &play.Sort{Paired: true}
	for _, pair := range pairs {
		id := play.Word{Value: fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(pair.Match))), Line: pair.ID.Line}
		sort.Boxes = append(sort.Boxes, play.Box{ID: pair.ID, Title: pair.Prompt, Holds: pair.Holds})
		sort.Cards = append(sort.Cards, play.SortCard{ID: id, Text: pair.Match, Box: pair.ID, Why: pair.Why})
	}
	slices.SortFunc(sort.Cards, func(a, b play.SortCard) int { return strings.Compare(a.ID.Value, b.ID.Value) })
	if slices.EqualFunc(sort.Cards, pairs, func(card play.SortCard, pair play.Pair) bool { return card.Box == pair.ID }) {
		slices.Reverse(sort.Cards)
	}
	return sort
}
