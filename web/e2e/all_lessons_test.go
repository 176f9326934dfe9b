package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"oplab/internal/lesson/play"
	"oplab/web/internal/app"
	"oplab/web/internal/controls"
	"oplab/web/internal/session"
	"oplab/web/internal/webtest"
)

var lessonsFlag = flag.String("lessons", "", "a lesson's folder, to play in place of the built-in course")

// player plays any lesson through the page. It reads the answers from the server.
type player struct {
	*browser
	server *app.App
	site   string
	// folder has the files of the lesson that is being played.
	folder string
	// audited holds the kinds of screen that axe-core has checked.
	audited map[string]bool
}

func newPlayer(t *testing.T, server *app.App) *player {
	b := launch(t, 1440, 900, false)
	return &player{browser: b, server: server, site: serve(t, server), audited: map[string]bool{}}
}

func (s *player) session(lesson string) *session.Session {
	learner, err := s.server.Store.Learner(s.cookie())
	must(s.t, err)
	return s.server.Learners.Find(learner)[lesson]
}

func (s *player) step(lesson string) (step *play.Step) {
	s.session(lesson).Show(func(screen play.Screen, _ controls.State) { step = screen.Step })
	return step
}

func (s *player) speedUp(lesson string) {
	must(s.t, s.session(lesson).Do(play.Intent{Do: controls.Speed, Item: webtest.TopSpeed}))
}

// auditScreen checks the page on a phone in the dark theme, and on a desktop in the light theme.
// axe-core is slow, so it checks only the first screen of each kind.
func (s *player) auditScreen(name, kind string) {
	s.t.Helper()
	for _, size := range []struct {
		name, scheme  string
		width, height int64
	}{{"phone", "dark", 360, 740}, {"desktop", "light", 1440, 900}} {
		s.do(chromedp.EmulateViewport(size.width, size.height))
		if !s.audited[kind] {
			s.emulateMedia("prefers-color-scheme", size.scheme)
			s.waitForAnimations()
			s.runAxe(name + ", " + size.name)
			s.emulateMedia("prefers-color-scheme", "light")
		}
		s.checkWidth(name + ", " + size.name)
		s.screenshot(name + "-" + size.name)
	}
	s.audited[kind] = true
}

// kindOf returns the same text for steps whose screens have the same parts.
func kindOf(step *play.Step) string {
	return fmt.Sprint(
		step.Sort != nil, step.Sort != nil && step.Sort.Paired,
		step.Order != nil, step.Order != nil && step.Order.HasDecoys(),
		step.Predict != nil, step.Control != nil, step.Lab != nil, step.Case != nil,
		len(step.Switches) > 0, asks(step), step.Board.Children || len(step.Board.Fields) > 0,
	)
}

func asks(step *play.Step) bool { return slices.ContainsFunc(step.Goals, play.Goal.Asks) }

func (s *player) playLesson(lesson *play.Lesson) {
	for i, listed := range lesson.Steps {
		s.waitFor("document.querySelector('#story').dataset.step === %q", listed.ID.Value)
		s.speedUp(lesson.ID)
		step := s.step(lesson.ID)
		name := fmt.Sprintf("%d-%s", i+1, listed.ID.Value)
		if step.Lab != nil {
			s.waitForCount(frontConsole+" .xterm-rows", 1)
		}
		s.auditScreen(name, kindOf(step))
		if step.HasTask() {
			s.solve(step)
			s.auditScreen(name+"-done", kindOf(step)+" done")
		}
		for first := step.Case; first != nil; s.solve(step) {
			s.click("#redraw")
			s.waitForCount("#redraw", 0)
			if step = s.step(lesson.ID); step.Case == first {
				break
			}
		}
		s.click("#finish, #next[data-do=continue]")
	}
	s.waitFor("location.pathname === %q && document.querySelector('.leaf')", "/finished/"+lesson.ID)
}

