package engine

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"oplab/internal/lesson/play"
)

func TestAStepIsAsTheLearnerLeftIt(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "two").work()
	p.do(play.Open, "two").hasTheWork("after the step's own tab")
	p.do(play.Open, "one")
	if p.hasConfigMap("mine") || p.file("a.txt") != "given\n" {
		t.Errorf("the first step has the second one's work: %q", p.file("a.txt"))
	}
	p.reopened(p.lesson).do(play.Open, "two").hasTheWork("after Back, a restart and Forward")
	p.do(play.Solve).settle()
	p.do(play.Continue).hasTheWork("after finishing the step before")
	p = p.do(play.Continue).reopened(p.lesson)
	p.do(play.Open, "two").hasTheWork("after a step with a new cluster, and a restart")
}

func TestLookingAheadDoesNotStopAClusterFromBeingCarried(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "one").do(play.Open, "two").do(play.Open, "one")
	p.enter("kubectl create configmap one && kubectl create configmap carried")
	if !p.do(play.Continue).hasConfigMap("carried") {
		t.Error("Continue went to the cluster that was only looked at")
	}
	data, _ := json.Marshal(p.Save())
	if strings.Count(string(data), `"cluster":`) != 1 {
		t.Error("a cluster that was carried on is saved twice")
	}
}

func TestPlayingALessonAgainStartsEachStepAndCanBeUndone(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "one")
	p.enter("kubectl create configmap one")
	p.do(play.Continue).work().do(play.Continue).do(play.Replay).do(play.Replay)
	if p.step.variant.Index != 0 || p.progress().Done {
		t.Fatalf("it is on step %d, and done is %v", p.step.variant.Index, p.progress().Done)
	}
	p = p.reopened(p.lesson)
	p.enter("kubectl create configmap one")
	p.do(play.Continue)
	if p.hasConfigMap("mine") || p.progress().Done {
		t.Error("the second step is still finished")
	}
	p.do(play.Undo).hasTheWork("after Undo")
}

func TestRedoingAStepKeepsTheClusterThatWasCarriedOnFromIt(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "one")
	p.enter("kubectl create configmap one && kubectl create configmap mine")
	p.do(play.Continue).do(play.Open, "one").do(play.Continue)
	if !p.hasConfigMap("mine") || len(p.undo) > 0 {
		t.Error("Back and Continue have changed the second step")
	}
	p = openLabs(t, "one")
	p.enter("kubectl create configmap one && kubectl create configmap mine")
	p = p.do(play.Continue).reopened(p.lesson).do(play.Open, "one").do(play.Solve)
	p.settle()
	if p.do(play.Continue).hasConfigMap("mine") || !p.do(play.Undo).hasConfigMap("mine") {
		t.Error("the cluster that was carried on before cannot be brought back")
	}
}

func TestContinueKeepsTheLearnersClusterUnlessTheStepAsksOtherwise(t *testing.T) {
	t.Parallel()
	l := builtin(t, "tour")
	p := open(t, l, l.Steps[0].ID.Value)
	for p.do(play.Solve).settle(); p.step.variant.Index < len(l.Steps)-1; p.do(play.Solve).settle() {
		own, next := p.step.cluster, l.Steps[p.step.variant.Index+1]
		p.do(play.Continue)
		if kept, want := p.step.cluster == own, !next.Fresh && next.From.Empty(); kept != want {
			t.Errorf("%s: keeping the learner's cluster is %v, want %v", next.ID.Value, kept, want)
		}
	}
	if len(p.finished) != len(l.Steps) {
		t.Errorf("finished only %v", p.finished)
	}
}

func TestSkippingAndResettingGiveTheKnownStart(t *testing.T) {
	t.Parallel()
	p := tour(t, "teach-a-kind")
	if _, served := new(p.do(play.Continue).view()).Kind("Application"); !served || p.finished["teach-a-kind"] {
		t.Error("a skip should play the solution for the cluster, but not for the learner's progress")
	}
	p = tour(t, "self-heal")
	before := p.pods("default", "shop")
	p.do(play.Drain, "dev-worker").do(play.Hint).do(play.Reset).settle()
	after := p.pods("default", "shop")
	if !slices.Equal(before, after) || p.progress().Hints != 0 || len(p.step.runner.running) != 0 {
		t.Errorf("a reset left the pods %v, which were %v", after, before)
	}
}
