package web

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
)

// newTab opens another tab of the same browser, with the same cookies and storage.
func (b *browser) newTab(url string) *browser {
	tab := openTab(b.ctx, b.t, 1440, 900, false, chromedp.WithNewWindow(true))
	tab.do(chromedp.Navigate(url))
	return tab
}

func (b *browser) close() { must(b.t, chromedp.Cancel(b.ctx)) }

// doubleClick calls between after the first click, so that the second can come once the page has changed.
func (b *browser) doubleClick(selector string, between func()) {
	b.t.Helper()
	var at point
	click := func(count int) {
		for _, phase := range []input.DispatchMouseEventType{input.DispatchMouseEventTypeMousePressed, input.DispatchMouseEventTypeMouseReleased} {
			b.do(chromedp.MouseEvent(phase, at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(count)))
		}
	}
	b.hit(selector, func(centre point) {
		at = centre
		click(1)
	})
	between()
	click(2)
}

func (b *browser) typeInEditor(text string) {
	b.t.Helper()
	b.click(".cm-line")
	b.ctrl('a')
	b.insert(text)
	b.sees(".cm-content", text)
}

func TestUnsavedTextOutlastsAClosedTabAndARestart(t *testing.T) {
	b, data := launch(t, 1440, 900, false), t.TempDir()
	wire := plugIn(t, labServerIn(t, data))
	tab := b.newTab(wire.URL + "/playground")
	tab.typeInEditor("# not saved yet")
	tab.until("localStorage.length === 1")
	tab.close()

	tab = b.newTab(wire.URL + "/playground")
	tab.sees(".cm-content", "# not saved yet")
	wire.cut().Close()
	tab.counts(".offline", 1)
	wire.server.Store(labServerIn(t, data))
	tab.counts(".offline", 0)
	tab.click("#save") // A question about a changed file would stop the test here.
	tab.sees("#say", "Saved snack-crd.yaml")
	tab.until("localStorage.length === 0")
}

func TestAnotherTabsSaveDoesNotRemoveThisTabsUnsavedText(t *testing.T) {
	b, site := launch(t, 1440, 900, false), listen(t, newLabServer(t))
	first := b.newTab(site + "/playground")
	first.typeInEditor("# first")
	first.until("localStorage.length === 1")
	second := b.newTab(site + "/playground")
	second.sees(".cm-content", "# first")
	second.typeInEditor("# second")
	second.until("Object.values(localStorage)[0].includes('second')")
	second.click("#save")
	second.sees("#say", "Saved")
	second.until("!Object.values(localStorage).join().includes('second')")
	first.do(chromedp.Navigate("about:blank"))
	second.do(chromedp.Reload())
	second.click(`#file-tabs [data-key$=".unsaved"] button`)
	second.sees(".cm-content", "# first")
}

func TestUnsavedTextStaysWithItsStepAndIsKeptThroughReset(t *testing.T) {
	s := newStudent(t, newLabServer(t))
	s.do(chromedp.Navigate(s.site + "/lessons/kite-lab/teach-the-kite"))
	s.typeInEditor("# before Reset")
	s.click("#reset")
	s.sees(".cm-content", "Write the CRD here")
	s.look("undo-bar", "undo bar")
	s.click("#undo")
	s.sees(".cm-content", "# before Reset")

	// The address bar gives the page no chance to save.
	s.typeInEditor("# before leaving")
	s.do(chromedp.Navigate(s.site + "/lessons/kite-lab/kite-unaided"))
	s.sees("#file-tabs", "crd.yaml.unsaved")
	s.click(`#file-tabs [data-key$=".unsaved"] button`)
	s.sees(".cm-content", "# before leaving")
}

func TestAFilesVersionIsTheSameInEveryProcess(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	v.get("/playground")
	if got := v.save(play.PlaygroundID, "empty", "").Header.Get(versionHeader); got != "3mzsru4d4ty1l" {
		t.Errorf("the version is %s", got)
	}
}

func TestErasingEndsAnotherBrowsersPageAndItsUnsavedText(t *testing.T) {
	s := newStudent(t, newLabServer(t))
	s.do(chromedp.Navigate(s.site + "/playground"))
	s.typeInEditor("# to be erased")
	s.until("localStorage.length === 1")
	learner, err := s.server.store.Learner(s.cookie())
	must(t, err)
	must(t, s.server.learners.Erase(learner, func() error { return s.server.store.Erase(learner) }))
	s.sees("h1", "erased")
	s.until("localStorage.length === 0")
	if places, _ := s.server.learners.Places(learner); len(places) > 0 {
		t.Errorf("the page has made a new record: %v", places)
	}
}

func TestResetIsUndoneFromThePage(t *testing.T) {
	s := newStudent(t, newServer(t))
	s.do(chromedp.Navigate(s.site + "/playground"))
	s.paste("kubectl create deployment web --image=nginx")
	s.counts(".pod.running", 1)
	s.doubleClick("#reset", func() { s.counts(".pod.running", 0) })
	s.sees("#track", "Reset")
	s.look("reset", "reset")
	s.do(chromedp.Reload())
	s.click("#undo")
	s.counts(".pod.running", 1)
	s.counts("#undo", 0)
}

func TestADoubleClickIsOneAction(t *testing.T) {
	s := newStudent(t, newServer(t))
	s.do(chromedp.Navigate(s.site + "/lessons/tour"))
	s.doubleClick("#skip", func() { s.sees(".position", "2 of") })
	s.click("#pause") // Once this shows, the server has had all that came before.
	s.sees(".live", "Paused")
	s.sees(".position", "2 of")

	lesson := s.server.course.Load().Lesson("be-the-controller")
	for _, step := range lesson.Steps {
		if step.Control == nil {
			continue
		}
		s.do(chromedp.Navigate(s.site + "/lessons/be-the-controller/" + step.ID.Value))
		actions := func() (count int) {
			s.session(lesson.ID).Show(func(_ play.Screen, clock live.Clock) { count = clock.Actions })
			return count
		}
		before := actions()
		s.doubleClick(".moves button:last-child", func() { eventually(t, func() bool { return actions() > before }) })
		s.click("#pause")
		if s.sees(".live", "Paused"); actions() != before+1 {
			t.Errorf("%s: a double click made %d moves", step.ID.Value, actions()-before)
		}
		return
	}
	t.Fatal("the lesson has no rounds")
}

func TestShareHasWhatIsOnTheScreenAndShowsItsErrors(t *testing.T) {
	s := newStudent(t, newLabServer(t))
	s.do(chromedp.Navigate(s.site + "/playground"))
	s.typeInEditor("# only in the editor")
	s.click("#show-outlet")
	s.click("#share")
	s.counts("#shared", 1)
	s.counts("#shared-is-old", 0)
	other := newVisitor(t, s.site)
	other.post(strings.TrimPrefix(evaluate[string](s.browser, "document.querySelector('#shared').value"), s.site), "")
	has(t, other.inPlayground().enter("cat snack-crd.yaml"), "only in the editor")

	has(t, newVisitor(t, s.site).as(s.cookie()).save(play.PlaygroundID, "large", mebibytes(15)).Status, "200")
	s.sees("#shared-is-old", "an earlier copy")
	s.click("#share")
	s.sees("#outlet #share-problem", "the limit for sharing")
	s.look("share-error", "share")
}
