package engine

import (
	"slices"
	"testing"

	"oplab/internal/lesson/play"
)

func TestAnAcceptedLineShowsAsRunningAndThenDoesWhatItWouldHave(t *testing.T) {
	t.Parallel()
	tour := builtin(t, "tour")
	deferred := 0
	for _, step := range tour.Steps {
		direct, queued := open(t, tour, step.ID.Value).do(play.Solve), open(t, tour, step.ID.Value)
		start, err := queued.Accept(play.Intent{Do: play.Solve, Step: step.ID.Value})
		if err != nil {
			t.Fatal(err)
		}
		if start != nil {
			deferred++
			if !queued.progress().Busy || queued.step.cluster.activity() != queued.step.startActivity {
				t.Errorf("%s: before its start, the line is not running, or has written", step.ID.Value)
			}
			start()
			start()
		}
		got, want := queued.progress(), direct.progress()
		sameCluster := queued.step.cluster.activity() == direct.step.cluster.activity() &&
			slices.Equal(queued.view().Journal, direct.view().Journal)
		if !sameCluster || got.Busy != want.Busy || got.Done != want.Done {
			t.Errorf("%s: got %+v, want %+v", step.ID.Value, got, want)
		}
		if start, _ = queued.Accept(play.Intent{Do: play.Solve, Step: step.ID.Value}); start != nil {
			queued.do(play.Reset)
			start()
			if queued.step.cluster.activity() != queued.step.startActivity {
				t.Errorf("%s: a line has run after a reset", step.ID.Value)
			}
		}
	}
	if deferred == 0 {
		t.Error("no step has a line")
	}
}

func TestAnAcceptedContinueRunsTheNextSetUpLater(t *testing.T) {
	t.Parallel()
	p := loadAndOpen(t, `title: Two
steps:
  - {id: one, phase: try, title: T, text: T}
  - {id: two, phase: try, title: T, text: T, setup: kubectl create configmap ready}
`)
	start, err := p.Accept(play.Intent{Do: play.Continue, Step: "one"})
	untouched := p.step.variant.Index == 0 && p.step.cluster.activity() == p.step.startActivity
	if err != nil || start == nil || !p.progress().Leaving || !untouched {
		t.Fatalf("got %v at step %d, with %+v", err, p.step.variant.Index, p.progress())
	}
	start()
	start()
	if p.progress().Leaving || p.step.variant.Index != 1 || !p.hasConfigMap("ready") {
		t.Errorf("it is at step %d, with %+v", p.step.variant.Index, p.progress())
	}
}
