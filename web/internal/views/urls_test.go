package views

import (
	"net/url"
	"testing"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/review"
)

func TestURLs(t *testing.T) {
	lesson := newLesson("a", "x", "y")
	playground := newLesson(play.PlaygroundID, "free")
	exam := newLesson(play.ExamID, "1", "2")
	round := review.Round{Began: time.UnixMilli(1234)}
	card := review.Card{Lesson: lesson, Question: &play.Question{ID: word("q")}}
	for _, test := range []struct{ got, want string }{
		{LessonURL(lesson), "/lessons/a"},
		{LessonURL(playground), "/playground"},
		{LessonURL(exam), "/exam/resume"},
		{StepURL(lesson, 1), "/lessons/a/y"},
		{StepURL(playground, 0), "/playground"},
		{StepURL(exam, 1), "/exam/2"},
		{PaceURL(classroom.Pace{}), "/class"},
		{PaceURL(classroom.Pace{Mode: classroom.Holding, Lesson: "a", Step: "y"}), "/lessons/a/y"},
		{PaceURL(classroom.Pace{Mode: classroom.Examining}), "/exam"},
		{AnswerURL(round, card, "b&c"), "/review?round=1234&lesson=a&question=q&choice=b%26c"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}

func TestAddressReloadsThePageWhereItIsShown(t *testing.T) {
	settings := url.Values{"theme": {"dark"}}
	for _, test := range []struct {
		kiosk  *Kiosk
		widget *Widget
		want   string
	}{
		{want: "/lessons/a"},
		{kiosk: &Kiosk{}, want: "/"},
		{widget: &Widget{OneStep: true, Settings: settings}, want: "/embed/a/y?theme=dark"},
		{widget: &Widget{Settings: settings}, want: "/embed/a?at=y&done=x&theme=dark"},
	} {
		p := pageAt(newLesson("a", "x", "y"), 1)
		p.Finished = setOf("x")
		p.Kiosk = test.kiosk
		p.Widget = test.widget
		if got := p.Address(); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
