package load

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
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

func read(dir fs.FS) (*Course, error) {
	return Read(Source{Dir: Folder{FS: dir}, Playground: Folder{FS: os.DirFS("../../playground")}})
}

// readLesson reads a course that has one lesson, called "own", and one glossary term.
func readLesson(text string) (*Course, error) {
	return read(fstest.MapFS{
		"course.yaml":     {Data: []byte("chapters: [{title: One, lessons: [own]}]")},
		"glossary.yaml":   {Data: []byte("[{term: pod, means: Containers that run together.}]")},
		"own/lesson.yaml": {Data: []byte(text)},
	})
}

func TestMistakesAreNamedWithFileAndLine(t *testing.T) {
	t.Parallel()
	const sort = "    sort:\n      boxes: [{id: a, title: A}, {id: b, title: B}]\n" +
		"      cards: [{id: x, text: X, box: c, why: So.}]\n"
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
		{
			"    goals:\n      - say: web runs\n        check:",
			"    goals:\n      say: web runs\n      check:",
			"8: expected a list",
		},
		{
			"Make a [[pod]].",
			"Next: a pod",
			`6: mapping values are not allowed in this context (check the indentation, and put quotes`,
		},
		{
			"Make a [[pod]].",
			"`web` is a pod",
			"6: found character that cannot start any token (check the indentation, and put quotes",
		},
		{"Make a [[pod]].", "**Make** a pod", "6: did not find expected alphabetic or numeric character (check"},
		{"    phase: try", "\tphase: try", "4: found a tab character; indent with spaces"},
		{"title: Café", "title:\u00a0Café", "1: found a non-breaking space"},
		{"title: Café", "```yaml\ntitle: Café", "1: found a Markdown fence"},
		{"    goals:", "    lab:\n    goals:", `7: "lab" needs a value`},
		{
			"ready(get('pod/web'))",
			"objects('pods').size() = 1",
			"9: Syntax error: token recognition error at: '= ' (compare with ==)",
		},
		{"    goals:", "    from: first\n    goals:", `7: from is "first", which is not an earlier step`},
		{"    goals:", "    show: {file: gone.yaml}\n    goals:", `7: the lesson's folder has no file "gone.yaml"`},
		{"    goals:", "    lab: {files: [gone.yaml]}\n    goals:", `7: the lesson's folder has no file "gone.yaml"`},
		{
			"    goals:",
			"    lab: {files: [../course.yaml]}\n    goals:",
			`7: the lesson's folder has no file "../course.yaml"`,
		},
		{"    goals:", "    lab: {files: [.]}\n    goals:", `7: "." would give the learner lesson.yaml`},
		{"    goals:", "    lab: {}\n" + sort + "    goals:", "3: a lab cannot have sort, pairs"},
		{"    goals:", "    hints: [a, b, c, d]\n    goals:", "7: a step has at most 3 hints"},
		{"    goals:", sort + "    goals:", `9: box is "c", but must be a or b`},
		{
			"    goals:",
			"    order: {cards: [{id: a, text: A, run: x}, {id: b, text: B, run: x}], start: [a, a]}\n    goals:",
			"7: an order needs",
		},
		{
			"    goals:",
			"    predict: {run: x, options: [{id: a, say: A, check: 'true', feedback: F}]}\n    goals:",
			"3: a prediction needs at least two",
		},
		{"nginx\n", "nginx\n  - {id: first, phase: try, title: T, text: T}\n", `11: the id "first" is used twice`},
		{"nginx\n", "nginx\n  -\n", "1: a lesson needs steps, and none may be empty"},
		{"nginx\n", "nginx\n---\ntitle: More\n", "11: a second document starts here"},
		{smallLesson, "", `1: a lesson needs "title"`},
	} {
		_, err := readLesson(strings.Replace(smallLesson, c.old, c.new, 1))
		if want := "own/lesson.yaml:" + c.want; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestATypoInTheSyntaxGetsOneMessageOnItsOwnLine(t *testing.T) {
	t.Parallel()
	const tab, question, bang = "found a tab character; indent", `found "?" inside braces`, `YAML takes a "!"`
	for _, c := range []struct{ old, new, want string }{
		{"    phase: try\n    title:", "\tphase: try\n\ttitle:", "4: " + tab},
		{"  - id:", "  -\tid:", "3: " + tab},
		{"Make a [[pod]].\n    goals:", "|\n      Is it?\n      \tThis tab is text.\n\tgoals:", "9: " + tab},
		{
			"Make a [[pod]].\n    goals:",
			"|\n      Is it?\n      \tThis tab is text.\n    goals: a: b",
			"9: mapping values",
		},
		{"Make a [[pod]].", "Is it?\n    notes:\n      - {say: S,\n         when: o.?status}", "9: " + question},
		{"    goals:", "    hints: [Why? Look.]\n    goals:", "7: " + question},
		{"ready(get('pod/web'))", "!done", "9: " + bang},
		{"ready(get('pod/web'))", "!found('pod/a') || done", "9: " + bang},
	} {
		_, err := readLesson(strings.Replace(smallLesson, c.old, c.new, 1))
		want := "own/lesson.yaml:" + c.want
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}
