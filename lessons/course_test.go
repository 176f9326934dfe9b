package lessons

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"go.uber.org/goleak"
	"k8s.io/klog/v2"

	"oplab/internal/lesson/play"
	"oplab/internal/limits/heapfloor"
	"oplab/sim/shell"
)

func TestMain(m *testing.M) {
	heapfloor.Reserve()
	klog.SetLogger(logr.Discard())
	// Highlighting a lesson's YAML starts this clock, which stops by itself a moment later.
	goleak.VerifyTestMain(thenEndScripts{m}, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

var course = sync.OnceValues(Builtin)

func builtinLessons(t *testing.T) []*lesson {
	c, err := course()
	if err != nil {
		t.Fatal(err)
	}
	return c.own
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
	if p.progress.Feedback == nil {
		return ""
	}
	return p.progress.Feedback.Plain
}

var seeds = flag.Uint64("seeds", 2, "how many seeds to check the course on")

func TestTheCoursePassesItsCheck(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays every lesson")
	}
	for _, l := range builtinLessons(t) {
		t.Run(l.ID, func(t *testing.T) {
			t.Parallel()
			for seed := range *seeds {
				if err := l.check(CheckOptions{Seed: seed}); err != nil {
					t.Fatalf("seed %d:\n%v", seed, err)
				}
			}
		})
	}
}

// The rules that our own lessons keep, beyond what any lesson must.
func TestTheCourseKeepsItsRules(t *testing.T) {
	const maxWords = 60
	for _, l := range builtinLessons(t) {
		rule := func(kept bool, line int, format string, args ...any) {
			if !kept {
				t.Errorf("%s:%d: %s", l.path, line, fmt.Sprintf(format, args...))
			}
		}
		exam := l.ID == play.ExamID
		for _, f := range slices.Concat(l.forms...) {
			words := len(strings.Fields(f.Text.Plain))
			rule(exam || words <= maxWords, f.ID.Line, "the text has %d words", words)
			if f.Order == nil && f.Control == nil && slices.ContainsFunc(f.Goals, func(g play.Goal) bool { return !g.Asks() }) {
				rule(len(f.Alternatives) > 0 && len(f.Mistakes) > 0, f.ID.Line, "a hands-on task needs a second route and a half-fix")
			}
			rule(exam || len(f.Goals) == 0 || len(f.Hints) == maxHints, f.ID.Line, "a task needs three hints")
			rule(exam || !f.HasTask() || f.Predict != nil || !f.Done.Empty(), f.ID.Line, "it ends with no word on what happened")
		}
		if exam {
			rule(len(l.Steps) >= 2*play.ExamTasks, 1, "it has only %d tasks", len(l.Steps))
			continue
		}
		last := l.Steps[len(l.Steps)-1]
		rule(l.Steps[0].Phase.Value == "problem" && last.Phase.Value == "recap" && !last.Deeper.Empty(), 1, "it goes from a problem to a recap with Go deeper")
		rule(slices.ContainsFunc(l.Steps, func(s *play.Step) bool { return s.Predict != nil }), 1, "it has no prediction")
		rule(l.Summary != "" && len(l.Learn) > 0 && len(l.Review) > 1, 1, "it needs a summary, what you will learn, and questions for the review")
		rule(l.Minutes >= 4 && l.Minutes <= 10, 1, "it takes %d minutes", l.Minutes)
	}
}

func TestContinueKeepsTheLearnersClusterUnlessTheStepAsksOtherwise(t *testing.T) {
	l := builtinLessons(t)[0]
	p := open(t, l, l.Steps[0].ID.Value)
	for p.do(play.Solve).settle(); p.index < len(l.Steps)-1; p.do(play.Solve).settle() {
		own, next := p.cluster, l.Steps[p.index+1]
		p.do(play.Continue)
		if kept, want := p.cluster == own, !next.Fresh && next.From.Empty(); kept != want {
			t.Errorf("%s: keeping the learner's cluster is %v, want %v", next.ID.Value, kept, want)
		}
	}
	if len(p.finished) != len(l.Steps) {
		t.Errorf("finished only %v", p.finished)
	}
}

// thenEndScripts ends the workers that have run the lessons' scripts, before leaks are looked for.
type thenEndScripts struct{ *testing.M }

func (m thenEndScripts) Run() int {
	defer shell.NewWorkers(shell.WorkerOptions{}).Close()
	return m.M.Run()
}
