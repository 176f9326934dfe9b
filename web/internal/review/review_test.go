package review

import (
	"slices"
	"testing"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/progress"
)

func proseOf(text string) play.Prose { return play.Prose{Word: play.Word{Value: text}} }

func idsOf(cards []Card) (ids []string) {
	for _, card := range cards {
		ids = append(ids, card.ID.Value)
	}
	return ids
}

// newCourse returns a course with one lesson. Each question is about the step that has the same id.
func newCourse(questions ...string) (*play.Course, *play.Lesson) {
	lesson := &play.Lesson{ID: "lesson"}
	for _, id := range questions {
		lesson.Review = append(lesson.Review, play.Question{ID: play.Word{Value: id}, Step: play.Word{Value: id}})
	}
	return &play.Course{Chapters: []*play.Chapter{{Lessons: []*play.Lesson{lesson}}}}, lesson
}

func TestARoundAsksMissedThenNewThenOldQuestions(t *testing.T) {
	course, lesson := newCourse("recent", "old", "new", "missed", "asked")
	began := time.Unix(100, 0)
	attempts := map[progress.QuestionID]progress.Attempt{
		{Lesson: "lesson", Question: "recent"}: {Knew: true, At: time.Unix(50, 0)},
		{Lesson: "lesson", Question: "old"}:    {Knew: true, At: time.Unix(10, 0)},
		{Lesson: "lesson", Question: "missed"}: {Knew: false, At: time.Unix(60, 0)},
		{Lesson: "lesson", Question: "asked"}:  {Knew: true, At: began},
	}
	round := NewRound(course, began, []*play.Lesson{lesson}, nil, attempts)
	if got := idsOf(round.Ahead); !slices.Equal(got, []string{"missed", "new", "old", "recent"}) {
		t.Errorf("the questions ahead are %q", got)
	}
	if got := idsOf(round.Asked); !slices.Equal(got, []string{"asked"}) {
		t.Errorf("the asked questions are %q", got)
	}
}

func TestAnUnfinishedLessonGivesOnlyItsWrongPredictions(t *testing.T) {
	course, _ := newCourse("right", "wrong")
	places := map[string]progress.Place{"lesson": {Missed: map[string]bool{"wrong": true}}}
	got := idsOf(NewRound(course, time.Unix(100, 0), nil, places, nil).Ahead)
	if !slices.Equal(got, []string{"wrong"}) {
		t.Errorf("the questions are %q", got)
	}
}

func TestChoicesHaveOneRightAnswerAndAFixedOrder(t *testing.T) {
	textsOf := func(right string, wrong ...string) (texts []string) {
		question := &play.Question{Right: proseOf(right)}
		for _, text := range wrong {
			question.Wrong = append(question.Wrong, proseOf(text))
		}
		for _, choice := range (Card{Question: question}).Choices() {
			if choice.Right != (choice.Text.Value == right) {
				t.Errorf("the choice %q has Right set to %t", choice.Text.Value, choice.Right)
			}
			texts = append(texts, choice.Text.Value)
		}
		return texts
	}
	first := textsOf("a", "b", "c")
	if second := textsOf("c", "a", "b"); len(first) != 3 || !slices.Equal(first, second) {
		t.Errorf("the order shows which answer is right: %q and %q", first, second)
	}
}
