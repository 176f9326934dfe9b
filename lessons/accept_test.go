package lessons

import (
	"slices"
	"testing"

	"oplab/internal/play"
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
