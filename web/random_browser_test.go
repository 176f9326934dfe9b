package web

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
)

var (
	randomSeed    = flag.Uint64("seed", 1, "the seed of the random actions in a browser")
	randomActions = flag.Int("actions", 15, "how many of them to take")
)

// The two labs of the test course's lesson, between which the random learner moves.
const randomLesson, firstLab, secondLab = "kite-lab", "teach-the-kite", "kite-unaided"

// wanderer takes random actions in one lesson, and knows what must still be there.
type wanderer struct {
	*student
	chance *rand.Rand
	wire   *cable
	data   string
	at     string
	// objects holds, by step, the ConfigMaps that its cluster must have. files must be in the home, whatever the step.
	objects  map[string][]string
	files    []string
	finished bool
	made     int
}

func TestRandomActionsLoseNoFileObjectOrFinishedStep(t *testing.T) {
	data := t.TempDir()
	w := &wanderer{student: newStudent(t, labServerIn(t, data)), data: data, objects: map[string][]string{}, at: firstLab}
	w.chance, w.wire = rand.New(rand.NewPCG(*randomSeed, 0)), plugIn(t, w.server)
	w.do(chromedp.Navigate(w.url(firstLab)))
	w.arrive(firstLab)
	w.click("#help")
	w.click("#help[data-do=solve]")
	w.counts("#next.go", 1)
	w.finished = true

	actions := map[string]func(){
		"reload": w.reload, "Back and Forward": w.backAndForward, "a double click": w.moveOn, "a second tab": w.secondTab,
		"Reset and Undo": w.resetAndUndo, "a restart": w.restart, "the stage's tab": w.stageTab,
	}
	names := slices.Sorted(maps.Keys(actions))
	for range *randomActions {
		if len(w.objects[w.at]) == 0 || w.chance.IntN(2) == 0 {
			w.work(w.browser)
		}
		name := names[w.chance.IntN(len(names))]
		t.Logf("seed %d, on %s: %s", *randomSeed, w.at, name)
		actions[name]()
		if w.check(); t.Failed() {
			return
		}
	}
}

func (w *wanderer) url(step string) string {
	return w.wire.URL + "/lessons/" + randomLesson + "/" + step
}

func (w *wanderer) arrive(step string) {
	w.t.Helper()
	w.at = step
	w.until("document.querySelector('#story').dataset.step === %q && !document.querySelector('.offline')", step)
	w.counts(frontConsole+" .xterm-rows", 1)
}

// runIn returns once a line has ended.
func (w *wanderer) runIn(b *browser, line string) {
	w.made++
	(&student{browser: b}).paste(fmt.Sprintf("clear; %s; echo end-$((%d))", line, w.made))
	b.prints(fmt.Sprint("end-", w.made))
}

func (w *wanderer) work(b *browser) {
	name := fmt.Sprint("n", w.made, "x")
	w.runIn(b, "kubectl create configmap "+name+"; echo "+name+" > "+name)
	w.objects[w.at], w.files = append(w.objects[w.at], name), append(w.files, name)
}

func (w *wanderer) check() {
	w.t.Helper()
	w.runIn(w.browser, "kubectl get configmaps -o name > /tmp/objects; cat n*x > /tmp/files")
	session := w.session(randomLesson)
	for file, wanted := range map[string][]string{"/tmp/objects": w.objects[w.at], "/tmp/files": w.files} {
		text, _, err := session.Desk().Read(file)
		must(w.t, err)
		has(w.t, string(text), wanted...)
	}
	session.Show(func(screen play.Screen, _ live.Clock) {
		if !screen.Finished[firstLab] || w.at == firstLab && !screen.Done {
			w.t.Errorf("the finished step is lost: %v", screen.Finished)
		}
	})
}

func (w *wanderer) reload() {
	w.do(chromedp.Reload())
	w.arrive(w.at)
}

// moveOn goes to the other lab. The second gets the first one's cluster, the first time.
func (w *wanderer) moveOn() {
	if w.at == secondLab {
		w.doubleClick(".stages a", func() {})
		w.sees("#title", "There are no kites")
		w.doubleClick("#next", func() { w.arrive(firstLab) })
		return
	}
	if len(w.objects[secondLab]) == 0 {
		w.objects[secondLab] = slices.Clone(w.objects[firstLab])
	}
	w.doubleClick("#next", func() { w.arrive(secondLab) })
	w.work(w.browser)
	// A finished step whose cluster was carried on is saved by itself only once the learner has returned to it.
	w.backAndForward()
}

func (w *wanderer) backAndForward() {
	here := w.at
	if evaluate[int](w.browser, "navigation.currentEntry.index") == 0 {
		w.do(chromedp.Navigate(w.url("no-terminal-yet")))
		w.click("#next")
		w.arrive(firstLab)
		if here == secondLab {
			w.click("#next")
			w.arrive(here)
		}
	}
	evaluate[bool](w.browser, "setTimeout(() => history.back()), true")
	w.until("document.querySelector('#story').dataset.step !== %q", here)
	evaluate[bool](w.browser, "setTimeout(() => history.forward()), true")
	w.arrive(here)
}

func (w *wanderer) stageTab() {
	evaluate[bool](w.browser, "window.before = true")
	w.click(".stages a[aria-current]")
	w.until("!window.before")
	w.arrive(w.at)
}

func (w *wanderer) secondTab() {
	tab := w.newTab(w.url(w.at))
	w.work(tab)
	tab.close()
}

func (w *wanderer) resetAndUndo() {
	w.doubleClick("#reset", func() { w.sees("#undo-bar", "Reset gave you") })
	switch w.chance.IntN(3) {
	case 0:
		w.restart()
	case 1:
		w.click("#reset")
		w.reload()
	}
	w.doubleClick("#undo", func() { w.until("!document.querySelector('#undo-bar')?.textContent.includes('Reset gave')") })
}

func (w *wanderer) restart() {
	must(w.t, w.wire.cut().Shutdown())
	w.counts(".offline", 1)
	w.server = labServerIn(w.t, w.data)
	w.wire.server.Store(w.server)
	w.arrive(w.at)
}
