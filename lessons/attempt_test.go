package lessons

import (
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"oplab/internal/lesson/play"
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
	c, err := Load(fstest.MapFS{"own/lesson.yaml": {Data: []byte(threeLabs)}, "own/a.txt": {Data: []byte("given\n")}})
	if err != nil {
		t.Fatal(err)
	}
	return open(t, c.own[0], step)
}

func (p player) hasMap(name string) bool {
	view := p.view()
	kind, _ := view.Kind("configmap")
	return view.Get(kind.Resource, "default", name) != nil
}

// work does something of each sort in the second step.
func (p player) work() player {
	p.enter("kubectl create configmap two && kubectl create configmap mine")
	p.write("a.txt", "mine")
	return p.do(play.Reply, "q", "toad")
}

func (p player) hasTheWork(when string) {
	p.t.Helper()
	if !p.hasMap("mine") || p.file("a.txt") != "mine" || !p.progress.Done || p.progress.Goals[1].Reply != "toad" {
		p.t.Errorf("%s: the object is there: %v, the file holds %q, and the goals are %+v", when, p.hasMap("mine"), p.file("a.txt"), p.progress.Goals)
	}
}

func TestAStepIsAsTheLearnerLeftIt(t *testing.T) {
	p := openLabs(t, "two").work()
	p.do(play.Open, "two").hasTheWork("after the step's own tab")
	if p.do(play.Open, "one"); p.hasMap("mine") || p.file("a.txt") != "given\n" {
		t.Errorf("the first step has the second one's work: %q", p.file("a.txt"))
	}
	p.reopened(p.lesson).do(play.Open, "two").hasTheWork("after Back, a restart and Forward")
	p.do(play.Solve).settle()
	p.do(play.Continue).hasTheWork("after finishing the step before")
	p.do(play.Continue).reopened(p.lesson).do(play.Open, "two").hasTheWork("after a step with a new cluster, and a restart")
}

func TestLookingAheadDoesNotStopAClusterFromBeingCarried(t *testing.T) {
	p := openLabs(t, "one").do(play.Open, "two").do(play.Open, "one")
	p.enter("kubectl create configmap one && kubectl create configmap carried")
	if !p.do(play.Continue).hasMap("carried") {
		t.Error("Continue went to the cluster that was only looked at")
	}
	data, _ := json.Marshal(p.Save())
	if strings.Count(string(data), `"cluster":`) != 1 {
		t.Error("a cluster that was carried on is saved twice")
	}
}

func TestWhatReplacesWorkCanBeUndone(t *testing.T) {
	for name, replace := range map[string]func(player){
		"Reset":              func(p player) { p.do(play.Reset) },
		"Reset twice":        func(p player) { p.do(play.Reset).do(play.Reset) },
		"Reset and Back":     func(p player) { p.do(play.Reset).do(play.Open, "one").do(play.Open, "two") },
		"the solution":       func(p player) { p.do(play.Solve).settle() },
		"going on from here": func(p player) { p.do(play.Rewind, "0").do(play.Branch) },
	} {
		p := openLabs(t, "two").work()
		if replace(p); p.hasMap("mine") || p.Screen().Undo.Action == "" {
			t.Errorf("%s kept the object, or offers no undo", name)
		}
		p.reopened(p.lesson).do(play.Undo).hasTheWork(name + ", a restart and Undo")
		p.do(play.Undo).hasTheWork(name + " and Undo")
	}
}

func TestUndoKeepsTheWorkThatItReplaces(t *testing.T) {
	p := openLabs(t, "two").work().do(play.Reset)
	p.enter("kubectl create configmap later")
	p.do(play.Undo).hasTheWork("after Undo")
	if p.do(play.Undo); !p.hasMap("later") || p.hasMap("mine") {
		t.Error("the later work did not come back")
	}
	if err := openLabs(t, "two").do(play.Reset).try(play.Undo); err == nil {
		t.Error("a reset of nothing can be undone")
	}
}

