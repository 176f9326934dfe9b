package views

import (
	"strings"
	"testing"

	"github.com/a-h/templ"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
)

// newLesson returns a lesson with an empty step for each of stepIDs.
func newLesson(id string, stepIDs ...string) *play.Lesson {
	lesson := &play.Lesson{ID: id, Title: id, Number: "1.1"}
	for _, stepID := range stepIDs {
		lesson.Steps = append(lesson.Steps, &play.Step{ID: word(stepID), Title: stepID})
	}
	return lesson
}

func newCourse(lessons ...*play.Lesson) *play.Course {
	return &play.Course{
		Chapters:   []*play.Chapter{{Lessons: lessons}},
		Playground: newLesson(play.PlaygroundID, "free"),
		Sandbox:    newLesson(play.SandboxID, "free"),
		Showcase:   newLesson(play.ShowcaseID, "idle"),
	}
}

// pageAt returns the page of a step in which the learner has done nothing. Its board is empty.
func pageAt(lesson *play.Lesson, index int) Page {
	screen := play.Screen{Lesson: lesson, Step: lesson.Steps[index], Index: index, Progress: &play.Progress{}}
	return Page{Screen: screen, Controls: controls.Initial()}
}

func word(value string) play.Word { return play.Word{Value: value} }

func setOf(keys ...string) map[string]bool {
	set := map[string]bool{}
	for _, key := range keys {
		set[key] = true
	}
	return set
}

func render(t *testing.T, components ...templ.Component) string {
	t.Helper()
	var html strings.Builder
	if err := templ.Join(components...).Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	return html.String()
}
