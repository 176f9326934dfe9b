package views

import (
	"slices"
	"testing"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/progress"
)

type places = map[string]progress.Place

func TestJourneyContinuesWithAnUnfinishedLesson(t *testing.T) {
	a, b, c := newLesson("a", "only"), newLesson("b", "only"), newLesson("c", "only")
	opened := func(at int64) progress.Place { return progress.Place{Step: "only", Visited: time.Unix(at, 0)} }
	finished := func(at int64) progress.Place {
		return progress.Place{Step: "only", Visited: time.Unix(at, 0), Finished: setOf("only")}
	}
	for _, test := range []struct {
		name    string
		places  places
		current *play.Lesson
		done    []*play.Lesson
	}{
		{"a new learner", nil, a, nil},
		{"the last visit is unfinished", places{"a": opened(1), "c": opened(2)}, c, nil},
		{"the last visit is finished", places{"a": opened(1), "b": finished(2)}, c, []*play.Lesson{b}},
		{"the last lesson is finished", places{"a": finished(1), "c": finished(2)}, b, []*play.Lesson{a, c}},
		{"all finished", places{"a": finished(1), "b": finished(2), "c": finished(3)}, nil, []*play.Lesson{a, b, c}},
	} {
		t.Run(test.name, func(t *testing.T) {
			j := NewJourney(newCourse(a, b, c), test.places)
			if j.current != test.current {
				t.Errorf("the current lesson is %+v, want %+v", j.current, test.current)
			}
			if got := j.Done(); !slices.Equal(got, test.done) {
				t.Errorf("the lessons that are done are %v, want %v", got, test.done)
			}
		})
	}
}

func TestALessonIsNotOfferedAfterItself(t *testing.T) {
	a, b := newLesson("a", "only"), newLesson("b", "only")
	j := NewJourney(newCourse(a, b), places{"b": {Finished: setOf("only")}})
	if got := j.nextAfter(b); got != a {
		t.Errorf("after b comes %+v, want a", got)
	}
	if got := j.nextAfter(a); got != nil {
		t.Errorf("after a comes %+v, want nothing", got)
	}
}

func TestALessonsLinkOpensTheStepToContinueWith(t *testing.T) {
	lesson := newLesson("a", "x", "y", "z")
	for _, test := range []struct {
		name  string
		place progress.Place
		want  int
	}{
		{"not started", progress.Place{}, 0},
		{"on a finished step in the middle", progress.Place{Step: "y", Finished: setOf("y")}, 1},
		{"on the unfinished last step", progress.Place{Step: "z"}, 2},
		{"at the end, with a step skipped", progress.Place{Step: "z", Finished: setOf("x", "z")}, 1},
		{"at the end, with all finished", progress.Place{Step: "z", Finished: setOf("x", "y", "z")}, 0},
		{"on a step that was removed", progress.Place{Step: "removed", Finished: setOf("x")}, 1},
	} {
		j := NewJourney(newCourse(lesson), places{"a": test.place})
		if got := j.StepIn(lesson); got != test.want {
			t.Errorf("%s: got step %d, want %d", test.name, got, test.want)
		}
	}
}