func TestResetIsAStopOnTheTimeBar(t *testing.T) {
	p := openLabs(t, "two").work().do(play.Reset)
	stops := p.timeline().Stops
	reset := len(stops) - 2
	if reset < 1 || stops[reset].Entry == nil || stops[reset].Entry.Text != "Reset" {
		t.Fatalf("the stops are %+v", stops)
	}
	p.do(play.Rewind, strconv.Itoa(reset-1)).do(play.Branch)
	if !p.hasMap("mine") || p.progress.Goals[1].Reply != "toad" {
		t.Errorf("the stop before the reset gives %s", account(p.run))
	}
}

func TestThePlaygroundsFilesAreTheLearners(t *testing.T) {
	p := player{openPlayground(t), t}
	p.write("snack.yaml", "mine")
	if err := p.Rename("snack-crd.yaml", "renamed.yaml"); err != nil {
		t.Fatal(err)
	}
	shared, _ := json.Marshal(p.Share("play"))
	copied, err := p.lesson.resume(shared)
	if err != nil {
		t.Fatal(err)
	}
	for when, next := range map[string]player{
		"a restart": p.reopened(p.lesson), "a share": {copied.(*run), t}, "Reset": p.reopened(p.lesson).do(play.Reset),
	} {
		if names, _ := next.ReadDir("."); len(names) != 2 || next.file("snack.yaml") != "mine" || next.file("renamed.yaml") == "" {
			t.Errorf("after %s, the files are %v", when, names)
		}
	}
}

func TestASolutionsFileOutlastsARestart(t *testing.T) {
	p := openLabs(t, "one").do(play.Solve)
	if p.settle(); p.reopened(p.lesson).file("a.txt") != "solved\n" {
		t.Error("the file is back at the lesson's first version")
	}
}

func TestANewClusterHasTheDefaultKubeconfig(t *testing.T) {
	for _, p := range []player{{openPlayground(t), t}, openLabs(t, "two")} {
		if err := p.Mkdir(".kube"); err != nil {
			t.Fatal(err)
		}
		p.write(kubeconfigPath, "mine")
		if p.do(play.Reset); p.file(kubeconfigPath) != "" || p.file(kubeconfigPath+".bak") != "mine" {
			t.Errorf("after Reset, the kubeconfig holds %q", p.file(kubeconfigPath))
		}
		if p.do(play.Undo); p.file(kubeconfigPath) != "mine" {
			t.Errorf("after Undo, the kubeconfig holds %q", p.file(kubeconfigPath))
		}
	}
}

func TestAShareHasTheMomentOnShow(t *testing.T) {
	p := player{openPlayground(t), t}
	p.enter("kubectl create configmap early")
	p.enter("kubectl create configmap late")
	p.do(play.Rewind, strconv.Itoa(len(p.timeline().Stops)-3))
	if shared, _ := json.Marshal(p.Share("play")); !strings.Contains(string(shared), `"early"`) || strings.Contains(string(shared), `"late"`) {
		t.Error("the copy is not of the moment between the two commands")
	}
}

func TestADrillFinishesNoStep(t *testing.T) {
	p := openLabs(t, "one")
	p.RunDrill(play.Script{Word: play.Word{Value: "kubectl create configmap one"}})
	if p.settle(); p.progress.Done || p.reopened(p.lesson).progress.Done {
		t.Error("an idle learner has finished the step")
	}
	if p.enter("kubectl label configmap one seen=yes"); !p.progress.Done {
		t.Error("the goal is not met once the learner has acted")
	}
}

