package lessons

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

func TestTheCheckFindsEachSortOfFault(t *testing.T) {
	const (
		options = "    predict:\n      run: kubectl run web --image=nginx\n      options:\n" +
			"        - {id: a, say: A, feedback: F, right: true, check: \"%s\"}\n        - {id: b, say: B, feedback: F, check: \"%s\"}\n    goals:"
		order = "    order:\n      cards: [{id: a, text: A, run: kubectl run web --image=nginx}, {id: b, text: B, run: kubectl get pod web}]\n      start: [b, a]\n"
	)
	predict := func(right, wrong string) string {
		return strings.Replace(strings.Replace(options, "%s", right, 1), "%s", wrong, 1)
	}
	for _, c := range []struct{ old, new, want string }{
		{"", "", "3: first: the learner has no way to do this"},
		{"run web", "run other", "10: first: the solution does not finish the step"},
		{"ready(get('pod/web'))", "'true'", "3: first: the step is finished before"},
		{"    solution:", "    mistakes: [kubectl run web --image=httpd]\n    solution:", "10: first: this mistake finishes"},
		{"    solution:", "    alternatives: [kubectl run x --image=httpd]\n    solution:", "10: first: this alternative does not"},
		{"[[pod]].", "`kubectl get toads -A`.", "6: first: a command in this text fails"},
		{"Make a [[pod]].", "|\n      ```sh fails\n      kubectl get pods\n      ```", "6: first: a command in this text is meant to fail"},
		{"    goals:", "    remember: [{run: helm lisp, does: D}]\n    goals:", "7: first: a command in this text fails"},
		{"    goals:", "    buttons: [{id: b, label: B, run: kubectl get toads}]\n    goals:", "7: first: this line fails"},
		{"    goals:", "    buttons: [{id: b, label: B, optional: true, run: kubectl get pods -w}]\n    goals:", "7: first: this line never ends"},
		{"    goals:", "    switches: [{id: s, label: S, isOn: 'false', turnOn: 'true', turnOff: 'true'}]\n    goals:", "7: first: the switch does not turn on"},
		{"    goals:", "    goals:\n      - {id: q, say: Q, answer: \"'toad'\", lookup: echo frog}", `8: first: the answer is "toad", which the look-up does not print`},
		{"    goals:", predict("!found('pod/web')", "false"), "10: first: a is marked right, but is not"},
		{"    goals:", predict("true", "found('pod/web')"), "11: first: b is not marked right, but is"},
		{"    goals:", predict("true", "get('pod/web').spek == 1"), "11: first: the check of b cannot be evaluated"},
		{"    goals:", order + "      works: [[b, a]]\n    goals:", "10: first: this order does not work"},
		{"    goals:", "    pairs: [{id: a, prompt: A, match: Pod, why: W, holds: '!serves(card)'}, {id: b, prompt: B, match: X, why: W}]\n    goals:", `7: first: the cluster says that "Pod" does not go with "A"`},
		{"    goals:", "    draw: [{id: fine}, {id: spoilt, setup: kubectl run web --image=oplab.example/crash}]\n    goals:", "11: first/spoilt: the solution does not"},
	} {
		course, err := load(strings.Replace(smallLesson, c.old, c.new, 1))
		if err == nil {
			err = course.Check(CheckOptions{})
		}
		if want := "own/lesson.yaml:" + c.want; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestShownCommandsMayNeedTheTaskDoneOrNeverEnd(t *testing.T) {
	course, err := load(strings.Replace(smallLesson, "[[pod]].", "pod, then `kubectl logs -f web` and `kubectl describe KIND NAME`.\n    lab: {}", 1))
	if err == nil {
		err = course.Check(CheckOptions{})
	}
	if err != nil {
		t.Error(err)
	}
}

// withFiles adds a teacher's folder to the built-in course.
func withFiles(t *testing.T, files map[string]string) (*Course, error) {
	dir := t.TempDir()
	for name, text := range files {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	builtin, err := course()
	if err != nil {
		t.Fatal(err)
	}
	return builtin.With(dir)
}

func TestTheExampleInTheDocsPassesItsCheck(t *testing.T) {
	doc, err := os.ReadFile("../docs/authoring.md")
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)````yaml\n(.*?)````").FindSubmatch(doc)[1]
	c, err := withFiles(t, map[string]string{"ask-for-more/lesson.yaml": string(example)})
	if err == nil {
		err = c.Check(CheckOptions{})
	}
	if err != nil {
		t.Error(err)
	}
}

func TestATeachersFolderJoinsTheCourse(t *testing.T) {
	c, err := withFiles(t, map[string]string{"mine/lesson.yml": smallLesson, "tour/lesson.yaml": smallLesson, ".git/lesson.yaml": "", "notes/a.txt": ""})
	if err != nil {
		t.Fatal(err)
	}
	last := c.outline.Chapters[len(c.outline.Chapters)-1]
	if tour := c.outline.Lesson("tour"); len(last.Lessons) != 1 || last.Lessons[0].ID != "mine" || tour.Title != "Café" || tour.Number != "1.1" {
		t.Errorf("the last chapter is %+v, and the tour is %s %s", last, tour.Number, tour.Title)
	}
	if title := builtinLessons(t)[0].Title; title != "The tour" {
		t.Errorf("the built-in course now starts with %s", title)
	}
	for want, files := range map[string]map[string]string{
		"has no lessons":              {"a.txt": ""},
		`the id "My Lesson" must be`:  {"My Lesson/lesson.yaml": smallLesson},
		"there is also a lesson.yml":  {"a/lesson.yaml": smallLesson, "a/lesson.yml": smallLesson},
		"1: this line is not UTF-8":   {"a/lesson.yaml": strings.Replace(smallLesson, "é", "\xe9", 1)},
		"must be called lesson.yaml":  {"a/lesson.yaml": smallLesson, "b/lesson.yaml.txt": smallLesson},
		"no such file":                {"course.yaml": "chapters: [{title: T, lessons: [gone]}]"},
		"needs a value for ((other))": {"a/lesson.yaml": strings.Replace(smallLesson, "    title: First", "    title: ((other))\n    draw: [{id: x}]", 1)},
	} {
		if _, err := withFiles(t, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheSchemaTakesEveryLessonAndNamesAMisspeltKey(t *testing.T) {
	var document any
	compiler := jsonschema.NewCompiler()
	if err := json.Unmarshal(Schema(), &document); err != nil {
		t.Fatal(err)
	}
	_ = compiler.AddResource("lesson.json", document)
	schema := compiler.MustCompile("lesson.json")
	validate := func(text []byte) error {
		var lesson any
		if err := yaml.Unmarshal(text, &lesson); err != nil {
			return err
		}
		return schema.Validate(lesson)
	}
	for _, l := range builtinLessons(t) {
		if err := validate(l.files[inHome(l.source)]); err != nil {
			t.Errorf("%s: %v", l.path, err)
		}
	}
	if err := validate([]byte(strings.Replace(smallLesson, "check:", "cheque:", 1))); err == nil || !strings.Contains(err.Error(), "cheque") {
		t.Errorf("got %v", err)
	}
}
