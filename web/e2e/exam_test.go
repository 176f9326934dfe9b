package e2e

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"gopkg.in/yaml.v3"

	"oplab/internal/lesson/play"
)

// drawnTask returns how to solve the exam's task number n. It reads from the database which task and which case the
// exam has drawn, and reads their solution from the exam's file.
func (s *player) drawnTask(n int) (solution string, goals []play.Goal) {
	var saved struct {
		Sitting struct{ Tasks []struct{ ID, Case string } }
	}
	learner, err := s.server.Store.Learner(s.cookie())
	must(s.t, err)
	eventually(s.t, func() bool {
		state, err := s.server.Store.State(learner, play.ExamID)
		must(s.t, err)
		return json.Unmarshal(state, &saved) == nil && len(saved.Sitting.Tasks) > 0
	})
	drawn := saved.Sitting.Tasks[n-1]
	var exam play.Lesson
	text, err := os.ReadFile(filepath.Join(s.folder, "exam.yaml"))
	must(s.t, err)
	must(s.t, yaml.Unmarshal(text, &exam))
	task := exam.Steps[exam.StepIndex(drawn.ID)]
	var chosen play.Case
	if i := slices.IndexFunc(task.Draw, func(c play.Case) bool { return c.ID.Value == drawn.Case }); i >= 0 {
		chosen = task.Draw[i]
	}
	fill := func(text string) string {
		for name, value := range chosen.With {
			text = strings.ReplaceAll(text, "(("+name+"))", value)
		}
		return text
	}
	goals = append(task.Goals, chosen.Goals...)
	for i := range goals {
		// The exam's answers are constants, so the first quoted string is the answer.
		goals[i].Answer.Value = append(strings.Split(fill(goals[i].Answer.Value), "'"), "")[1]
	}
	return fill(cmp.Or(chosen.Solution.Value, task.Solution.Value)), goals
}

var examCount = flag.Uint64("exams", 1, "how many exams to take in the browser, each with other tasks")

func TestAnExamIsCompletedThroughThePage(t *testing.T) {
	t.Parallel()
	var seed atomic.Uint64
	server := newApp(t)
	server.ExamSeed = seed.Load
	s := newPlayer(t, server)
	for n := range *examCount {
		seed.Store(n)
		s.takeExam()
	}
}

func (s *player) takeExam() {
	s.folder = "../../lessons/course/exam"
	s.do(chromedp.Navigate(s.site + "/exam"))
	s.auditScreen("front", "front")
	s.click("#onward")
	s.waitForText("#clock", "29:")

	for n := 1; n <= play.ExamTasks; n++ {
		s.click("#task-" + strconv.Itoa(n))
		s.waitFor("location.pathname === '/exam/%d' && document.querySelector('#story').dataset.step === '%[1]d'", n)
		s.speedUp(play.ExamID)
		if n == 2 {
			s.do(chromedp.Reload())
		}
		s.waitForCount(frontConsole+" .xterm-rows", 1)
		s.auditScreen(fmt.Sprint("task-", n), "task")
		solution, goals := s.drawnTask(n)
		s.paste(fmt.Sprintf("%s\necho end-of-$((%d))", strings.TrimSpace(solution), n))
		s.waitForOutput(fmt.Sprint("end-of-", n))
		for _, goal := range goals {
			if goal.Asks() {
				s.click(fmt.Sprintf("#reply-%d-%s", n, goal.ID.Value))
				s.key(goal.Answer.Value + kb.Enter)
				s.waitForText(".reply small", "Saved: "+goal.Answer.Value)
			}
		}
	}
	s.click("#end")
	s.auditScreen("handing-in", "handing in")
	s.click("#hand-in")
	s.waitForText("h1", "You scored 100%")
	s.auditScreen("report", "report")
}

func TestTheAnswerOnTheScreenIsTheOneThatIsMarked(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newLabApp(t))
	start := func() {
		s.do(chromedp.Navigate(s.site + "/exam"))
		s.click("#onward")
		s.click("#task-2")
		s.click("#reply-2-word")
	}
	// The exam ends while the cursor is in the field, as it does when the time runs out.
	end := func(saved, score string) {
		s.waitFor("document.querySelector('#reply-2-word').defaultValue === %q", saved)
		must(t, s.session(play.ExamID).Do(play.Intent{Do: play.HandIn}))
		s.waitForText("h1", "You scored "+score)
	}
	start()
	s.key("marmalade")
	end("marmalade", "50%")

	start()
	s.key("marmalade" + kb.Enter)
	s.paste("kubectl delete configmap word")
	s.waitForOutput("deleted")
	s.click("#reset")
	s.waitForText("#undo-bar", "Reset gave you")
	s.auditScreen("reset", "exam reset")
	end("marmalade", "50%")

	start()
	s.key("marmalade" + kb.Enter)
	s.waitForText(".reply small", "Saved: marmalade")
	s.ctrl('a')
	s.key(kb.Backspace)
	end("", "0%")
}

func TestAnExamSavesNanosTextAndDiscardTakesThatBack(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newLabApp(t))
	s.do(chromedp.Navigate(s.site + "/exam"))
	s.click("#onward")
	s.paste("echo -n old > answer.txt; nano answer.txt")
	s.waitForEditor()
	s.key("new ")
	holds := func(want string) {
		eventually(t, func() bool {
			text, _, _ := s.session(play.ExamID).Lab("1").Terminals().Read("answer.txt")
			return string(text) == want
		})
	}
	holds("new old")
	s.click("#drop-edit")
	holds("old")
}

func TestAnExamsEditorSavesAsItIsTypedInAndStaysInItsTask(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newLabApp(t))
	s.do(chromedp.Navigate(s.site + "/exam"))
	s.click("#onward")
	s.waitForCount(frontConsole+" .xterm-rows", 1) // The list of files works once the lab's scripts have loaded.
	s.click("#show-files")
	s.click("#new-name")
	s.key("answer.txt" + kb.Enter)
	s.waitForEditor()
	s.key("typed here")
	eventually(t, func() bool {
		text, _, _ := s.session(play.ExamID).Lab("1").Terminals().Read("answer.txt")
		return string(text) == "typed here"
	})
	s.click("#task-2")
	s.waitForText("#title", "A word")
	s.waitForCount(frontConsole+" .xterm-rows", 1)
	s.waitForCount("#editor.in-use", 0)
	s.click("#task-1")
	s.waitForText(".cm-content", "typed here")
}
