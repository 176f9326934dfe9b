package web

import (
	"html"
	"testing"
	"testing/fstest"

	"oplab/internal/lesson/play"
	"oplab/lessons"
	"oplab/web/internal/review"
	"oplab/web/internal/webtest"
)

// mispredict answers a step's prediction with a wrong option.
func mispredict(v webtest.Visitor, lesson, step, option string) {
	s := v.OpenStep(lesson, step)
	s.Send(play.Choose, option)
	s.Send(play.Commit, "")
	s.Await("What happened")
}

// explanation answers the review's first question wrongly, and returns the page behind "See it in the lesson".
func explanation(v webtest.Visitor) string {
	action := html.UnescapeString(find(v.T, v.Get("/review").Text, `action="([^"]+)"`))
	answered := v.Post(action, "choice=none").Text
	return v.Get(html.UnescapeString(find(v.T, answered, `id="explain"[^>]* href="([^"]+)"`))).Text
}

func TestTheReviewExplainsAMissedPredictionAndLeavesTheLessonAlone(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	has(t, v.Get("/review").Text, "Nothing to review yet")
	mispredict(v, "sampler", "guess", "gone")
	v.OpenStep("sampler", "look-up").Enter("kubectl create configmap mine")

	has(t, v.Get("/review").Text, "question 1 of 1", "Was the flag there?", "Your prediction about this was wrong.")
	has(t, explanation(v), "All along", "In the lesson: Guess", "kubectl get configmap flag", "DATA", "So it is.")
	has(t, v.Get("/lessons/sampler").Text, "Find the colour")
	has(t, listConfigMaps(v), "mine")
}

func TestAMissedPredictionWithNoQuestionIsAskedItself(t *testing.T) {
	t.Parallel()
	c, err := lessons.Load(fstest.MapFS{"own/lesson.yaml": {Data: []byte(`title: Own
steps:
  - id: guess
    phase: predict
    title: Guess
    text: Are there pods?
    predict:
      run: kubectl get pods
      options:
        - {id: none, say: Not one, right: true, check: "true", feedback: Nobody made one.}
        - {id: some, say: A few, check: "false", feedback: No.}
`)}})
	must(t, err)
	v := webtest.Visit(t, serverOf(t, c, Options{}))
	mispredict(v, "own", "guess", "some")
	has(t, v.Get("/review").Text, "Are there pods?", "Not one", "A few")
	has(t, explanation(v), "No resources found", "Nobody made one.")
}

func TestTheReviewSolvesEverySortOfStep(t *testing.T) {
	t.Parallel()
	lesson := describe(labCourse(t)).Lesson("sampler")
	solutions := review.NewSolutions()
	for _, step := range lesson.Steps {
		solved, err := solutions.For(review.Card{Lesson: lesson, Question: &play.Question{Step: step.ID}})
		must(t, err)
		if !solved.Done {
			t.Errorf("%s is not done", step.ID.Value)
		}
	}
}
