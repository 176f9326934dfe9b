package web

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
)

var lessonsFlag = flag.String("lessons", "", "a lesson's folder, to play in place of the built-in course")

// student plays any lesson through the page, knowing its answers.
type student struct {
	*browser
	server *Server
	site   string
	axe    string
	// folder has the files of the lesson in hand.
	folder string
	// audited holds the sorts of screen that axe-core has seen.
	audited map[string]bool
}

func newStudent(t *testing.T, server *Server) *student {
	return &student{browser: launch(t, 1440, 900, false), server: server, site: listen(t, server), axe: readAxe(t), audited: map[string]bool{}}
}

func (s *student) session(lesson string) *live.Session {
	learner, err := s.server.store.Learner(s.cookie())
	must(s.t, err)
	return s.server.learners.Find(learner)[lesson]
}

func (s *student) step(lesson string) (step *play.Step) {
	s.session(lesson).Show(func(screen play.Screen, _ live.Clock) { step = screen.Step })
	return step
}

func (s *student) hurry(lesson string) {
	must(s.t, s.session(lesson).Do(play.Intent{Do: live.Speed, Item: flatOut}))
}

// look checks the page on a phone and on a desktop. axe-core is slow, so it sees each sort of screen once on each, in dark and in light.
func (s *student) look(name, sort string) {
	s.t.Helper()
	for _, size := range []struct {
		name, scheme  string
		width, height int64
	}{{"phone", "dark", 360, 740}, {"desktop", "light", 1440, 900}} {
		s.do(chromedp.EmulateViewport(size.width, size.height))
		if !s.audited[sort] && s.axe != "" {
			s.prefers("prefers-color-scheme", size.scheme)
			s.still()
			s.runAxe(s.axe, name+", "+size.name)
			s.prefers("prefers-color-scheme", "light")
		}
		s.fits(name + ", " + size.name)
		s.photograph(name + "-" + size.name)
	}
	s.audited[sort] = true
}

func sortOf(step *play.Step) string {
	return fmt.Sprint(step.Sort != nil, step.Sort != nil && step.Sort.Paired, step.Order != nil, step.Order != nil && step.Order.HasDecoys(),
		step.Predict != nil, step.Control != nil, step.Lab != nil, len(step.Switches) > 0, asks(step), step.Case != nil,
		step.Board.Children || len(step.Board.Fields) > 0)
}

func asks(step *play.Step) bool { return slices.ContainsFunc(step.Goals, play.Goal.Asks) }

func (s *student) playLesson(lesson *play.Lesson) {
	for i, listed := range lesson.Steps {
		s.until("document.querySelector('#story').dataset.step === %q", listed.ID.Value)
		s.hurry(lesson.ID)
		step, name := s.step(lesson.ID), fmt.Sprintf("%d-%s", i+1, listed.ID.Value)
		if step.Lab != nil {
			s.counts(frontConsole+" .xterm-rows", 1)
		}
		s.look(name, sortOf(step))
		if step.HasTask() {
			s.solve(step)
			s.look(name+"-done", sortOf(step)+" done")
		}
		for first := step.Case; first != nil; s.solve(step) {
			s.click("#redraw")
			s.counts("#redraw", 0)
			if step = s.step(lesson.ID); step.Case == first {
				break
			}
		}
		s.click("#finish, #next[data-do=continue]")
	}
	s.until("location.pathname === %q && document.querySelector('.leaf')", "/finished/"+lesson.ID)
}

func (s *student) solve(step *play.Step) {
	defer s.until("document.querySelector('#finish.go, #next.go[data-do=continue]')")
	hidden := slices.ContainsFunc(s.files(), func(name string) bool {
		return strings.Contains(step.Solution.Value, name) && (step.Lab == nil || step.Lab.Home["/home/lab/"+name] == nil)
	})
	switch {
	case step.Control != nil || asks(step) || hidden || step.Lab == nil && !step.Solution.Empty():
		for n := range step.Hints {
			s.click("#help")
			s.counts("#hints li", n+1)
		}
		s.click("#help[data-do=solve]")
		return
	case step.Sort != nil:
		for n, card := range step.Sort.Cards {
			s.click("#card-" + card.ID.Value)
			s.click("#box-" + card.Box.Value + " .drop")
			s.counts(".card.right", n+1)
		}
	case step.Order != nil:
		s.arrange(step.Order)
		s.click("#next[data-do=run]")
	case step.Predict != nil:
		s.click("#option-" + step.Predict.Options[slices.IndexFunc(step.Predict.Options, func(o play.Option) bool { return o.Right })].ID.Value)
		s.click("#next.go[data-do=commit]")
		s.counts(".option.right", 1)
	}
	if !step.Solution.Empty() {
		s.paste(step.Solution.Value)
		return
	}
	for _, button := range step.Buttons {
		if !button.Optional {
			s.until("!document.querySelector('.running.run, .running.step')")
			s.click("#button-" + button.ID.Value + " .press")
			s.counts("#button-"+button.ID.Value+":is(.passed, .failed)", 1)
		}
	}
}

func (s *student) files() (names []string) {
	entries, err := os.ReadDir(s.folder)
	must(s.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (s *student) paste(lines string) {
	s.click(frontConsole)
	s.atPrompt("$ ")
	s.insert(strings.TrimSpace(lines))
	s.key(kb.Enter)
}

func (s *student) arrange(order *play.Order) {
	for to, card := range order.Cards {
		place := fmt.Sprintf("[...document.querySelectorAll('#order .step')].findIndex(e => e.id === 'step-%s')", card.ID.Value)
		for at := evaluate[int](s.browser, "%s", place); at > to; at-- {
			s.click("#up-" + card.ID.Value)
			s.until("%s === %d", place, at-1)
		}
		if card.Decoy {
			s.click("#leave-" + card.ID.Value)
			s.counts("#step-"+card.ID.Value+".left-out", 1)
		}
	}
}

func TestEveryLessonIsCompletedThroughThePage(t *testing.T) {
	t.Parallel()
	c, err := course()
	if *lessonsFlag != "" && err == nil {
		c, err = c.With(*lessonsFlag)
	}
	must(t, err)
	s := newStudent(t, serverOf(t, c, ""))
	all := s.server.course.Load().Lessons()
	played := 0
	for _, lesson := range all {
		if s.folder = filepath.Join("../lessons/course", lesson.ID); *lessonsFlag != "" {
			if s.folder = *lessonsFlag; filepath.Base(s.folder) != lesson.ID {
				continue
			}
		}
		t.Run(lesson.ID, func(t *testing.T) {
			s.t = t
			s.do(chromedp.Navigate(s.site + "/lessons/" + lesson.ID))
			s.playLesson(lesson)
			if played++; played < len(all) {
				s.sees("h1", lesson.Title+": done")
			}
			s.look("ending", "ending "+strconv.FormatBool(played == len(all)))
			if played == len(all)/2 {
				s.click(".brand")
				s.sees(".stop.now", "You are here")
				s.look("map", "map")
			}
		})
	}
	if s.t = t; played == len(all) {
		s.sees("h1", "You have finished the course")
		s.click(".brand")
		s.sees(".tally", fmt.Sprintf("%d of %[1]d lessons done", played))
		s.look("map", "map done")
	}
}
