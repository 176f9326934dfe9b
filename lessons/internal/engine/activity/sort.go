package activity

import (
	"fmt"
	"maps"
	"slices"

	"oplab/internal/lesson/play"
)

// sort has the learner put cards in boxes. A card may be put in a wrong box, and the feedback then explains why.
type sort struct {
	none
	Env
	// why explains the card that was placed last. It is nil if there is no such card.
	why *play.Prose
}

func (s *sort) Start() []Task {
	s.why = nil
	return nil
}

func (s *sort) Handle(intent play.Intent) (Effect, error) {
	if intent.Do != play.Place {
		return s.none.Handle(intent)
	}
	return Effect{}, s.place(intent.Item, intent.To)
}

// place puts a card in a box. An empty boxID takes the card out of its box.
func (s *sort) place(cardID, boxID string) error {
	spec, p := s.Step.Sort, s.Progress
	cardIndex := slices.IndexFunc(spec.Cards, func(c play.SortCard) bool { return c.ID.Value == cardID })
	boxIndex := slices.IndexFunc(spec.Boxes, func(b play.Box) bool { return b.ID.Value == boxID })
	switch {
	case cardIndex < 0:
		return NotFound("card", cardID)
	case boxIndex < 0 && boxID != "":
		return NotFound("box", boxID)
	}
	card := &spec.Cards[cardIndex]
	p.Done = false // Moving a card can make a finished sort wrong again.
	if boxID == "" {
		delete(p.Placed, cardID)
		s.why = nil
		s.Announce(card.Text + " is back with the cards.")
		return nil
	}
	if spec.Paired {
		// A box holds only one card, so the new card pushes the old one out.
		maps.DeleteFunc(p.Placed, func(_, box string) bool { return box == boxID })
	}
	p.Placed[cardID] = boxID
	s.why = &card.Why
	verdict := "Right."
	if boxID != card.Box.Value {
		verdict = "It does not belong there."
	}
	s.Announce(fmt.Sprintf("%s is in %s. %s %s", card.Text, spec.Boxes[boxIndex].Title, verdict, card.Why.Plain))
	return nil
}

func (s *sort) Solve() []Task {
	for _, card := range s.Step.Sort.Cards {
		s.Progress.Placed[card.ID.Value] = card.Box.Value
	}
	return nil
}

func (s *sort) Restore(saved *play.Progress) {
	for card, box := range saved.Placed {
		_ = s.place(card, box) // The author may have removed the card or the box.
	}
	s.why = nil
}

func (s *sort) Status() Status {
	misplaced := func(card play.SortCard) bool { return s.Progress.Placed[card.ID.Value] != card.Box.Value }
	return Status{
		Complete:          !slices.ContainsFunc(s.Step.Sort.Cards, misplaced),
		Feedback:          s.why,
		FeedbackAnnounced: true,
		NoHistory:         true,
	}
}
