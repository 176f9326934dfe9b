package lessons

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/load"
)

var seeds = flag.Uint64("seeds", 2, "how many seeds to check the course on")

// onlyListed names the objects that a lesson may hold although the lab only stores them. Both are Calico's. No step
// depends on what they would do, and no step's board shows them.
var onlyListed = map[string]string{
	"a-strange-schema":  "NetworkPolicy https-only",
	"install-with-helm": "IPPool default-ipv4-ippool",
}

func TestTheCoursePassesItsCheck(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it plays every lesson")
	}
	for _, l := range builtinLessons(t) {
		t.Run(l.ID, func(t *testing.T) {
			t.Parallel()
			for seed := range *seeds {
				single := &Course{own: []*engine.Lesson{l}}
				var transcript strings.Builder
				if err := single.Check(CheckOptions{Seed: seed, Transcript: &transcript}); err != nil {
					t.Fatalf("seed %d:\n%v", seed, err)
				}
				// A lesson must not teach with anything that the lab does not simulate.
				for line := range strings.Lines(transcript.String()) {
					object, marked := strings.CutPrefix(line, "Not fully simulated: ")
					object, _, _ = strings.Cut(object, ". ")
					if strings.Contains(line, "Warning: oplab: ") || marked && object != onlyListed[l.ID] {
						t.Fatalf("seed %d: the transcript has %s", seed, line)
					}
				}
			}
		})
	}
}

