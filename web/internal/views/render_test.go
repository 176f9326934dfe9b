package views

import (
	"html"
	"strings"
	"testing"

	"github.com/a-h/templ"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/progress"
)

func TestALearnersTextIsEscaped(t *testing.T) {
	const text = `"><b>typed & sent</b>`
	course := newCourse(newLesson("a", "x"))
	lessonWith := func(change func(*Page)) templ.Component {
		p := pageAt(newLesson("a", "x"), 0)
		change(&p)
		return Lesson(p, course)
	}
	consoleWith := func(person classroom.Person) templ.Component {
		room := classroom.Room{State: classroom.State{Code: "ABCDEF"}, People: []classroom.Person{person}}
		return Console(Room{Room: room, Course: course}, nil, "")
	}

	for name, page := range map[string]templ.Component{
		"an answer": lessonWith(func(p *Page) {
			question := play.Answer{Expression: play.Expression{Word: word("'right'")}}
			p.Step.Goals = []play.Goal{{ID: word("g"), Answer: question}}
			p.Goals = []play.GoalState{{Reply: text}}
		}),
		"a command's output": lessonWith(func(p *Page) {
			p.Solution = &play.Result{Output: []play.Output{{Stream: play.Stdout, Text: text}}}
		}),
		"a command in the narration": lessonWith(func(p *Page) {
			p.Board.Latest = &observe.Entry{Kind: observe.Action, Text: text}
		}),
		"an object on the board": lessonWith(func(p *Page) {
			p.Board.Lanes = []*board.Lane{{Sheet: &board.Sheet{Fact: text}}}
		}),
		"a nickname in the class's bar": ClassBar(&classroom.Membership{Code: "ABCDEF", Name: text}),
		"a nickname in the join form":   Join(JoinForm{Name: text}),
		"a nickname on the console":     consoleWith(classroom.Person{Record: classroom.Record{Name: text}}),
		"an error on the console": consoleWith(classroom.Person{
			Present:  true,
			Position: classroom.Position{Repeated: progress.RepeatedError{Error: text}},
		}),
	} {
		got := render(t, page)
		if strings.Contains(got, "<b>typed") {
			t.Errorf("%s is in the page as HTML", name)
		}
		if !strings.Contains(got, html.EscapeString(text)) {
			t.Errorf("%s is not in the page as text", name)
		}
	}
}

func TestPagesNameTheKubernetesVersion(t *testing.T) {
	lesson := newLesson("a", "x")
	course := newCourse(lesson)
	if !strings.Contains(render(t, CheatSheet(course, "v1.2.3")), "Checked against Kubernetes v1.2.3.") {
		t.Error("the cheat sheet does not name the version")
	}
	p := pageAt(lesson, 0)
	p.KubernetesVersion = "v1.2.3"
	if !strings.Contains(render(t, p.Fragments()...), "Simulated Kubernetes v1.2.3") {
		t.Error("the first step does not name the version")
	}
}
