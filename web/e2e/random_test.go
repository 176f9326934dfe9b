package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
)

var (
	randomSeed    = flag.Uint64("seed", 1, "the seed of the random actions in a browser")
	randomActions = flag.Int("actions", 15, "how many of them to take")
)

// randomLesson has two labs, and a randomPlayer moves between them.
const randomLesson, firstLab, secondLab = "kite-lab", "teach-the-kite", "kite-unaided"

// randomPlayer takes random actions in one lesson, and knows what must still be there.
type randomPlayer struct {
	*player
	random *rand.Rand
	proxy  *proxy
	data   string
	at     string
	// objects holds, by step, the ConfigMaps that the step's cluster must have. files must exist in every step.
	objects  map[string][]string
	files    []string
	finished bool
	made     int
}

func TestRandomActionsLoseNoFileObjectOrFinishedStep(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	server := labAppIn(t, data)
	w := &randomPlayer{
		player:  newPlayer(t, server),
		random:  rand.New(rand.NewPCG(*randomSeed, 0)),
		proxy:   newProxy(t, server),
		data:    data,
		at:      firstLab,
		objects: map[string][]string{},
	}
	w.do(chromedp.Navigate(w.url(firstLab)))
	w.arrive(firstLab)
	w.click("#help")
	w.click("#help[data-do=solve]")
	w.waitForCount("#next.go", 1)
	w.finished = true

	actions := map[string]func(){
		"reload":           w.reload,
		"Back and Forward": w.backAndForward,
		"a double click":   w.moveOn,
		"a second tab":     w.secondTab,
		"Reset and Undo":   w.resetAndUndo,
		"a restart":        w.restart,
		"the stage's tab":  w.stageTab,
	}
	names := slices.Sorted(maps.Keys(actions))
	for range *randomActions {
		if len(w.objects[w.at]) == 0 || w.random.IntN(2) == 0 {
			w.work(w.browser)
		}
		name := names[w.random.IntN(len(names))]
		t.Logf("seed %d, on %s: %s", *randomSeed, w.at, name)
		actions[name]()
		w.check()
		if t.Failed() {
			return
		}
	}
}

func (w *randomPlayer) url(step string) string {
	return w.proxy.URL + "/lessons/" + randomLesson + "/" + step
}

func (w *randomPlayer) arrive(step string) {
	w.t.Helper()
	w.at = step
	w.waitFor("document.querySelector('#story').dataset.step === %q && !document.querySelector('.offline')", step)
	w.waitForCount(frontConsole+" .xterm-rows", 1)
}

// runIn runs a line in a tab, and waits until the line has ended.
func (w *randomPlayer) runIn(b *browser, line string) {
	w.made++
	b.paste(fmt.Sprintf("clear; %s; echo end-$((%d))", line, w.made))
	b.waitForOutput(fmt.Sprint("end-", w.made))
}

func (w *randomPlayer) work(b *browser) {
	name := fmt.Sprint("n", w.made, "x")
	w.runIn(b, "kubectl create configmap "+name+"; echo "+name+" > "+name)
	w.objects[w.at] = append(w.objects[w.at], name)
	w.files = append(w.files, name)
}

func (w *randomPlayer) check() {
	w.t.Helper()
	w.runIn(w.browser, "kubectl get configmaps -o name > /tmp/objects; cat n*x > /tmp/files")
	session := w.session(randomLesson)
	for file, wanted := range map[string][]string{"/tmp/objects": w.objects[w.at], "/tmp/files": w.files} {
		text, _, err := session.Lab("").Terminals().Read(file)
		must(w.t, err)
		has(w.t, string(text), wanted...)
	}
	session.Show(func(screen play.Screen, _ controls.State) {
		if !screen.Finished[firstLab] || w.at == firstLab && !screen.Done {
			w.t.Errorf("the finished step is lost: %v", screen.Finished)
		}
	})
}

func (w *randomPlayer) reload() {
	w.do(chromedp.Reload())
	w.arrive(w.at)
}

// moveOn goes to the other lab. On the first visit to the second lab, that lab continues with the first lab's cluster.
func (w *randomPlayer) moveOn() {
	if w.at == secondLab {
		w.doubleClick(".stages a", func() {})
		w.waitForText("#title", "There are no kites")
		w.doubleClick("#next", func() { w.arrive(firstLab) })
		return
	}
	if len(w.objects[secondLab]) == 0 {
		w.objects[secondLab] = slices.Clone(w.objects[firstLab])
	}
	w.doubleClick("#next", func() { w.arrive(secondLab) })
	w.work(w.browser)
	// If the next step has continued with a finished step's cluster, the finished step gets a save of its own only
	// after the learner has returned to it.
	w.backAndForward()
}

func (w *randomPlayer) backAndForward() {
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
	w.waitFor("document.querySelector('#story').dataset.step !== %q", here)
	evaluate[bool](w.browser, "setTimeout(() => history.forward()), true")
	w.arrive(here)
}

func (w *randomPlayer) stageTab() {
	evaluate[bool](w.browser, "window.before = true")
	w.click(".stages a[aria-current]")
	w.waitFor("!window.before")
	w.arrive(w.at)
}

func (w *randomPlayer) secondTab() {
	tab := w.newTab(w.url(w.at))
	w.work(tab)
	tab.close()
}

func (w *randomPlayer) resetAndUndo() {
	w.doubleClick("#reset", func() { w.waitForText("#undo-bar", "Reset gave you") })
	switch w.random.IntN(3) {
	case 0:
		w.restart()
	case 1:
		w.click("#reset")
		w.reload()
	}
	w.doubleClick("#undo", func() {
		w.waitFor("!document.querySelector('#undo-bar')?.textContent.includes('Reset gave')")
	})
}

func (w *randomPlayer) restart() {
	w.proxy.stop()
	w.waitForCount(".offline", 1)
	w.server = labAppIn(w.t, w.data)
	w.proxy.restore(w.server)
	w.arrive(w.at)
}