// These rules apply to the built-in lessons, but not to those that a teacher adds.
func TestTheCourseKeepsItsRules(t *testing.T) {
	t.Parallel()
	const maxWords = 60
	for _, l := range builtinLessons(t) {
		rule := func(kept bool, line int, format string, args ...any) {
			if !kept {
				t.Errorf("%s:%d: %s", l.Path, line, fmt.Sprintf(format, args...))
			}
		}
		exam := l.ID == play.ExamID
		for _, step := range slices.Concat(l.Cases...) {
			words := len(strings.Fields(step.Text.Plain))
			rule(exam || words <= maxWords, step.ID.Line, "the text has %d words", words)
			hasCheck := slices.ContainsFunc(step.Goals, func(g play.Goal) bool { return !g.Asks() })
			if step.Order == nil && step.Control == nil && hasCheck {
				hasBoth := len(step.Alternatives) > 0 && len(step.Mistakes) > 0
				rule(hasBoth, step.ID.Line, "a hands-on task needs an alternative and a mistake")
			}
			needsHints := !exam && len(step.Goals) > 0
			rule(!needsHints || len(step.Hints) == load.MaxHints, step.ID.Line, "a task needs three hints")
			needsDone := !exam && step.HasTask() && step.Predict == nil
			rule(!needsDone || !step.Done.Empty(), step.ID.Line, "it does not say what happened at its end")
		}
		if exam {
			rule(len(l.Steps) >= 2*play.ExamTasks, 1, "it has only %d tasks", len(l.Steps))
			continue
		}
		last := l.Steps[len(l.Steps)-1]
		endsWell := last.Phase.Value == "recap" && !last.Deeper.Empty()
		rule(l.Steps[0].Phase.Value == "problem" && endsWell, 1, "it goes from a problem to a recap with Go deeper")
		predicts := slices.ContainsFunc(l.Steps, func(s *play.Step) bool { return s.Predict != nil })
		rule(predicts, 1, "it has no prediction")
		complete := l.Summary != "" && len(l.Learn) > 0 && len(l.Review) > 1
		rule(complete, 1, "it needs a summary, what you will learn, and questions for the review")
		rule(l.Minutes >= 4 && l.Minutes <= 10, 1, "it takes %d minutes", l.Minutes)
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
	c, err := builtinCourse()
	if err != nil {
		t.Fatal(err)
	}
	return c.With(dir)
}

func TestATeachersFolderJoinsTheCourse(t *testing.T) {
	t.Parallel()
	c, err := withFiles(
		t,
		map[string]string{
			"mine/lesson.yml":  smallLesson,
			"tour/lesson.yaml": smallLesson,
			".git/lesson.yaml": "",
			"notes/a.txt":      "",
		},
	)
	if err != nil {
		t.Fatal(err)
	}
	last := c.outline.Chapters[len(c.outline.Chapters)-1]
	tour := c.outline.Lesson("tour")
	if len(last.Lessons) != 1 || last.Lessons[0].ID != "mine" || tour.Title != "Café" || tour.Number != "1.1" {
		t.Errorf("the last chapter is %+v, and the tour is %s %s", last, tour.Number, tour.Title)
	}
	if title := builtinLessons(t)[0].Title; title != "The tour" {
		t.Errorf("the built-in course now starts with %s", title)
	}
	withPlaceholder := strings.Replace(smallLesson, "    title: First", "    title: ((other))\n    draw: [{id: x}]", 1)
	for want, files := range map[string]map[string]string{
		"has no lessons":              {"a.txt": ""},
		`the id "My Lesson" must be`:  {"My Lesson/lesson.yaml": smallLesson},
		"there is also a lesson.yml":  {"a/lesson.yaml": smallLesson, "a/lesson.yml": smallLesson},
		"1: this line is not UTF-8":   {"a/lesson.yaml": strings.Replace(smallLesson, "é", "\xe9", 1)},
		"must be called lesson.yaml":  {"a/lesson.yaml": smallLesson, "b/lesson.yaml.txt": smallLesson},
		"no such file":                {"course.yaml": "chapters: [{title: T, lessons: [gone]}]"},
		"needs a value for ((other))": {"a/lesson.yaml": withPlaceholder},
	} {
		if _, err := withFiles(t, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheSchemaTakesEveryLessonAndNamesAMisspeltKey(t *testing.T) {
	t.Parallel()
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
		if err := validate(l.Files[l.SourcePath()]); err != nil {
			t.Errorf("%s: %v", l.Path, err)
		}
	}
	misspelt := strings.Replace(smallLesson, "check:", "cheque:", 1)
	if err := validate([]byte(misspelt)); err == nil || !strings.Contains(err.Error(), "cheque") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedOrLaterSaveIsRefused(t *testing.T) {
	t.Parallel()
	c, err := loadLesson(smallLesson)
	if err != nil {
		t.Fatal(err)
	}
	for _, data := range []string{
		``,
		`{"version":1,"step":{"id":"first","cluster":{"Version":9}}}`,
		`{"version":3}`,
		`{"version":1,"files":7}`,
	} {
		if _, err := c.outline.Lesson("own").Resume([]byte(data)); !errors.Is(err, play.ErrUnreadable) {
			t.Errorf("%s: got %v", data, err)
		}
	}
}

func TestAnExamInFormat1GivesEachOpenedTaskTheSharedFiles(t *testing.T) {
	t.Parallel()
	const saved = `{"version": 1, "files": {"/home/lab/notes": "a2VwdA=="}, "sitting": {"at": 0, "tasks": [
		{"id": "t", "index": 0, "opened": true, "goals": {"q": {"met": true, "reply": "toad"}}}]}}`
	c, err := Load(fstest.MapFS{
		"own/lesson.yaml": {Data: []byte("{title: T, steps: [{id: s, phase: try, title: T, text: T}]}")},
		"exam/exam.yaml": {Data: []byte(`{title: T, steps: [
  {id: t, title: T, text: T, lesson: own, goals: [{id: q, say: Q, answer: "'toad'", lookup: x}]}]}`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	run, err := c.outline.Exam.Resume([]byte(saved))
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	notes, _ := run.Workspace().Home().ReadFile("notes")
	if goals := run.Screen().Goals; string(notes) != "kept" || goals[0].Reply != "toad" {
		t.Errorf("the file holds %q, and the answers are %+v", notes, goals)
	}
}
