package views

import (
	"fmt"
	"slices"
	"strings"

	"oplab/internal/lesson/play"
)

// cardsIn returns the cards that the learner has put in a box. If box is empty, it returns the cards in no box.
func (p Page) cardsIn(box string) []play.SortCard {
	isElsewhere := func(card play.SortCard) bool { return p.Placed[card.ID.Value] != box }
	return slices.DeleteFunc(slices.Clone(p.Step.Sort.Cards), isElsewhere)
}

// feedbackIsAboutMistake reports whether the feedback explains a card that is in the wrong box.
func (p Page) feedbackIsAboutMistake() bool {
	sort := p.Step.Sort
	return sort != nil && slices.ContainsFunc(sort.Cards, func(card play.SortCard) bool {
		return card.Why.HTML == p.Feedback.HTML && p.Placed[card.ID.Value] != card.Box.Value
	})
}

// sortScore counts the cards that are in the right box.
func (p Page) sortScore() string {
	right := 0
	for _, card := range p.Step.Sort.Cards {
		if p.Placed[card.ID.Value] == card.Box.Value {
			right++
		}
	}
	return fmt.Sprintf("%d of %d right", right, len(p.Step.Sort.Cards))
}

// hasLongCards reports whether two cards would not fit side by side.
func hasLongCards(sort *play.Sort) bool {
	isLongWord := func(word string) bool { return len(word) > 15 }
	return slices.ContainsFunc(sort.Cards, func(card play.SortCard) bool {
		return len(card.Text) > 40 || slices.ContainsFunc(strings.Fields(card.Text), isLongWord)
	})
}

// cardNumber returns the number in front of a card in an order, such as "2. ". Cards that are left out have no number.
func (p Page) cardNumber(index int) string {
	if p.LeftOut[p.Order[index]] {
		return ""
	}
	number := 0
	for _, id := range p.Order[:index+1] {
		if !p.LeftOut[id] {
			number++
		}
	}
	return fmt.Sprint(number, ". ")
}

// shownCard returns the id of the card whose output is shown, which is the card that ran last. It is empty if none ran.
func (p Page) shownCard() string {
	if p.Step.Order == nil || p.Results[p.LastRun] == nil {
		return ""
	}
	return p.LastRun
}

// hasManyCards reports whether an order is too long to fit on the screen together with the feedback below it.
func (p Page) hasManyCards() bool { return len(p.Order) > 5 }

// feedbackIsOnCard is true when a long order has stopped at a card that failed. The learner is looking at that card,
// so the feedback is drawn inside it.
func (p Page) feedbackIsOnCard() bool {
	return p.hasManyCards() && p.shownCard() != "" && p.Results[p.LastRun].Outcome == play.Failed
}

// revealKey returns the running cards' data-reveal attribute. The browser scrolls to them whenever it changes.
func (p Page) revealKey() string {
	return when(!p.Done && !p.Stale && len(p.Results) > 0, fmt.Sprint(p.shownCard(), p.Busy))
}

// letterOf returns "A" for a prediction's first option, "B" for the second, and so on.
func letterOf(option int) string { return string(rune('A' + option)) }
