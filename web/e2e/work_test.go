package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
	"oplab/web/internal/webtest"
)

func TestUnsavedTextOutlastsAClosedTabAndARestart(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	data := t.TempDir()
	proxy := newProxy(t, labAppIn(t, data))
	tab := b.newTab(proxy.URL + "/playground")
	tab.typeInEditor("# not saved yet")
	tab.waitFor("localStorage.length === 1")
	tab.close()

	tab = b.newTab(proxy.URL + "/playground")
	tab.waitForText(".cm-content", "# not saved yet")
	proxy.stop()
	tab.waitForCount(".offline", 1)
	proxy.restore(labAppIn(t, data))
	tab.waitForCount(".offline", 0)
	tab.click("#save") // A question about a changed file would stop the test here.
	tab.waitForText("#say", "Saved snack-crd.yaml")
	tab.waitFor("localStorage.length === 0")
}

func TestAnotherTabsSaveDoesNotRemoveThisTabsUnsavedText(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	site := serve(t, newLabApp(t))
	first := b.newTab(site + "/playground")
	first.typeInEditor("# first")
	first.waitFor("localStorage.length === 1")
	second := b.newTab(site + "/playground")
	second.waitForText(".cm-content", "# first")
	second.typeInEditor("# second")
	second.waitFor("Object.values(localStorage)[0].includes('second')")
	second.click("#save")
	second.waitForText("#say", "Saved")
	second.waitFor("!Object.values(localStorage).join().includes('second')")
	first.do(chromedp.Navigate("about:blank"))
	second.do(chromedp.Reload())
	second.click(`#file-tabs [data-key$=".unsaved"] button`)
	second.waitForText(".cm-content", "# first")
}

func TestUnsavedTextStaysWithItsStepAndIsKeptThroughReset(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newLabApp(t))
	s.do(chromedp.Navigate(s.site + "/lessons/kite-lab/teach-the-kite"))
	s.typeInEditor("# before Reset")
	s.click("#reset")
	s.waitForText(".cm-content", "Write the CRD here")
	s.auditScreen("undo-bar", "undo bar")
	s.click("#undo")
	s.waitForText(".cm-content", "# before Reset")

	// The address bar gives the page no chance to save.
	s.typeInEditor("# before leaving")
	s.do(chromedp.Navigate(s.site + "/lessons/kite-lab/kite-unaided"))
	s.waitForText("#file-tabs", "crd.yaml.unsaved")
	s.click(`#file-tabs [data-key$=".unsaved"] button`)
	s.waitForText(".cm-content", "# before leaving")
}

func TestErasingEndsAnotherBrowsersPageAndItsUnsavedText(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newLabApp(t))
	s.do(chromedp.Navigate(s.site + "/playground"))
	s.typeInEditor("# to be erased")
	s.waitFor("localStorage.length === 1")
	learner, err := s.server.Store.Learner(s.cookie())
	must(t, err)
	must(t, s.server.Learners.Erase(learner, func() error { return s.server.Store.Erase(learner) }))
	s.waitForText("h1", "erased")
	s.waitFor("localStorage.length === 0")
	if places, _ := s.server.Learners.Places(learner); len(places) > 0 {
		t.Errorf("the page has made a new record: %v", places)
	}
}

func TestResetIsUndoneFromThePage(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newApp(t))
	s.do(chromedp.Navigate(s.site + "/playground"))
	s.paste("kubectl create deployment web --image=nginx")
	s.waitForCount(".pod.running", 1)
	s.doubleClick("#reset", func() { s.waitForCount(".pod.running", 0) })
	s.waitForText("#track", "Reset")
	s.auditScreen("reset", "reset")
	s.do(chromedp.Reload())
	s.click("#undo")
	s.waitForCount(".pod.running", 1)
	s.waitForCount("#undo", 0)
}

func TestADoubleClickIsOneAction(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newApp(t))
	s.do(chromedp.Navigate(s.site + "/lessons/tour"))
	s.doubleClick("#skip", func() { s.waitForText(".position", "2 of") })
	s.click("#pause") // Once the page shows the pause, the server has handled every earlier message.
	s.waitForText(".live", "Paused")
	s.waitForText(".position", "2 of")

	lesson := s.server.Course().Lesson("be-the-controller")
	for _, step := range lesson.Steps {
		if step.Control == nil {
			continue
		}
		s.do(chromedp.Navigate(s.site + "/lessons/be-the-controller/" + step.ID.Value))
		actions := func() (count int) {
			s.session(lesson.ID).Show(func(_ play.Screen, state controls.State) { count = state.Actions })
			return count
		}
		before := actions()
		s.doubleClick(".moves button:last-child", func() { eventually(t, func() bool { return actions() > before }) })
		s.click("#pause")
		s.waitForText(".live", "Paused")
		if actions() != before+1 {
			t.Errorf("%s: a double click made %d moves", step.ID.Value, actions()-before)
		}
		return
	}
	t.Fatal("the lesson has no rounds")
}

func TestShareHasWhatIsOnTheScreenAndShowsItsErrors(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newLabApp(t))
	s.do(chromedp.Navigate(s.site + "/playground"))
	s.typeInEditor("# only in the editor")
	s.click("#show-share-dialog")
	s.click("#share")
	s.waitForCount("#shared", 1)
	s.waitForCount("#shared-is-old", 0)
	s.click("#copy-shared")
	s.waitForText("#copy-shared", "Copied")
	other := webtest.NewVisitor(t, s.site)
	other.Post(strings.TrimPrefix(evaluate[string](s.browser, "document.querySelector('#shared').value"), s.site), "")
	has(t, other.OpenPlayground().Enter("cat snack-crd.yaml"), "only in the editor")

	sameLearner := webtest.NewVisitor(t, s.site).WithToken(s.cookie())
	has(t, sameLearner.SaveFile(play.PlaygroundID, "large", strings.Repeat("x", 15<<20)).Status, "200")
	s.waitForText("#shared-is-old", "an earlier copy")
	s.click("#share")
	s.waitForText("#share-dialog #share-problem", "the limit for sharing")
	s.auditScreen("share-error", "share")
}

func TestADoubleClickOnGoOnFromHereIsOneAction(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newApp(t))
	s.do(chromedp.Navigate(s.site + "/lessons/tour/self-heal"))
	s.click(`[aria-label^="Delete pod shop-"]`)
	s.waitForText("#narration", "so it")
	s.tabTo("#time")
	s.key(kb.Home)
	s.waitForText("#past", "As it was")

	// The page gets no update until after both clicks, as on a slow network.
	evaluate[bool](s.browser, `window.sent = []; WebSocket.prototype.send = function (text) { sent.push(text) }; true`)
	s.doubleClick("#branch", func() { s.waitFor("sent.length > 0") })
	s.click("#pause")
	s.waitFor(`sent.some(text => JSON.parse(text).do === "resume")`)
	if got := evaluate[int](s.browser, `sent.filter(text => JSON.parse(text).do === "branch").length`); got != 1 {
		t.Errorf("a double click went on from here %d times", got)
	}
}
