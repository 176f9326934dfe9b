package lessons

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"oplab/internal/play"
)

// runLine runs one of the step's own lines. If it fails, failed decides what becomes of the plan.
func (r *run) runLine(id, title string, script play.Script, failed func(*play.Result)) *play.Result {
	result := &play.Result{}
	r.execute(&command{result: result, ofStep: true, finish: func(succeeded bool) {
		r.last = ended{id, result}
		if succeeded {
			r.say(title + ": ran.")
			return
		}
		r.say(title + ": failed with " + result.Gist() + ".")
		if failed != nil {
			failed(result)
		}
	}}, script.Value)
	return result
}

func (r *run) press(id string) error {
	step := r.step()
	i := slices.IndexFunc(step.Buttons, func(b play.Button) bool { return b.ID.Value == id })
	switch {
	case i < 0:
		return noSuch("button", id)
	case r.progress.Busy:
		return errBusy
	case r.predicting():
		return errPredict
	}
	r.planButton(step.Buttons[i])
	return nil
}

func (r *run) planButton(button play.Button) {
	id := button.ID.Value
	r.plan = append(r.plan, func() { r.progress.Results[id] = r.runLine(id, button.Label, button.Run, nil) })
}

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
		r.lastCard = nil
		r.say(card.Text + " is back with the cards.")
		return nil
	}
	verdict := "Right."
	if boxID != card.Box.Value {
		verdict = "It does not belong there."
	}
	r.progress.Placed[id], r.lastCard = boxID, card
	r.say(fmt.Sprintf("%s is in %s. %s %s", card.Text, sort.Boxes[box].Title, verdict, card.Why.Plain))
	return nil
}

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
		return errors.New("The cards are running. Stop them first to change the order.")
	}
	p.Order = slices.Insert(slices.Delete(p.Order, from, from+1), to, id)
	p.Stale = p.Stale || from != to && len(p.Results) > 0
	r.say(fmt.Sprintf("%s is now %d of %d.", r.step().Order.Card(id).Text, to+1, len(p.Order)))
	return nil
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
	for _, id := range r.progress.Order {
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

// predicting is true until a step's prediction has run. Its answer holds only of an untouched cluster.
func (r *run) predicting() bool { return r.step().Predict != nil && !r.progress.Prediction.Ended() }

func (r *run) choose(id string) error {
	prediction := r.step().Predict
	switch {
	case prediction == nil || prediction.Option(id) == nil:
		return noSuch("option", id)
	case r.progress.Prediction != nil:
		return errors.New("You have already committed. Reset the step to choose again.")
	}
	r.progress.Choice = id
	return nil
}

// commit runs the prediction from the known start, since that is where its answer was proved.
func (r *run) commit() error {
	switch {
	case r.progress.Choice == "":
		return errors.New("Choose an answer first.")
	case r.progress.Prediction != nil:
		return errors.New("You have already committed. Reset the step to run it again.")
	}
	r.restart()
	r.planPrediction()
	return nil
}

func (r *run) planPrediction() {
	r.plan = append(r.plan, func() { r.progress.Prediction = r.runLine("", "The prediction", r.step().Predict.Run, nil) })
}
