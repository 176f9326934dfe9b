package lessons

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/lesson/play"
)

func TestAnAcceptedLineShowsAsRunningAndThenDoesWhatItWouldHave(t *testing.T) {
	course, err := Builtin()
	if err != nil {
		t.Fatal(err)
	}
	tour := course.own[slices.IndexFunc(course.own, func(l *lesson) bool { return l.ID == "tour" })]
	held := 0
	for _, step := range tour.Steps {
		direct, queued := open(t, tour, step.ID.Value).do(play.Solve), open(t, tour, step.ID.Value)
		start, err := queued.Accept(play.Intent{Do: play.Solve, Step: step.ID.Value})
		if err != nil {
			t.Fatal(err)
		}
		if start != nil {
			if held++; !queued.progress.Busy || queued.activity() != queued.pristine {
				t.Errorf("%s: before its start, the line is not running, or has written", step.ID.Value)
			}
			start()
			start()
		}
		if direct.marks().activity != queued.marks().activity || direct.progress.Busy != queued.progress.Busy ||
			direct.progress.Done != queued.progress.Done || !slices.Equal(direct.view().Journal, queued.view().Journal) {
			t.Errorf("%s: got %+v, want %+v", step.ID.Value, queued.progress, direct.progress)
		}
		if start, _ = queued.Accept(play.Intent{Do: play.Solve, Step: step.ID.Value}); start != nil {
			queued.do(play.Reset)
			if start(); queued.activity() != queued.pristine {
				t.Errorf("%s: a line has run after a reset", step.ID.Value)
			}
		}
	}
	if held == 0 {
		t.Error("no step has a line")
	}
}

func TestAnAcceptedContinueRunsTheNextSetUpLater(t *testing.T) {
	p := loadAndOpen(t, `title: Two
steps:
  - {id: one, phase: try, title: T, text: T}
  - {id: two, phase: try, title: T, text: T, setup: kubectl create configmap ready}
`)
	start, err := p.Accept(play.Intent{Do: play.Continue, Step: "one"})
	if err != nil || start == nil || !p.progress.Leaving || p.index != 0 || p.activity() != p.pristine {
		t.Fatalf("got %v at step %d, with %+v", err, p.index, p.progress)
	}
	start()
	start()
	if p.progress.Leaving || p.index != 1 || p.view().Get(corev1.Resource("configmaps"), "default", "ready") == nil {
		t.Errorf("it is at step %d, with %+v", p.index, p.progress)
	}
}
