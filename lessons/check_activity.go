package lessons

import (
	"fmt"
	"slices"
	"strings"

	"oplab/internal/lesson/play"
)

func (t *trial) checkActivity() {
	switch {
	case t.Sort != nil:
		t.attempt("the cards", func(*run) {}, t.checkSort)
	case t.Order != nil:
		for i, order := range slices.Concat(t.Order.Works, t.Order.Fails, [][]play.Word{t.Order.Start}) {
			works := i < len(t.Order.Works)
			t.attempt(fmt.Sprint("the order ", values(order)), func(r *run) { r.arrange(order); r.planCards() }, func(r *run) {
				if r.progress.Done != works {
					t.fail(order[0].Line, "this order %s\n%s", map[bool]string{true: "does not work", false: "works"}[works], tail(account(r)))
				}
			})
		}
	case t.Predict != nil:
		t.attempt("the prediction", func(r *run) { r.solveActivity() }, t.checkPrediction)
	}
}

// checkMeans finds a task that only its solution could do. With nothing else, a learner can only delete pods on the board.
func (t *trial) checkMeans() {
	means := t.Lab != nil || t.Order != nil || t.Predict != nil || t.Control != nil || len(t.Buttons)+len(t.Switches) > 0 || t.Board.Nodes
	if !means && !t.Solution.Empty() && !strings.Contains(t.Solution.Value, "kubectl delete") {
		t.fail(t.ID.Line, `the learner has no way to do this; add "lab: {}", a button or a switch`)
	}
}

func (t *trial) checkSort(r *run) {
	variables := r.variables()
	for _, card := range t.Sort.Cards {
		variables["card"] = card.Text
		for _, box := range t.Sort.Boxes {
			if belongs := box.ID.Value == card.Box.Value; !box.Holds.Empty() && holds(box.Holds, variables) != belongs {
				t.fail(card.ID.Line, "the cluster says that %q %s %q", card.Text, map[bool]string{true: "does not go with", false: "goes with"}[belongs], box.Title)
			}
		}
	}
}

// checkPrediction fails a check that cannot be evaluated, since a misspelt one would pass for a wrong belief.
func (t *trial) checkPrediction(r *run) {
	t.checkOutcome(t.Predict.Run, t.Predict.Fails, r.progress.Prediction)
	variables := r.variables()
	for _, option := range t.Predict.Options {
		switch value, err := option.Check.Eval(variables); {
		case err != nil:
			t.fail(option.Check.Line, "the check of %s cannot be evaluated: %v", option.ID.Value, err)
		case option.Right && value != true:
			t.fail(option.Check.Line, "%s is marked right, but is not what the cluster does\n%s", option.ID.Value, tail(account(r)))
		case !option.Right && value == true:
			t.fail(option.Check.Line, "%s is not marked right, but is what the cluster does", option.ID.Value)
		}
	}
}

func (t *trial) checkSwitches() {
	for _, s := range t.Switches {
		id := s.ID.Value
		t.attempt("before the switch "+id, func(r *run) { r.solveActivity() }, func(r *run) {
			for range 2 {
				was := r.progress.On[id]
				_ = r.flip(id) // If it is refused, the switch stays as it was.
				r.carryOn()
				r.settle()
				t.note("the switch "+id, account(r))
				if result := r.progress.Results[id]; r.progress.On[id] == was || result.Outcome != play.Passed {
					t.fail(s.ID.Line, "the switch does not turn %s\n%s", map[bool]string{true: "off", false: "on"}[was], tail(typescript(result)))
					return
				}
			}
		})
	}
}
