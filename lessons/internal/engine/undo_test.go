package engine

import (
	"strconv"
	"strings"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/home"
)

const threeLabs = `title: Labs
steps:
  - id: one
    phase: try
    title: T
    text: T
    lab: {files: [a.txt]}
    solution: kubectl create configmap one && echo solved > a.txt
    goals: [{say: S, check: "found('configmap/one')"}]
  - id: two
    phase: try
    title: T
    text: T
    lab: {files: [a.txt]}
    solution: kubectl create configmap two
    goals: [{say: S, check: "found('configmap/two')"}, {id: q, say: Q, answer: "'toad'", lookup: echo toad}]
  - {id: three, phase: try, title: T, text: T, lab: {}, fresh: true}
`

func openLabs(t *testing.T, step string) player {
	return open(t, loadLesson(t, threeLabs), step)
}

func (p player) hasConfigMap(name string) bool {
	view := p.view()
	kind, _ := view.Kind("configmap")
	return view.Get(kind.Resource, "default", name) != nil
}

// work creates an object, edits a file and answers the question, all in the second step.
func (p player) work() player {
	p.enter("kubectl create configmap two && kubectl create configmap mine")
	p.write("a.txt", "mine")
	return p.do(play.Reply, "q", "toad")
}

func (p player) hasTheWork(when string) {
	p.t.Helper()
	hasObject, file, progress := p.hasConfigMap("mine"), p.file("a.txt"), p.progress()
	if !hasObject || file != "mine" || !progress.Done || progress.Goals[1].Reply != "toad" {
		p.t.Errorf("%s: the object is there: %v, the file holds %q, and the goals are %+v",
			when, hasObject, file, progress.Goals)
	}
}

func TestWhatReplacesWorkCanBeUndone(t *testing.T) {
	t.Parallel()
	for name, replace := range map[string]func(player){
		"Reset":              func(p player) { p.do(play.Reset) },
		"Reset twice":        func(p player) { p.do(play.Reset).do(play.Reset) },
		"Reset and Back":     func(p player) { p.do(play.Reset).do(play.Open, "one").do(play.Open, "two") },
		"the solution":       func(p player) { p.do(play.Solve).settle() },
		"going on from here": func(p player) { p.do(play.Rewind, "0").do(play.Branch) },
	} {
		p := openLabs(t, "two").work()
		replace(p)
		if p.hasConfigMap("mine") || p.Screen().Undo.Action == "" {
			t.Errorf("%s kept the object, or offers no undo", name)
		}
		p.reopened(p.lesson).do(play.Undo).hasTheWork(name + ", a restart and Undo")
		p.do(play.Undo).hasTheWork(name + " and Undo")
	}
}

func TestUndoKeepsTheWorkThatItReplaces(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "two").work().do(play.Reset)
	p.enter("kubectl create configmap later")
	p.do(play.Undo).hasTheWork("after Undo")
	p.do(play.Undo)
	if !p.hasConfigMap("later") || p.hasConfigMap("mine") {
		t.Error("the later work did not come back")
	}
	if err := openLabs(t, "two").do(play.Reset).try(play.Undo); err == nil {
		t.Error("a reset of nothing can be undone")
	}
}

func TestResetIsAStopOnTheTimeBar(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "two").work().do(play.Reset)
	stops := p.Screen().Timeline.Stops
	reset := len(stops) - 2
	if reset < 1 || stops[reset].Entry == nil || stops[reset].Entry.Text != "Reset" {
		t.Fatalf("the stops are %+v", stops)
	}
	p.do(play.Rewind, strconv.Itoa(reset-1)).do(play.Branch)
	if !p.hasConfigMap("mine") || p.progress().Goals[1].Reply != "toad" {
		t.Errorf("the stop before the reset gives %s", p.report())
	}
}

func TestTheSolutionAndHintsDoNotTakeThePlaceOfWorkThatCanBeBroughtBack(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "two").work().do(play.Solve)
	p.settle()
	p = p.reopened(p.lesson).do(play.Solve)
	p.settle()
	p.reopened(p.lesson).do(play.Reset).do(play.Undo).hasTheWork("after the solution twice, and Reset")
	p = p.do(play.Continue).reopened(p.lesson)
	p.do(play.Open, "two").do(play.Undo).hasTheWork("after the solution, Continue and Back")
}

