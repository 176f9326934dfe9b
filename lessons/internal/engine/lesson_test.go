package engine

import (
	"strings"
	"testing"

	"oplab/internal/lesson/play"
)

func TestFilesLoadAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	inBlock := strings.Replace(smallLesson, "solution: ", "solution: |\n      true\n      ", 1)
	for name, text := range map[string]string{
		"clean":            inBlock,
		"CRLF":             strings.ReplaceAll(inBlock, "\n", "\r\n"),
		"byte order mark":  "\ufeff" + inBlock,
		"document markers": "---\n" + inBlock + "---\n",
		"no last newline":  strings.TrimSpace(inBlock),
	} {
		p := loadAndOpen(t, text)
		p.do(play.Solve).settle()
		if !p.progress().Done || p.lesson.Title != "Café" {
			t.Errorf("%s: the lesson %q printed %q", name, p.lesson.Title, p.progress().Solution.Printed())
		}
	}
}

func TestABrokenSetUpOrSolutionIsReported(t *testing.T) {
	t.Parallel()
	badSolution := strings.Replace(smallLesson, "run web", "run x", 1)
	for text, want := range map[string]string{
		"setup: kubectl get toads\n" + smallLesson: "own/lesson.yaml:1: the set-up exited with status 1",
		badSolution: "own/lesson.yaml:3: the solution of first does not finish it",
	} {
		l := loadLesson(t, text+"  - {id: second, phase: try, title: T, text: T}\n")
		if _, err := Open(l, l.Draw(1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAPausedControllerCatchesUpInOneDecision(t *testing.T) {
	t.Parallel()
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
	p.settle()
	if len(p.pods("default", "web")) != 0 || p.lane().Dial.State != "stopped" {
		t.Errorf("while it is off, the pods are %v and the dial is %+v", p.pods("default", "web"), p.lane().Dial)
	}
	p.do(play.Press, "back").settle()
	if !p.progress().Done {
		t.Errorf("afterwards: %s", p.report())
	}
}

func TestTheClockDoesNotJumpToADistantTimerBetweenSteps(t *testing.T) {
	t.Parallel()
	p := loadAndOpen(t, "setup: kubectl create cronjob yearly --image=busybox --schedule=@yearly\n"+smallLesson)
	before := p.step.cluster.Now()
	p.do(play.Solve).settle()
	if p.step.cluster.Now().Sub(before) > 2*settleTime {
		t.Errorf("%v passed", p.step.cluster.Now().Sub(before))
	}
}
