package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"gopkg.in/yaml.v3"

	"oplab/internal/lesson/play"
)

// drawnTask reads from the database which task and case a sitting drew, and from the exam's file how to solve it.
func (s *student) drawnTask(n int) (solution string, goals []play.Goal) {
	var saved struct {
		Sitting struct{ Tasks []struct{ ID, Case string } }
	}
	learner, _ := s.server.store.Learner(s.cookie())
	for len(saved.Sitting.Tasks) == 0 {
		state, err := s.server.store.State(learner, play.ExamID)
		must(s.t, err)
		_ = json.Unmarshal(state, &saved)
	}
	drawn := saved.Sitting.Tasks[n-1]
	var exam play.Lesson
	text, err := os.ReadFile(filepath.Join(s.folder, "exam.yaml"))
	must(s.t, err)
	must(s.t, yaml.Unmarshal(text, &exam))
	task := exam.Steps[exam.StepIndex(drawn.ID)]
	chosen := append(slices.DeleteFunc(task.Draw, func(c play.Case) bool { return c.ID.Value != drawn.Case }), play.Case{})[0]
	fill := func(text string) string {
		for name, value := range chosen.With {
			text = strings.ReplaceAll(text, "(("+name+"))", value)
		}
		return text
	}
	goals = append(task.Goals, chosen.Goals...)
	for i := range goals {
		// The exam's answers are constants, so the first quoted string is one.
		goals[i].Answer.Value = append(strings.Split(fill(goals[i].Answer.Value), "'"), "")[1]
	}
	return fill(cmp.Or(chosen.Solution.Value, task.Solution.Value)), goals
}

var sittings = flag.Uint64("sittings", 1, "how many exams to sit in the browser, each with other tasks")

func TestAnExamIsCompletedThroughThePage(t *testing.T) {
	s := newStudent(t, newServer(t))
	for seed := range *sittings {
		s.server.examSeed = func() uint64 { return seed }
		s.sitExam()
	}
}

func (s *student) sitExam() {
	s.folder = "../lessons/course/exam"
	s.do(chromedp.Navigate(s.site + "/exam"))
	s.look("front", "front")
	s.click("#onward")
	s.sees("#clock", "29:")

	for n := 1; n <= play.ExamTasks; n++ {
		s.click("#task-" + strconv.Itoa(n))
		s.until("location.pathname === '/exam/%d' && document.querySelector('#story').dataset.step === '%[1]d'", n)
		s.hurry(play.ExamID)
		if n == 2 {
			s.do(chromedp.Reload())
		}
		s.counts(frontConsole+" .xterm-rows", 1)
		s.look(fmt.Sprint("task-", n), "task")
		solution, goals := s.drawnTask(n)
		s.paste(fmt.Sprintf("%s\necho end-of-$((%d))", strings.TrimSpace(solution), n))
		s.prints(fmt.Sprint("end-of-", n))
		for _, goal := range goals {
			if goal.Asks() {
				s.click(fmt.Sprintf("#reply-%d-%s", n, goal.ID.Value))
				s.key(goal.Answer.Value + kb.Enter)
				s.sees(".reply small", "Saved: "+goal.Answer.Value)
			}
		}
	}
	s.click("#end")
	s.look("handing-in", "handing in")
	s.click("#hand-in")
	s.sees("h1", "You scored 100%")
	s.look("report", "report")
}

func TestTheNewStepTypesTakeRealInput(t *testing.T) {
	s := newStudent(t, newLabServer(t))
	s.do(chromedp.Navigate(s.site + "/lessons/sampler"))
	cards := s.step("sampler").Sort.Cards
	s.dragByMouse("#card-"+cards[0].ID.Value, "#box-"+cards[1].Box.Value)
	s.sees("#coach", "Not a match.")
	s.look("pairs-wrong", "pairs")
	s.enter("#card-" + cards[1].ID.Value)
	s.enter("#box-" + cards[1].Box.Value + " .drop")
	s.counts("#cards #card-"+cards[0].ID.Value, 1) // The wrong one has made way.
	s.click("#card-" + cards[0].ID.Value)
	s.click("#box-" + cards[0].Box.Value + " .drop")
	s.click("#next.go")

	s.click("#reply-look-up-colour")
	s.key("<b>Red" + kb.Enter)
	s.sees(".reply small", "“<b>Red” is not what the cluster says")
	s.key(kb.Home + kb.Delete + kb.Delete + kb.Delete + kb.Enter)
	s.sees("#coach", "That was the old one.")
	s.look("question-wrong", "question")
	s.ctrl('a')
	s.key("TEAL" + kb.Enter)
	s.counts(".goals .met", 1)
	s.paste("echo Teal > notes.txt")
	for _, state := range []string{"true", "false"} {
		s.click("[role=switch]")
		s.counts("[role=switch][aria-checked="+state+"]", 1)
	}
	s.click("#next.go")

	s.click("#move-rest")
	s.sees("#coach", "It is gone.")
	s.look("control-wrong", "control")
	s.click("#move-make")
	s.counts("#last-move", 1)
	s.click("#move-rest")
	s.sees("#control", "Round 2 of 2")
	s.click("#move-rest")
	s.click("#next.go")

	s.click("#option-gone")
	s.click("#next.go")
	s.counts(".option.wrong", 1)
	s.click("#next.go[data-do=continue]")
	s.sees("#title", "Put it back")
	name := evaluate[string](s.browser, "document.querySelector('#text code').textContent")
	s.paste("kubectl create configmap " + name)
	s.click("#redraw")
	s.sees("#text", map[string]string{"north": "south", "south": "north"}[name])
	s.click("#finish")

	s.click(`a[href="/review"]`)
	s.sees(".leaf", "Your prediction about this was wrong.")
	s.look("review-choice", "choice")
	s.click(".option")
	s.click("#onward")
	s.sees(".option.right", "All along")
	s.look("review-answer", "answer")
	s.click("#onward")
	s.click("summary")
	s.look("review-recall", "recall")
	s.click("button[value=missed]")
	s.sees(".rows", "What runs containers?")
	s.look("review-end", "end")

	s.do(chromedp.Navigate(s.site + "/progress"))
	s.click("#make-link")
	s.counts("#link", 1)
	s.look("link", "link")
	s.click(`a[href="/progress"]`)
	s.click("details:has(#erase) summary")
	s.look("progress", "progress")
	s.click("#erase")
	s.sees("h1", "erased")
}

func TestTheGlossaryAndTheCheatSheet(t *testing.T) {
	s := newStudent(t, newServer(t))
	s.do(chromedp.Navigate(s.site))
	s.click(`a[href="/glossary"]`)
	s.sees(".glossary", "First met in The tour")
	s.look("glossary", "glossary")
	s.click(`a[href="/cheat-sheet"]`)
	s.sees(".commands", "kubectl get crds")
	s.look("cheat-sheet", "cheat sheet")
	for paper, inches := range map[string][2]float64{"A4": {8.27, 11.69}, "Letter": {8.5, 11}} {
		printed, err := chromedp.Call(s.ctx, page.PrintToPDF, page.PrintToPDFParams{PaperWidth: inches[0], PaperHeight: inches[1]})
		must(t, err)
		if pages := bytes.Count(printed.Data, []byte("/Type /Page\n")); pages != 1 {
			t.Errorf("it takes %d pages of %s", pages, paper)
		}
	}
}