func TestEveryTasksClusterGoesOn(t *testing.T) {
	exam, _ := smallExam(t).Start(1, 0)
	first := player{exam.(*sitting).tasks[0].run, t}
	first.enter("kubectl run web --image=nginx")
	if err := exam.Do(play.Intent{Do: play.Open, Item: "2"}); err != nil {
		t.Fatal(err)
	}
	for _, busy := exam.Next(); busy; _, busy = exam.Next() {
		exam.Tick()
	}
	before := first.cluster.Now()
	if exam.Idle(time.Minute); len(first.pods("default", "web")) != 1 || first.cluster.Now().Sub(before) != time.Minute {
		t.Errorf("the task that is not on show has the pods %v", first.pods("default", "web"))
	}
}

func TestInTheExamOneMissedPartDoesNotCloseAGoalThatFollows(t *testing.T) {
	const task = `title: Exam
steps:
  - id: t
    title: T
    text: T
    lesson: own
    solution: x
    goals:
      - {say: A, check: "found('configmap/a')"}
      - {say: B, check: "found('configmap/b')"}
      - {say: Nothing is deleted, check: "found('namespace/default')", then: true}
`
	c, err := Load(fstest.MapFS{
		"own/lesson.yaml": {Data: []byte(strings.ReplaceAll(smallLesson, "[[pod]]", "pod"))}, "exam/exam.yaml": {Data: []byte(task)},
	})
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]int{"true": 0, "kubectl create configmap b": 2} {
		exam, _ := c.outline.Exam.Start(1, 0)
		player{exam.(*sitting).tasks[0].run, t}.enter(line)
		if _ = exam.Do(play.Intent{Do: play.HandIn}); exam.Screen().Exam.Results[0].Earned() != want {
			t.Errorf("%s earns %+v", line, exam.Screen().Exam.Results[0])
		}
		if last := exam.Screen().Exam.Results[0].Marks[2]; last.Unchecked != (want == 0) {
			t.Errorf("after %s, the report has %+v", line, last)
		}
	}
}

func TestPlayingALessonAgainStartsEachStepAndCanBeUndone(t *testing.T) {
	p := openLabs(t, "one")
	p.enter("kubectl create configmap one")
	if p.do(play.Continue).work().do(play.Continue).do(play.Replay).do(play.Replay); p.index != 0 || p.progress.Done {
		t.Fatalf("it is on step %d, and done is %v", p.index, p.progress.Done)
	}
	p = p.reopened(p.lesson)
	p.enter("kubectl create configmap one")
	if p.do(play.Continue); p.hasMap("mine") || p.progress.Done {
		t.Error("the second step is still finished")
	}
	p.do(play.Undo).hasTheWork("after Undo")
}

func TestTheSolutionAndHintsDoNotTakeThePlaceOfWorkThatCanBeBroughtBack(t *testing.T) {
	p := openLabs(t, "two").work().do(play.Solve)
	p.settle()
	p = p.reopened(p.lesson).do(play.Solve)
	p.settle()
	p.reopened(p.lesson).do(play.Reset).do(play.Undo).hasTheWork("after the solution twice, and Reset")
	p.do(play.Continue).reopened(p.lesson).do(play.Open, "two").do(play.Undo).hasTheWork("after the solution, Continue and Back")
}

func TestRedoingAStepKeepsTheClusterThatWasCarriedOnFromIt(t *testing.T) {
	p := openLabs(t, "one")
	p.enter("kubectl create configmap one && kubectl create configmap mine")
	if p.do(play.Continue).do(play.Open, "one").do(play.Continue); !p.hasMap("mine") || p.undo != nil {
		t.Error("Back and Continue have changed the second step")
	}
	p = openLabs(t, "one")
	p.enter("kubectl create configmap one && kubectl create configmap mine")
	p = p.do(play.Continue).reopened(p.lesson).do(play.Open, "one").do(play.Solve)
	if p.settle(); p.do(play.Continue).hasMap("mine") || !p.do(play.Undo).hasMap("mine") {
		t.Error("the cluster that was carried on before cannot be brought back")
	}
}

