package lessons

import (
	"strings"
	"testing"
	"testing/fstest"

	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
)

const smallLesson = `title: Café
steps:
  - id: first
    phase: try
    title: First
    text: Make a [[pod]].
    goals:
      - say: web runs
        check: ready(get('pod/web'))
    solution: kubectl run web --image=nginx
`

func load(lessonFile string) (*Course, error) {
	return Load(fstest.MapFS{
		"course.yaml":     {Data: []byte("chapters: [{title: One, lessons: [own]}]")},
		"glossary.yaml":   {Data: []byte("[{term: pod, means: Containers that run together.}]")},
		"own/lesson.yaml": {Data: []byte(lessonFile)},
	})
}

func loadAndOpen(t *testing.T, lessonFile string) player {
	t.Helper()
	c, err := load(lessonFile)
	if err != nil {
		t.Fatal(err)
	}
	return open(t, c.own[0], c.own[0].Steps[0].ID.Value)
}

func TestMistakesAreNamedWithFileAndLine(t *testing.T) {
	const sort = "    sort:\n      boxes: [{id: a, title: A}, {id: b, title: B}]\n      cards: [{id: x, text: X, box: c, why: So.}]\n"
	for _, c := range []struct{ old, new, want string }{
		{"    title: First", "    titel: First", `5: unknown key "titel"`},
		{"check:", "cheque:", `9: unknown key "cheque"`},
		{"    title: First\n", "", `3: a step needs "title"`},
		{"phase: try", "phase: play", `4: phase is "play", but must be predict, problem, recap, try or watch`},
		{"id: first", "id: First Step", `3: the id "First Step" must be`},
		{"[[pod]]", "[[toad]]", `6: the glossary has no entry for "toad"`},
		{"ready(get(", "redy(get(", "9: undeclared reference to 'redy'"},
		{"ready(get('pod/web'))", "objects('pods').size()", "9: this gives int, but must give bool"},
		{"--image=nginx", "--image='nginx", "10: shell:1:25: reached EOF without closing quote"},
		{"    solution: kubectl run web --image=nginx\n", "", `3: a step with goals needs "solution"`},
		{"title: Café", "title: Café\nminutes: ten", "2: expected a whole number"},
		{"title: Café", "title: Café\nminutes: '4'", "2: expected a whole number, with no quotes"},
		{"title: Café", "title: Café\ntitle: Tea", `2: mapping key "title" already defined at line 1`},
		{"    goals:\n      - say: web runs\n        check:", "    goals:\n      say: web runs\n      check:", "8: expected a list"},
		{"Make a [[pod]].", "Next: a pod", `6: mapping values are not allowed in this context (check the indentation, and put quotes`},
		{"Make a [[pod]].", "`web` is a pod", "6: found character that cannot start any token (check the indentation, and put quotes"},
		{"Make a [[pod]].", "**Make** a pod", "6: did not find expected alphabetic or numeric character (check"},
		{"    phase: try", "\tphase: try", "4: found a tab character; indent with spaces"},
		{"title: Café", "title:\u00a0Café", "1: found a non-breaking space"},
		{"title: Café", "```yaml\ntitle: Café", "1: found a Markdown fence"},
		{"    goals:", "    lab:\n    goals:", `7: "lab" needs a value`},
		{"ready(get('pod/web'))", "objects('pods').size() = 1", "9: Syntax error: token recognition error at: '= ' (compare with ==)"},
		{"    goals:", "    from: first\n    goals:", `7: from is "first", which is not an earlier step`},
		{"    goals:", "    show: {file: gone.yaml}\n    goals:", `7: the lesson's folder has no file "gone.yaml"`},
		{"    goals:", "    lab: {files: [gone.yaml]}\n    goals:", `7: the lesson's folder has no file "gone.yaml"`},
		{"    goals:", "    lab: {files: [../course.yaml]}\n    goals:", `7: the lesson's folder has no file "../course.yaml"`},
		{"    goals:", "    lab: {files: [.]}\n    goals:", `7: "." would give the learner lesson.yaml`},
		{"    goals:", "    lab: {}\n" + sort + "    goals:", "3: a lab cannot have sort, pairs"},
		{"    goals:", "    hints: [a, b, c, d]\n    goals:", "7: a step has at most 3 hints"},
		{"    goals:", sort + "    goals:", `9: box is "c", but must be a or b`},
		{"    goals:", "    order: {cards: [{id: a, text: A, run: x}, {id: b, text: B, run: x}], start: [a, a]}\n    goals:", "7: an order needs"},
		{"    goals:", "    predict: {run: x, options: [{id: a, say: A, check: 'true', feedback: F}]}\n    goals:", "3: a prediction needs at least two"},
		{"nginx\n", "nginx\n  - {id: first, phase: try, title: T, text: T}\n", `11: the id "first" is used twice`},
		{"nginx\n", "nginx\n  -\n", "1: a lesson needs steps, and none may be empty"},
		{"nginx\n", "nginx\n---\ntitle: More\n", "11: a second document starts here"},
		{smallLesson, "", `1: a lesson needs "title"`},
	} {
		_, err := load(strings.Replace(smallLesson, c.old, c.new, 1))
		if want := "own/lesson.yaml:" + c.want; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestFilesLoadAsPeopleSaveThem(t *testing.T) {
	inBlock := strings.Replace(smallLesson, "solution: ", "solution: |\n      true\n      ", 1)
	for name, text := range map[string]string{
		"clean":            inBlock,
		"CRLF":             strings.ReplaceAll(inBlock, "\n", "\r\n"),
		"byte order mark":  "\ufeff" + inBlock,
		"document markers": "---\n" + inBlock + "---\n",
		"no last newline":  strings.TrimSpace(inBlock),
	} {
		p := loadAndOpen(t, text)
		if p.do(play.Solve).settle(); !p.progress.Done || p.lesson.Title != "Café" {
			t.Errorf("%s: the lesson %q printed %q", name, p.lesson.Title, p.progress.Solution.Printed())
		}
	}
}

func TestABrokenSetUpOrSolutionIsReported(t *testing.T) {
	for text, want := range map[string]string{
		"setup: kubectl get toads\n" + smallLesson:          "own/lesson.yaml:1: the set-up exited with status 1",
		strings.Replace(smallLesson, "run web", "run x", 1): "own/lesson.yaml:3: the solution of first does not finish it",
	} {
		c, err := load(text + "  - {id: second, phase: try, title: T, text: T}\n")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := c.own[0].begin(1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheBoardFoldsACrowd(t *testing.T) {
	p := loadAndOpen(t, `setup: |
  kubectl create deployment a --image=nginx --replicas=24
  for name in b c d e; do kubectl run $name --image=nginx; done
`+smallLesson)
	b := board.Build(p.Screen())
	if cell := b.Nodes[0].Cells[0]; len(b.Lanes) != 3 || len(b.Folded) != 2 || len(cell.Tiles) != 0 || cell.Counts[0] != (board.Count{Pods: 12, Word: "Running"}) {
		t.Fatalf("%d lanes are open, %d are folded, and the first cell is %+v", len(b.Lanes), len(b.Folded), cell)
	}
	if p.do(play.Look, b.Folded[1].ID); p.lane().Name != "e" {
		t.Errorf("the chosen lane is %s", p.lane().Name)
	}
}

func TestTheBoardDrawsWhatAStepNames(t *testing.T) {
	p := loadAndOpen(t, `setup: |
  kubectl apply -f https://oplab.example/database/crds.yaml -f https://oplab.example/database/operator.yaml
  kubectl apply -f https://oplab.example/database/sample.yaml
`+strings.Replace(smallLesson, "    goals:", "    board: {only: [Secret/orders-credentials, Deployment/database-operator, Database]}\n    goals:", 1))
	b := board.Build(p.Screen())
	var names []string
	for _, lane := range b.Lanes {
		names = append(names, lane.Name)
	}
	if got := strings.Join(names, " "); got != "database-operator orders-credentials orders" || tiles(b) != 3 {
		t.Errorf("the lanes are %q, with %d pods", got, tiles(b))
	}
}

func TestASlipInTheSyntaxGetsOneMessageOnItsOwnLine(t *testing.T) {
	const tab, question, bang = "found a tab character; indent", `found "?" inside braces`, `YAML takes a "!"`
	for _, c := range []struct{ old, new, want string }{
		{"    phase: try\n    title:", "\tphase: try\n\ttitle:", "4: " + tab},
		{"  - id:", "  -\tid:", "3: " + tab},
		{"Make a [[pod]].\n    goals:", "|\n      Is it?\n      \tThis tab is text.\n\tgoals:", "9: " + tab},
		{"Make a [[pod]].\n    goals:", "|\n      Is it?\n      \tThis tab is text.\n    goals: a: b", "9: mapping values"},
		{"Make a [[pod]].", "Is it?\n    notes:\n      - {say: S,\n         when: o.?status}", "9: " + question},
		{"    goals:", "    hints: [Why? Look.]\n    goals:", "7: " + question},
		{"ready(get('pod/web'))", "!done", "9: " + bang},
		{"ready(get('pod/web'))", "!found('pod/a') || done", "9: " + bang},
	} {
		_, err := load(strings.Replace(smallLesson, c.old, c.new, 1))
		if err == nil || !strings.HasPrefix(err.Error(), "own/lesson.yaml:"+c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}
