package lessons

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"oplab/internal/lesson/play"
)

func (p player) file(name string) string {
	data, _ := p.ReadFile(name)
	return string(data)
}

func (p player) write(name, text string) {
	if err := p.WriteFile(name, []byte(text)); err != nil {
		p.t.Fatal(err)
	}
	p.RecordWrites("")
}

// reopened returns the run after a trip through its saved form, in a lesson that may have been edited.
func (p player) reopened(l *lesson) player {
	p.t.Helper()
	data, err := json.Marshal(p.Save())
	if err != nil {
		p.t.Fatal(err)
	}
	r, err := l.resume(data)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(r.Close)
	return player{r.(*run), p.t}
}

const twoLabs = `title: Labs
steps:
  - {id: one, phase: try, title: T, text: T, lab: {files: [a.txt]}, solution: echo solved > a.txt, goals: [{say: S, check: "file('a.txt').contains('solved')"}]}
  - {id: two, phase: try, title: T, text: T, lab: {}}
`

func TestALessonNeverLosesALearnersFile(t *testing.T) {
	c, err := Load(fstest.MapFS{"own/lesson.yaml": {Data: []byte(twoLabs)}, "own/a.txt": {Data: []byte("given\n")}})
	if err != nil {
		t.Fatal(err)
	}
	p := open(t, c.own[0], "one")
	has := func(when string, want map[string]string) {
		t.Helper()
		for name, text := range want {
			if p.file(name) != text {
				t.Errorf("%s, %s holds %q, want %q", when, name, p.file(name), text)
			}
		}
	}
	p.do(play.Continue)
	has("after Skip", map[string]string{"a.txt": "solved\n", "a.txt.bak": ""})
	p.do(play.Open, "one").write("a.txt", "mine")
	p.do(play.Reset).write("a.txt", "mine again")
	p.do(play.Solve).settle()
	has("after Reset and the solution", map[string]string{"a.txt": "solved\n", "a.txt.bak": "mine", "a.txt.bak2": "mine again"})
	p.do(play.Reset).write("a.txt", "\ufeffsolved my way\r\n")
	p.do(play.Continue)
	p = p.reopened(c.own[0])
	has("after Continue and a restart", map[string]string{"a.txt": "\ufeffsolved my way\r\n", "a.txt.bak3": ""})
}

func TestASavedRunOutlastsEditsToItsLesson(t *testing.T) {
	const question = "      - {id: q, say: Q, answer: \"['one', '1']\", lookup: echo one}\n"
	text := strings.Replace(smallLesson, "    goals:\n", "    lab: {}\n    hints: [A, B]\n    goals:\n      - {say: New, check: \"isNew(get('configmap/a')) && !isNew(get('node/dev-worker'))\"}\n"+question, 1)
	p := loadAndOpen(t, text)
	p.enter("kubectl create configmap a")
	p.write("notes", "kept")
	p.do(play.Reply, "q", " “ONE” ").do(play.Hint).do(play.Hint)

	edited := strings.NewReplacer(question, "", "[A, B]", "[A]", "steps:\n", "steps:\n  - {id: added, phase: try, title: T, text: T}\n").Replace(text)
	for name, c := range map[string]struct {
		text, step string
		met        []bool
	}{
		"unchanged": {text, "first", []bool{true, true, false}},
		"reordered": {strings.Replace(edited, "    solution", question+"    solution", 1), "first", []bool{true, false, true}},
		"renamed":   {strings.Replace(text, "id: first", "id: other", 1), "other", []bool{false, false, false}},
	} {
		next := p.reopened(loadAndOpen(t, c.text).lesson)
		for i, want := range c.met {
			if next.step().ID.Value != c.step || next.progress.Goals[i].Met != want || next.file("notes") != "kept" || next.progress.Hints > len(next.step().Hints) {
				t.Errorf("%s: on %s with %+v", name, next.step().ID.Value, next.progress)
			}
		}
	}
}

