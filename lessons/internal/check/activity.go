package check

import (
	"fmt"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/expr"
	"oplab/lessons/internal/load"
)

// checkActivity checks what the lesson says about the wrong answers of a step's main activity, and the right ones.
func (c stepChecker) checkActivity() {
	switch step := c.step; {
	case step.Sort != nil:
		c.try("the cards", doNothing, c.checkSort)
	case step.Order != nil:
		for _, cards := range step.Order.Works {
			c.checkOrder(cards, true)
		}
		for _, cards := range step.Order.Fails {
			c.checkOrder(cards, false)
		}
		c.checkOrder(step.Order.Start, false)
	case step.Predict != nil:
		c.try("the prediction", engine.Driver.SolveActivity, c.checkPrediction)
	}
}

// checkSort checks that the condition of each box holds for exactly the cards that belong in it.
func (c stepChecker) checkSort(d engine.Driver) {
	variables := d.Variables()
	for _, card := range c.step.Sort.Cards {
		variables[expr.Card] = card.Text
		for _, box := range c.step.Sort.Boxes {
			if box.Holds.Empty() {
				continue
			}
			switch belongs, holds := box.ID.Value == card.Box.Value, expr.Holds(box.Holds, variables); {
			case belongs && !holds:
				c.fail(card.ID.Line, "the cluster says that %q does not go with %q", card.Text, box.Title)
			case !belongs && holds:
				c.fail(card.ID.Line, "the cluster says that %q goes with %q", card.Text, box.Title)
			}
		}
	}
}

func (c stepChecker) checkOrder(cards []play.Word, shouldWork bool) {
	run := func(d engine.Driver) { d.RunOrder(cards) }
	c.try(fmt.Sprint("the order ", load.Values(cards)), run, func(d engine.Driver) {
		switch works := d.Progress().Done; {
		case shouldWork && !works:
			c.fail(cards[0].Line, "this order does not work\n%s", reportTail(d))
		case !shouldWork && works:
			c.fail(cards[0].Line, "this order works\n%s", reportTail(d))
		}
	})
}

// checkPrediction checks that only the right option describes what happens. A check that cannot be evaluated is
// reported too, because a misspelt check would otherwise look like a wrong option that is correctly false.
func (c stepChecker) checkPrediction(d engine.Driver) {
	prediction := c.step.Predict
	c.checkOutcome(prediction.Run, prediction.Fails, d.Progress().Prediction)
	variables := d.Variables()
	for _, option := range prediction.Options {
		line, id := option.Check.Line, option.ID.Value
		switch value, err := option.Check.Eval(variables); {
		case err != nil:
			c.fail(line, "the check of %s cannot be evaluated: %v", id, err)
		case option.Right && value != true:
			c.fail(line, "%s is marked right, but is not what the cluster does\n%s", id, reportTail(d))
		case !option.Right && value == true:
			c.fail(line, "%s is not marked right, but is what the cluster does", id)
		}
	}
}

// checkSwitches flips each switch twice, so that both of its lines run.
func (c stepChecker) checkSwitches() {
	for _, s := range c.step.Switches {
		c.try("before the switch "+s.ID.Value, engine.Driver.SolveActivity, func(d engine.Driver) {
			if c.checkFlip(d, s) {
				c.checkFlip(d, s)
			}
		})
	}
}

func (c stepChecker) checkFlip(d engine.Driver, s play.Switch) (ok bool) {
	id, p := s.ID.Value, d.Progress()
	wasOn := p.On[id]
	_ = d.Flip(id) // If the flip is refused, the switch stays as it was, and that is reported below.
	d.Settle()
	c.log("the switch "+id, d.Report())
	if p.On[id] != wasOn && p.Results[id].Outcome == play.Passed {
		return true
	}
	wanted := "on"
	if wasOn {
		wanted = "off"
	}
	c.fail(s.ID.Line, "the switch does not turn %s\n%s", wanted, outputTail(p.Results[id]))
	return false
}