func (s *player) solve(step *play.Step) {
	defer s.waitFor("document.querySelector('#finish.go, #next.go[data-do=continue]')")
	hidden := slices.ContainsFunc(s.files(), func(name string) bool {
		isGiven := step.Lab != nil && step.Lab.Home["/home/lab/"+name] != nil
		return strings.Contains(step.Solution.Value, name) && !isGiven
	})
	switch {
	case step.Control != nil || asks(step) || hidden || step.Lab == nil && !step.Solution.Empty():
		for n := range step.Hints {
			s.click("#help")
			s.waitForCount("#hints li", n+1)
		}
		s.click("#help[data-do=solve]")
		return
	case step.Sort != nil:
		for n, card := range step.Sort.Cards {
			s.click("#card-" + card.ID.Value)
			s.click("#box-" + card.Box.Value + " .drop")
			s.waitForCount(".card.right", n+1)
		}
	case step.Order != nil:
		s.arrange(step.Order)
		s.click("#next[data-do=run]")
	case step.Predict != nil:
		right := slices.IndexFunc(step.Predict.Options, func(o play.Option) bool { return o.Right })
		s.click("#option-" + step.Predict.Options[right].ID.Value)
		s.click("#next.go[data-do=commit]")
		s.waitForCount(".option.right", 1)
	}
	if !step.Solution.Empty() {
		s.paste(step.Solution.Value)
		return
	}
	for _, button := range step.Buttons {
		if !button.Optional {
			s.waitFor("!document.querySelector('.running.run, .running.step')")
			s.click("#button-" + button.ID.Value + " .press")
			s.waitForCount("#button-"+button.ID.Value+":is(.passed, .failed)", 1)
		}
	}
}

func (s *player) files() (names []string) {
	entries, err := os.ReadDir(s.folder)
	must(s.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (s *player) arrange(order *play.Order) {
	for to, card := range order.Cards {
		const findCard = "[...document.querySelectorAll('#order .step')].findIndex(e => e.id === 'step-%s')"
		place := fmt.Sprintf(findCard, card.ID.Value)
		for at := evaluate[int](s.browser, "%s", place); at > to; at-- {
			s.click("#up-" + card.ID.Value)
			s.waitFor("%s === %d", place, at-1)
		}
		if card.Decoy {
			s.click("#leave-" + card.ID.Value)
			s.waitForCount("#step-"+card.ID.Value+".left-out", 1)
		}
	}
}

// This test takes much longer than any other. Its file comes first in the alphabet, so that it starts early.
func TestEveryLessonIsCompletedThroughThePage(t *testing.T) {
	t.Parallel()
	course := builtinCourse(t)
	if *lessonsFlag != "" {
		var err error
		course, err = course.With(*lessonsFlag)
		must(t, err)
	}
	s := newPlayer(t, webtest.Open(t, course, webtest.Config()))
	all := s.server.Course().Lessons()
	played := 0
	for _, lesson := range all {
		s.folder = cmp.Or(*lessonsFlag, filepath.Join("../../lessons/course", lesson.ID))
		if filepath.Base(s.folder) != lesson.ID {
			continue
		}
		t.Run(lesson.ID, func(t *testing.T) {
			s.t = t
			s.do(chromedp.Navigate(s.site + "/lessons/" + lesson.ID))
			s.playLesson(lesson)
			played++
			if played < len(all) {
				s.waitForText("h1", lesson.Title+": done")
			}
			s.auditScreen("ending", "ending "+strconv.FormatBool(played == len(all)))
			if played == len(all)/2 {
				s.click(".brand")
				s.waitForText(".stop.now", "You are here")
				s.auditScreen("map", "map")
			}
		})
	}
	s.t = t
	if played == len(all) {
		s.waitForText("h1", "You have finished the course")
		s.click(".brand")
		s.waitForText(".tally", fmt.Sprintf("%d of %[1]d lessons done", played))
		s.auditScreen("map", "map done")
	}
}