func TestARunSavedInTheMiddleOfALineCanGoOn(t *testing.T) {
	for step, start := range map[string]func(player){
		"install-order": func(p player) { p.do(play.Move, "crd", "0").do(play.RunOrder) },
		"operator-gone": func(p player) { p.do(play.Choose, "stops").do(play.Commit) },
	} {
		p := tour(t, step)
		if start(p); !p.progress.Busy {
			t.Fatalf("%s is not running", step)
		}
		next := p.reopened(p.lesson)
		if next.progress.Busy || next.progress.Choice != p.progress.Choice || strings.Join(next.progress.Order, " ") != strings.Join(p.progress.Order, " ") {
			t.Errorf("%s came back as %+v", step, next.progress)
		}
		if next.do(map[bool]string{true: play.RunOrder, false: play.Commit}[next.step().Order != nil]).settle(); next.progress.Feedback == nil {
			t.Errorf("%s does not run again", step)
		}
	}
}

func TestADamagedOrLaterSaveIsRefused(t *testing.T) {
	for _, data := range []string{``, `{"version":1,"step":{"id":"first","cluster":{"Version":9}}}`, `{"version":3}`, `{"version":1,"files":7}`} {
		if _, err := loadAndOpen(t, smallLesson).lesson.resume([]byte(data)); !errors.Is(err, play.ErrUnreadable) {
			t.Errorf("%s: got %v", data, err)
		}
	}
}

func TestAPausedControllerCatchesUpInOneDecision(t *testing.T) {
	p := loadAndOpen(t, `title: T
setup: kubectl create deployment web --image=nginx
steps:
  - id: s
    phase: try
    title: T
    text: T
    paused: [replicaset]
    setup: for n in 5 2 4; do kubectl scale deployment web --replicas=$n; sleep 5; done
    buttons: [{id: back, label: B, run: 'true', resumes: true}]
    goals: [{say: S, check: "objects('pods').size() == 4 && decisions('replicaset') == 1"}]
`)
	p = p.do(play.DeletePod, "default/"+p.pods("default", "web")[0]).reopened(p.lesson)
	if p.settle(); len(p.pods("default", "web")) != 0 || p.lane().Dial.State != "stopped" {
		t.Errorf("while it is off, the pods are %v and the dial is %+v", p.pods("default", "web"), p.lane().Dial)
	}
	if p.do(play.Press, "back").settle(); !p.progress.Done {
		t.Errorf("afterwards: %s", account(p.run))
	}
}

func TestTheClockDoesNotLeapToADistantTimerBetweenSteps(t *testing.T) {
	p := loadAndOpen(t, "setup: kubectl create cronjob yearly --image=busybox --schedule=@yearly\n"+smallLesson)
	before := p.cluster.Now()
	if p.do(play.Solve).settle(); p.cluster.Now().Sub(before) > 2*settleTime {
		t.Errorf("%v passed", p.cluster.Now().Sub(before))
	}
}

func TestAGoalSeesTheWorldOutsideTheCluster(t *testing.T) {
	p := loadAndOpen(t, `title: T
setup: kubectl apply --server-side -f https://oplab.example/etcd/crds.yaml -f https://oplab.example/etcd/operator.yaml && kubectl apply -f https://oplab.example/etcd/sample.yaml
steps:
  - {id: s, phase: try, title: T, text: T, lab: {}, solution: x, goals: [{say: S, check: "outside('etcd/').exists(v, v.contains('price'))"}]}
`)
	if p.enter("kubectl exec $(kubectl get pods -l app=etcd -o name | head -1) -- etcdctl put price 10"); !p.progress.Done {
		t.Error(account(p.run))
	}
}

func TestAGoalDoesNotLatchBeforeItsPrediction(t *testing.T) {
	p := loadAndOpen(t, `title: T
setup: kubectl create configmap a
steps:
  - id: s
    phase: predict
    title: T
    text: T
    predict: {run: kubectl delete cm a, options: [{id: a, say: A, right: true, check: 'true', feedback: F}, {id: b, say: B, check: 'false', feedback: F}]}
    goals: [{say: It is back, check: "found('cm/a')", once: true}]
    buttons: [{id: back, label: B, run: kubectl create configmap a}]
`)
	if p.do(play.Choose, "b").do(play.Commit).settle(); p.progress.Done || !p.missed["s"] {
		t.Errorf("missed is %v: %s", p.missed, account(p.run))
	}
	if p.do(play.Press, "back").settle(); !p.progress.Done {
		t.Error(account(p.run))
	}
}