func TestResetAndUndoDoNotMultiplyFiles(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "two")
	p.write("a.txt", strings.Repeat("x", 9<<20))
	for range 3 {
		p.do(play.Reset).do(play.Undo)
	}
	if names, _ := p.home.ReadDir("."); len(names) != 1 || len(p.file("a.txt")) != 9<<20 {
		t.Errorf("the files are %v", names)
	}
	p.do(play.Reset).write("a.txt.bak", strings.Repeat("y", 9<<20))
	if err := p.try(play.Undo); err == nil || !strings.Contains(err.Error(), "do not fit") || len(p.undo) == 0 {
		t.Errorf("with no room, Undo gives %v", err)
	}
}

func TestAStepKeepsSeveralAttemptsAndSaysWhenOneWouldGo(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "two")
	for n := range maxUndos + 1 {
		p.enter("kubectl create configmap try-" + strconv.Itoa(n))
		if full := p.Screen().Undo.Full; full != (n == maxUndos) {
			t.Errorf("with %d attempts kept, full is %v", n, full)
		}
		if n < maxUndos {
			p.do(play.Reset)
		}
	}
	p = p.reopened(p.lesson)
	for _, n := range []int{3, 2, 1, 0, 4, 3} {
		if !p.do(play.Undo).hasConfigMap("try-" + strconv.Itoa(n)) {
			t.Fatalf("Undo did not come to attempt %d", n)
		}
	}
	if p.do(play.Forget).try(play.Undo) == nil || !p.hasConfigMap("try-3") {
		t.Error("deleting the earlier work left some, or took the present work")
	}
}

func TestDescribingTheUndoListCopiesNothing(t *testing.T) {
	p := openLabs(t, "two").work().do(play.Reset).work().do(play.Reset)
	if allocations := testing.AllocsPerRun(10, func() { p.UndoState() }); allocations > 0 {
		t.Errorf("it allocates %v times for each screen", allocations)
	}
}

func TestUndoDoesNotGrowTheEarlierAttemptsPastTheirLimit(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "two")
	for n := range maxUndos {
		p.enter("kubectl create configmap try-" + strconv.Itoa(n))
		p.do(play.Reset)
	}
	large := func(n int) string { return strings.Repeat(strconv.Itoa(n), 9<<20) }
	for n := range 3 {
		p.write("a.txt", large(n))
		p.do(play.Undo)
	}
	p.write("a.txt", large(3))
	if err := p.try(play.Undo); err == nil || p.file("a.txt") != large(3) {
		t.Fatalf("with a fourth large attempt, Undo gives %v", err)
	}
	p.write("a.txt", "small")
	found := map[string]bool{}
	for range maxUndos + 1 {
		found[p.do(play.Undo).file("a.txt")] = true
	}
	if !found[large(0)] || !found[large(1)] || !found[large(2)] || !found["small"] {
		t.Errorf("Undo comes to only %d different files", len(found))
	}
}

func TestUndoingGoOnFromHereKeepsTheFilesThatWereEditedSince(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "two").work().do(play.Rewind, "0").do(play.Branch)
	if err := p.home.Mkdir(".kube"); err != nil {
		t.Fatal(err)
	}
	p.write("a.txt", "later")
	p.write(home.Kubeconfig, "later")
	p.write("notes", "later")
	p.do(play.Undo).hasTheWork("after Undo")
	p = p.reopened(p.lesson).do(play.Undo)
	for _, name := range []string{"a.txt", home.Kubeconfig, "notes"} {
		if p.file(name) != "later" {
			t.Errorf("after the second Undo, %s holds %q", name, p.file(name))
		}
	}
}

func TestUndoKeepsAnEditThatTheTerminalHasNotReportedYet(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "two").work().do(play.Solve)
	p.settle()
	if err := p.home.WriteFile("a.txt", []byte("later")); err != nil {
		t.Fatal(err)
	}
	p.do(play.Undo).hasTheWork("after Undo")
	if err := p.try(play.Undo); err != nil || p.file("a.txt") != "later" {
		t.Errorf("the second Undo gives %v, and the file holds %q", err, p.file("a.txt"))
	}
}
