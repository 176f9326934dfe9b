package lessons

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"oplab/internal/play"
)

func TestMain(m *testing.M) {
	// Highlighting a lesson's YAML starts this clock, which stops by itself a moment later.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

var course = sync.OnceValues(Builtin)

func builtinLessons(t *testing.T) []*lesson {
	c, err := course()
	if err != nil {
		t.Fatal(err)
	}
	return c.lessons
}

// player drives a run as a page would, with no pauses.
type player struct {
	*run
	t *testing.T
}

func open(t *testing.T, l *lesson, step string) player {
	t.Helper()
	r := newRun(l)
	if err := r.open(l.StepIndex(step)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return player{r, t}
}

func (p player) try(do string, args ...string) error {
	args = append(args, "", "")
	return p.Do(play.Intent{Do: do, Step: p.step().ID.Value, Item: args[0], To: args[1]})
}

func (p player) do(do string, args ...string) player {
	p.t.Helper()
	if err := p.try(do, args...); err != nil {
		p.t.Fatalf("%s %v: %v", do, args, err)
	}
	return p
}

func (p player) coachSays() string {
	if p.progress.Coach == nil {
		return ""
	}
	return p.progress.Coach.Plain
}

func eachStep(t *testing.T, test func(t *testing.T, p player, step *play.Step)) {
	for _, l := range builtinLessons(t) {
		for _, step := range l.Steps {
			t.Run(l.ID+"/"+step.ID.Value, func(t *testing.T) {
				t.Parallel()
				test(t, open(t, l, step.ID.Value), step)
			})
		}
	}
}

func TestEveryStepOpensColdAndIsSolved(t *testing.T) {
	eachStep(t, func(t *testing.T, p player, step *play.Step) {
		if p.settle(); p.progress.Done == step.HasTask() {
			t.Errorf("after doing nothing, done is %v", p.progress.Done)
		}
		if p.do(play.Solve).settle(); !p.progress.Done {
			t.Errorf("the solution does not finish it: %+v", p.progress)
		}
		if step.HasTask() && p.coachSays() == "" {
			t.Error("it ends with no word on what happened")
		}
		for _, button := range step.Buttons {
			if p.do(play.Press, button.ID.Value).settle(); button.Optional && p.progress.Results[button.ID.Value].Outcome != play.Passed {
				t.Errorf("%s: %s", button.Label, p.progress.Results[button.ID.Value].Printed())
			}
		}
	})
}

func TestNoListedMistakeFinishesAStep(t *testing.T) {
	eachStep(t, func(t *testing.T, p player, step *play.Step) {
		for _, mistake := range step.Mistakes {
			if p.do(play.Reset); step.Predict != nil {
				p.do(play.Choose, step.Predict.Options[0].ID.Value).do(play.Commit).settle()
			}
			p.runLine("", "The mistake", mistake, nil)
			if p.settle(); p.progress.Done {
				t.Errorf("%q finishes the step", mistake.Value)
			}
		}
	})
}

func TestAnswersAreWhatTheClusterDoes(t *testing.T) {
	eachStep(t, func(t *testing.T, p player, step *play.Step) {
		check := func(e play.Condition, variables map[string]any, want bool, what string) {
			if got, err := e.Eval(variables); got != want {
				t.Errorf("line %d, %s: got %v (%v), want %v", e.Line, what, got, err, want)
			}
		}
		if step.Predict != nil {
			for _, option := range step.Predict.Options {
				p.do(play.Reset).do(play.Choose, option.ID.Value).do(play.Commit).settle()
				check(option.Check, p.variables(), option.Right, option.ID.Value)
				if p.progress.Prediction.Outcome != play.Passed || p.coachSays() != option.Feedback.Plain {
					t.Errorf("%s: the run printed %q and the coach says %q", option.ID.Value, p.progress.Prediction.Printed(), p.coachSays())
				}
			}
		}
		if step.Sort != nil {
			variables := p.variables()
			for _, card := range step.Sort.Cards {
				variables["card"] = card.Text
				for _, box := range step.Sort.Boxes {
					if !box.Holds.Empty() {
						check(box.Holds, variables, box.ID.Value == card.Box.Value, card.Text+" in "+box.Title)
					}
				}
			}
		}
	})
}

func TestEveryLessonPlaysThrough(t *testing.T) {
	for _, l := range builtinLessons(t) {
		p := open(t, l, l.Steps[0].ID.Value)
		for p.do(play.Solve).settle(); p.index < len(l.Steps)-1; p.do(play.Solve).settle() {
			own, next := p.cluster, l.Steps[p.index+1]
			p.do(play.Continue)
			if kept, want := p.cluster == own, !next.Fresh && next.From.Empty(); kept != want {
				t.Errorf("%s: keeping the learner's cluster is %v, want %v", next.ID.Value, kept, want)
			}
		}
		if len(p.finished) != len(l.Steps) {
			t.Errorf("%s: finished only %v", l.ID, p.finished)
		}
	}
}

func TestStepsAreShort(t *testing.T) {
	const maxWords = 60
	for _, l := range builtinLessons(t) {
		if i := slices.IndexFunc(l.Steps, func(s *play.Step) bool { return len(strings.Fields(s.Text.Plain)) > maxWords }); i >= 0 {
			t.Errorf("%s/%s has more than %d words", l.ID, l.Steps[i].ID.Value, maxWords)
		}
	}
}
