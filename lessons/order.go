package lessons

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"oplab/internal/lesson/play"
)

var errCardsRunning = errors.New("The cards are running. Stop them first to change the order.")

func (r *run) move(id, position string) error {
	p := r.progress
	from := slices.Index(p.Order, id)
	to, err := strconv.Atoi(position)
	switch {
	case from < 0:
		return noSuch("card", id)
	case err != nil || to < 0 || to >= len(p.Order):
		return noSuch("position", position)
	case p.Busy:
		return errCardsRunning
	}
	p.Order = slices.Insert(slices.Delete(p.Order, from, from+1), to, id)
	p.Stale = p.Stale || from != to && len(p.Results) > 0
	r.say(fmt.Sprintf("%s is now %d of %d.", r.step().Order.Card(id).Text, to+1, len(p.Order)))
	return nil
}

func (r *run) leaveOut(id string) error {
	p, order := r.progress, r.step().Order
	switch {
	case !slices.Contains(p.Order, id) || !order.HasDecoys():
		return noSuch("card to leave out", id)
	case p.Busy:
		return errCardsRunning
	}
	p.LeftOut[id], p.Stale = !p.LeftOut[id], len(p.Results) > 0
	r.say(order.Card(id).Text + map[bool]string{true: " is left out.", false: " is back in."}[p.LeftOut[id]])
	return nil
}

// arrange puts the cards in an order, and leaves out those that it does not list.
func (r *run) arrange(order []play.Word) {
	p := r.progress
	p.Order, p.LeftOut = values(order), map[string]bool{}
	for _, card := range r.step().Order.Cards {
		if id := card.ID.Value; !slices.Contains(p.Order, id) {
			p.Order, p.LeftOut[id] = append(p.Order, id), true
		}
	}
}

// rewindOrder returns to the known start with the cards as they are arranged, and runs them if asked.
func (r *run) rewindOrder(thenRun bool) error {
	if r.step().Order == nil {
		return errors.New("This step has no cards to run.")
	}
	if r.restart(); thenRun {
		r.planCards()
	}
	return nil
}

// planCards runs the cards as arranged. The first that fails ends the run, unless it only warns.
func (r *run) planCards() {
	for _, id := range r.cardsInPlay() {
		card := r.step().Order.Card(id)
		r.plan = append(r.plan, func() {
			r.progress.LastRun = id
			r.progress.Results[id] = r.runLine(id, card.Text, card.Run, func(result *play.Result) {
				if card.Warning != "" {
					result.Outcome = play.Warned
				} else {
					r.plan = nil
				}
			})
		})
	}
}

func (r *run) cardsInPlay() []string {
	return slices.DeleteFunc(slices.Clone(r.progress.Order), func(id string) bool { return r.progress.LeftOut[id] })
}
