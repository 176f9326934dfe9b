package engine

import (
	"testing"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/home"
)

const twoLabs = `title: Labs
steps:
  - {id: one, phase: try, title: T, text: T, lab: {files: [a.txt]}, solution: echo solved > a.txt,
     goals: [{say: S, check: "file('a.txt').contains('solved')"}]}
  - {id: two, phase: try, title: T, text: T, lab: {}}
`

func TestALessonNeverLosesALearnersFile(t *testing.T) {
	t.Parallel()
	p := loadAndOpen(t, twoLabs)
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
	has(
		"after Reset and the solution",
		map[string]string{"a.txt": "solved\n", "a.txt.bak": "mine", "a.txt.bak2": "mine again"},
	)
	p.do(play.Reset).write("a.txt", "\ufeffsolved my way\r\n")
	p.do(play.Continue)
	p = p.reopened(p.lesson)
	has("after Continue and a restart", map[string]string{"a.txt": "\ufeffsolved my way\r\n", "a.txt.bak3": ""})
}

func TestThePlaygroundsFilesAreTheLearners(t *testing.T) {
	t.Parallel()
	p := openPlayground(t)
	p.write("snack.yaml", "mine")
	if err := p.home.Rename("snack-crd.yaml", "renamed.yaml"); err != nil {
		t.Fatal(err)
	}
	for when, next := range map[string]player{
		"a restart": p.reopened(p.lesson),
		"a share":   resume(t, p.lesson, p.Share("play")),
		"Reset":     p.reopened(p.lesson).do(play.Reset),
	} {
		names, _ := next.home.ReadDir(".")
		if len(names) != 2 || next.file("snack.yaml") != "mine" || next.file("renamed.yaml") == "" {
			t.Errorf("after %s, the files are %v", when, names)
		}
	}
}

func TestASolutionsFileSurvivesARestart(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "one").do(play.Solve)
	p.settle()
	if p.reopened(p.lesson).file("a.txt") != "solved\n" {
		t.Error("the file is back at the lesson's first version")
	}
}

func TestANewClusterHasTheDefaultKubeconfig(t *testing.T) {
	t.Parallel()
	for _, p := range []player{openPlayground(t), openLabs(t, "two")} {
		if err := p.home.Mkdir(".kube"); err != nil {
			t.Fatal(err)
		}
		p.write(home.Kubeconfig, "mine")
		p.do(play.Reset)
		if p.file(home.Kubeconfig) != "" || p.file(home.Kubeconfig+".bak") != "mine" {
			t.Errorf("after Reset, the kubeconfig holds %q", p.file(home.Kubeconfig))
		}
		p.do(play.Undo)
		if p.file(home.Kubeconfig) != "mine" {
			t.Errorf("after Undo, the kubeconfig holds %q", p.file(home.Kubeconfig))
		}
	}
}
