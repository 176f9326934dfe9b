package web

import (
	"html"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"

	"oplab/internal/lesson/play"
	"oplab/lessons"
	"oplab/web/internal/review"
)

func (v visitor) mispredict(lesson, step, option string) {
	s := v.on(lesson, step)
	s.send(play.Choose, option)
	s.send(play.Commit, "")
	s.await("What happened")
}

// explained answers the review's first question wrongly, and follows "See it in the lesson".
func (v visitor) explained() string {
	answered := v.post(html.UnescapeString(find(v.t, v.get("/review").body, `action="([^"]+)"`)), "choice=none").body
	return v.get(html.UnescapeString(find(v.t, answered, `id="explain"[^>]* href="([^"]+)"`))).body
}

func TestTheReviewExplainsAMissedPredictionAndLeavesTheLessonAlone(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	has(t, v.get("/review").body, "Nothing to review yet")
	v.mispredict("sampler", "guess", "gone")
	v.on("sampler", "look-up").enter("kubectl create configmap mine")

	has(t, v.get("/review").body, "question 1 of 1", "Was the flag there?", "Your prediction about this was wrong.")
	has(t, v.explained(), "All along", "In the lesson: Guess", "kubectl get configmap flag", "DATA", "So it is.")
	has(t, v.get("/lessons/sampler").body, "Find the colour")
	has(t, v.configMaps(), "mine")
}

func TestAMissedPredictionWithNoQuestionIsAskedItself(t *testing.T) {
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
	v := newVisitor(t, listen(t, serverOf(t, c, "")))
	v.mispredict("own", "guess", "some")
	has(t, v.get("/review").body, "Are there pods?", "Not one", "A few")
	has(t, v.explained(), "No resources found", "Nobody made one.")
}

func TestTheReviewSolvesEverySortOfStep(t *testing.T) {
	lesson, solutions := newLabServer(t).course.Load().Lesson("sampler"), review.NewSolutions()
	for _, step := range lesson.Steps {
		solved, err := solutions.For(review.Card{Lesson: lesson, Question: &play.Question{Step: step.ID}})
		if must(t, err); !solved.Done {
			t.Errorf("%s is not done", step.ID.Value)
		}
	}
}

func TestTheReviewsExplanationInABrowser(t *testing.T) {
	s := newStudent(t, newServer(t))
	s.do(chromedp.Navigate(s.site + "/lessons/tour/operator-gone"))
	s.click("#option-unnoticed ~ .option, .option:has(~ #option-unnoticed)")
	s.click("#next.go")
	s.counts(".option.wrong", 1)
	s.do(chromedp.Navigate(s.site + "/review"))
	s.click(".option")
	s.click("#onward")
	s.click("#explain")
	s.sees(".transcript", "kubectl")
	s.look("explanation", "explanation")
}
