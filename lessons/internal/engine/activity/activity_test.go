package activity

import (
	"errors"
	"slices"
	"testing"

	"gopkg.in/yaml.v3"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/expr"
)

func newSet(t *testing.T, stepYAML string) (*Set, *play.Progress) {
	t.Helper()
	var step play.Step
	if err := yaml.Unmarshal([]byte(stepYAML), &step); err != nil {
		t.Fatal(err)
	}
	progress := &play.Progress{Placed: map[string]string{}, Results: map[string]*play.Result{}}
	variables := func() expr.Variables { return expr.Input{}.Variables() }
	return NewSet(Env{Step: &step, Progress: progress, Announce: func(string) {}, Variables: variables}), progress
}

func handle(t *testing.T, s *Set, do, item, to string) Effect {
	t.Helper()
	effect, err := s.Handle(play.Intent{Do: do, Item: item, To: to})
	if err != nil {
		t.Fatalf("%s %s: %v", do, item, err)
	}
	return effect
}

// pass stands in for the engine. It lets the line of each task succeed, and returns their scripts.
func pass(tasks []Task) (scripts []string) {
	for _, task := range tasks {
		scripts = append(scripts, task.Line.Script)
		if task.Line.OnStart != nil {
			task.Line.OnStart(&play.Result{Outcome: play.Passed})
		}
	}
	return scripts
}

func TestABoxOfPairsHoldsOneCard(t *testing.T) {
	s, progress := newSet(t, "sort: {boxes: [{id: a}, {id: b}], cards: [{id: x, box: a}, {id: y, box: b}]}")
	s.env.Step.Sort.Paired = true
	handle(t, s, play.Place, "y", "a")
	handle(t, s, play.Place, "x", "a")
	if progress.Placed["y"] != "" || s.Status().Complete {
		t.Errorf("the cards are %v", progress.Placed)
	}
	handle(t, s, play.Place, "y", "b")
	if !s.Status().Complete {
		t.Error("the sort is not complete with every card in its box")
	}
}

func TestCardsRunAsArrangedAndMustRunAgainAfterAMove(t *testing.T) {
	s, _ := newSet(t, `order:
  cards: [{id: a, run: one}, {id: b, run: two}, {id: c, run: three, decoy: true}]
  start: [c, b, a]`)
	handle(t, s, play.Move, "a", "0")
	handle(t, s, play.LeaveOut, "c", "")
	effect := handle(t, s, play.RunOrder, "", "")
	if got := pass(effect.Tasks); !slices.Equal(got, []string{"one", "two"}) || !effect.Restart {
		t.Errorf("it runs %v, and Restart is %v", got, effect.Restart)
	}
	if !s.Status().Complete {
		t.Error("the order is not complete after all its cards have passed")
	}
	handle(t, s, play.Move, "b", "0")
	if s.Status().Complete {
		t.Error("an order that has not run is complete")
	}
}

func TestAPredictionLocksTheButtonsUntilItHasRun(t *testing.T) {
	s, _ := newSet(t, "{predict: {run: x, options: [{id: a, right: true}, {id: b}]}, buttons: [{id: fix}]}")
	if _, err := s.Handle(play.Intent{Do: play.Press, Item: "fix"}); !errors.Is(err, ErrLocked) {
		t.Errorf("before the prediction, the button gives %v", err)
	}
	handle(t, s, play.Choose, "b", "")
	effect := handle(t, s, play.Commit, "", "")
	pass(effect.Tasks)
	if !effect.Missed || s.Status().Complete {
		t.Errorf("Missed is %v, and the status before the button is %+v", effect.Missed, s.Status())
	}
	pass(handle(t, s, play.Press, "fix", "").Tasks)
	if !s.Status().Complete {
		t.Error("the step is not complete after its button")
	}
}

func TestAWrongMoveRunsAndOnlyDoingNothingAtTheRightTimeEndsTheRound(t *testing.T) {
	s, progress := newSet(t, "control: {moves: [{id: add, run: create}, {id: wait}], rounds: [{run: break}]}")
	right := false
	for i := range s.env.Step.Control.Moves {
		s.env.Step.Control.Moves[i].When.Eval = func(expr.Variables) (any, error) { return right, nil }
	}
	got := slices.Concat(pass(s.Start()), pass(handle(t, s, play.Act, "add", "").Tasks))
	handle(t, s, play.Act, "wait", "")
	if !slices.Equal(got, []string{"break", "create"}) || progress.Round != 0 || s.Status().Feedback == nil {
		t.Errorf("two wrong moves ran %v, and left round %d with %+v", got, progress.Round, s.Status())
	}
	right = true
	handle(t, s, play.Act, "wait", "")
	if status := s.Status(); !status.Complete || status.Feedback != nil {
		t.Errorf("the right move left %+v", status)
	}
}

func TestASwitchTurnsTheOtherWayFromTheCluster(t *testing.T) {
	s, progress := newSet(t, "switches: [{id: s, turnOn: up, turnOff: down}]")
	for on, want := range map[bool]string{false: "up", true: "down"} {
		progress.On = map[string]bool{"s": on}
		if got := pass(handle(t, s, play.Flip, "s", "").Tasks); got[0] != want {
			t.Errorf("a switch whose state is %v runs %v", on, got)
		}
	}
}
