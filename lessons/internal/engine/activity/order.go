package activity

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/load"
)

var errCardsRunning = errors.New("The cards are running. Stop them first to change the order.")

// order has the learner arrange cards, each of which is a shell line. The cards then run on the step's known start.
// Any order that works is right.
type order struct {
	none
	Env
}

// newOrder arranges the listed cards in the given order, and leaves out the others.
func newOrder(env Env, listed []play.Word) *order {
	o := &order{Env: env}
	o.arrange(listed)
	return o
}

// RunOrder arranges the listed cards of a step in the given order, and returns the tasks that run them.
func RunOrder(env Env, listed []play.Word) []Task { return newOrder(env, listed).tasks() }

// CardsToRun returns the IDs of the cards that are not left out, as the learner has arranged them.
func CardsToRun(progress *play.Progress) []string {
	return slices.DeleteFunc(slices.Clone(progress.Order), func(id string) bool { return progress.LeftOut[id] })
}

func (o *order) Handle(intent play.Intent) (Effect, error) {
	switch intent.Do {
	case play.Move:
		return Effect{}, o.move(intent.Item, intent.To)
	case play.LeaveOut:
		return Effect{}, o.toggle(intent.Item)
	case play.RunOrder:
		return Effect{Restart: true, Tasks: o.tasks()}, nil
	case play.StopOrder:
		return Effect{Restart: true}, nil
	}
	return o.none.Handle(intent)
}

func (o *order) move(id, position string) error {
	p := o.Progress
	from := slices.Index(p.Order, id)
	to, err := strconv.Atoi(position)
	switch {
	case from < 0:
		return NotFound("card", id)
	case err != nil || to < 0 || to >= len(p.Order):
		return NotFound("position", position)
	case p.Busy:
		return errCardsRunning
	}
	p.Order = slices.Delete(p.Order, from, from+1)
	p.Order = slices.Insert(p.Order, to, id)
	if from != to && len(p.Results) > 0 {
		p.Stale = true
	}
	o.Announce(fmt.Sprintf("%s is now %d of %d.", o.Step.Order.Card(id).Text, to+1, len(p.Order)))
	return nil
}

// toggle leaves a card out, or puts it back in.
func (o *order) toggle(id string) error {
	spec, p := o.Step.Order, o.Progress
	switch {
	case !slices.Contains(p.Order, id) || !spec.HasDecoys():
		return NotFound("card to leave out", id)
	case p.Busy:
		return errCardsRunning
	}
	p.LeftOut[id] = !p.LeftOut[id]
	p.Stale = len(p.Results) > 0
	if p.LeftOut[id] {
		o.Announce(spec.Card(id).Text + " is left out.")
	} else {
		o.Announce(spec.Card(id).Text + " is back in.")
	}
	return nil
}

func (o *order) arrange(listed []play.Word) {
	p := o.Progress
	p.Order = load.Values(listed)
	p.LeftOut = map[string]bool{}
	for _, card := range o.Step.Order.Cards {
		if id := card.ID.Value; !slices.Contains(p.Order, id) {
			p.Order = append(p.Order, id)
			p.LeftOut[id] = true
		}
	}
}

// tasks runs the cards as they are arranged. The first card that fails ends the run, unless the card has a warning.
func (o *order) tasks() (tasks []Task) {
	for _, id := range CardsToRun(o.Progress) {
		card := o.Step.Order.Card(id)
		line := Line{
			ID:        id,
			Title:     card.Text,
			Script:    card.Run.Value,
			OnFailure: Stop,
			OnStart:   showAsLastRun(o.Progress, id),
		}
		if card.Warning != "" {
			line.OnFailure = Warn
		}
		tasks = append(tasks, Task{Line: line})
	}
	return tasks
}

func (o *order) Solve() []Task {
	var listed []play.Word
	for _, card := range o.Step.Order.Cards {
		if !card.Decoy {
			listed = append(listed, card.ID)
		}
	}
	o.arrange(listed)
	return o.tasks()
}

func (o *order) Restore(saved *play.Progress) {
	p := o.Progress
	if !slices.Equal(slices.Sorted(slices.Values(saved.Order)), slices.Sorted(slices.Values(p.Order))) {
		return // The author has changed the cards.
	}
	p.Order = saved.Order
	p.Stale = saved.Stale
	maps.Copy(p.LeftOut, saved.LeftOut)
}

func (o *order) Status() Status {
	p := o.Progress
	unfinished := func(id string) bool {
		result := p.Results[id]
		return !p.LeftOut[id] && (!result.Ended() || result.Outcome == play.Failed)
	}
	return Status{
		Complete:      !p.Stale && len(p.Results) > 0 && !slices.ContainsFunc(p.Order, unfinished),
		KeepFeedback:  p.Busy || p.Stale, // The step's notes describe a whole run of the cards.
		NoBranching:   true,
		RunsFromStart: true,
	}
}