func TestResetAndUndoDoNotMultiplyFiles(t *testing.T) {
	p := openLabs(t, "two")
	p.write("a.txt", strings.Repeat("x", 9<<20))
	for range 3 {
		p.do(play.Reset).do(play.Undo)
	}
	if names, _ := p.ReadDir("."); len(names) != 1 || len(p.file("a.txt")) != 9<<20 {
		t.Errorf("the files are %v", names)
	}
	p.do(play.Reset).write("a.txt.bak", strings.Repeat("y", 9<<20))
	if err := p.try(play.Undo); err == nil || !strings.Contains(err.Error(), "do not fit") || p.undo == nil {
		t.Errorf("with no room, Undo gives %v", err)
	}
}

func TestAShortageOfMemoryChangesNoMark(t *testing.T) {
	exam, _ := smallExam(t).Start(1, 0)
	first := player{exam.(*sitting).tasks[0].run, t}
	first.enter("kubectl run web --image=nginx")
	first.cluster.SetGuard(func(int) error { return errors.New("the server is short of memory") })
	if _ = exam.Do(play.Intent{Do: play.HandIn}); !exam.Screen().Exam.Results[0].Marks[0].Earned {
		t.Error("the pod did not become ready")
	}
}

func TestAStepKeepsSeveralAttemptsAndSaysWhenOneWouldGo(t *testing.T) {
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
		if !p.do(play.Undo).hasMap("try-" + strconv.Itoa(n)) {
			t.Fatalf("Undo did not come to attempt %d", n)
		}
	}
	if p.do(play.Forget).try(play.Undo) == nil || !p.hasMap("try-3") {
		t.Error("deleting the earlier work left some, or took the present work")
	}
}

func TestASaveIsWhatTheEncoderWouldWrite(t *testing.T) {
	p := openLabs(t, "two").work().do(play.Reset).work().do(play.Reset).work().do(play.Open, "one")
	p.enter("kubectl create configmap one")
	type plain saved
	captured := p.do(play.Reset).Save().(saved)
	var got, want any
	byHand, _ := captured.MarshalJSON()
	encoded, _ := json.Marshal(plain(captured))
	if err := errors.Join(json.Unmarshal(byHand, &got), json.Unmarshal(encoded, &want)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the two differ (%v): %d and %d bytes", err, len(byHand), len(encoded))
	}
}

func TestDescribingTheUndoListCopiesNothing(t *testing.T) {
	p := openLabs(t, "two").work().do(play.Reset).work().do(play.Reset)
	if allocations := testing.AllocsPerRun(10, func() { p.undoState() }); allocations > 0 {
		t.Errorf("it allocates %v times for each screen", allocations)
	}
}

func TestUndoDoesNotGrowTheEarlierAttemptsPastTheirLimit(t *testing.T) {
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
	p := openLabs(t, "two").work().do(play.Rewind, "0").do(play.Branch)
	if err := p.Mkdir(".kube"); err != nil {
		t.Fatal(err)
	}
	p.write("a.txt", "later")
	p.write(kubeconfigPath, "later")
	p.write("notes", "later")
	p.do(play.Undo).hasTheWork("after Undo")
	p = p.reopened(p.lesson).do(play.Undo)
	for _, name := range []string{"a.txt", kubeconfigPath, "notes"} {
		if p.file(name) != "later" {
			t.Errorf("after the second Undo, %s holds %q", name, p.file(name))
		}
	}
}

func TestUndoKeepsAnEditThatTheTerminalHasNotReportedYet(t *testing.T) {
	p := openLabs(t, "two").work().do(play.Solve)
	p.settle()
	if err := p.WriteFile("a.txt", []byte("later")); err != nil {
		t.Fatal(err)
	}
	p.do(play.Undo).hasTheWork("after Undo")
	if err := p.try(play.Undo); err != nil || p.file("a.txt") != "later" {
		t.Errorf("the second Undo gives %v, and the file holds %q", err, p.file("a.txt"))
	}
}
