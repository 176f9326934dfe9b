package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"oplab/web"
	"oplab/web/internal/webtest"
)

func TestADayAtAKiosk(t *testing.T) {
	t.Parallel()
	b := launch(t, 1920, 1080, true)
	site := newProxy(t, webtest.Open(t, builtinCourse(t), kioskConfig()))
	heals := func() {
		t.Helper()
		b.waitForText("#onward", "Touch to try it")
		b.waitForText("#narration", "so it created shop-")
	}
	b.do(chromedp.Navigate(site.URL))
	heals()
	b.audit("showcase")
	b.tap("#onward")
	b.waitForText("h1", "Pick a lesson")
	b.audit("menu")
	b.tap("#lesson-tour")
	b.tap("#next")
	b.waitForText("#feedback", "The file is fine.")
	b.audit("lesson")
	small := evaluate[[]string](b, `[...document.querySelectorAll("a[href], button:not(.term)")]
		.filter(e => e.offsetWidth && !e.matches(".skip") && Math.min(e.offsetWidth, e.offsetHeight) < 44)
		.map(e => e.id || e.className)`)
	if len(small) > 0 {
		t.Errorf("these are too small for a finger: %v", small)
	}
	b.tap("#to-phone")
	b.waitFor("document.querySelector('#phone:popover-open .qr').naturalWidth")
	b.audit("phone")
	b.tap("#phone button")

	b.advanceClock(web.KioskIdle.Seconds())
	b.waitForText("#idle[open]", "Still there?")
	b.audit("warning")
	b.tap("#go-on")
	b.waitForCount("#idle[open]", 0)
	b.waitForText("#feedback", "The file is fine.")

	// The visitor leaves while the server is down.
	site.stop()
	b.advanceClock(web.KioskIdle.Seconds() + 20)
	b.waitForText("#away[open]", "Back in a moment")
	site.restore(webtest.Open(t, builtinCourse(t), kioskConfig()))
	heals()
	site.stop()
	b.waitForText("#notice", "Reconnecting")
	site.restore(webtest.Open(t, builtinCourse(t), kioskConfig()))
	b.waitForCount("#notice:empty", 1)
	b.waitForCount(".pod.terminating", 1)

	b.tap("#onward")
	b.tap("#lesson-tour")
	b.waitForText("#next", "Apply the file")
	b.tap("#next")
	b.waitForText("#next", "Continue")
	b.do(chromedp.EmulateViewport(768, 1024, chromedp.EmulateMobile, chromedp.EmulateTouch))
	b.audit("tablet")
	b.tap("#start-over")
	b.waitForText("#onward", "Touch to try it")
	b.audit("tablet-showcase")
	b.tap("#onward")
	b.waitForText("#lesson-tour", "Start")
	if kept := evaluate[int](b, "history.length + localStorage.length + sessionStorage.length"); kept > 2 {
		t.Errorf("the browser keeps %d things beside the blank page and this one", kept-2)
	}
}

// cancelled reports whether the page cancels an event, given as JavaScript, that happens on an element.
func cancelled(b *browser, selector, event string) bool {
	b.t.Helper()
	const dispatch = "(how => document.querySelector(%q).dispatchEvent(%s))({bubbles: true, cancelable: true})"
	return !evaluate[bool](b, dispatch, selector, event)
}

func TestAKioskWithATerminalStartsOverWhateverWasTapped(t *testing.T) {
	t.Parallel()
	b := launch(t, 1366, 768, false)
	site := serve(t, webtest.Open(t, labCourse(t), kioskConfig("kite-lab")))
	b.do(chromedp.Navigate(site + "/lessons/kite-lab/teach-the-kite"))
	b.click(".cm-content")
	b.insert("# hunter2")
	b.waitForText(".cm-content", "hunter2")

	b.click("#show-files")
	b.waitForCount("#file-list li", 2)
	const fileControls = "#upload, [download], input[type=file]"
	if evaluate[bool](b, `[...document.querySelectorAll(%q)].some(e => e.offsetWidth)`, fileControls) {
		t.Error("the list of files offers a download or an upload")
	}
	b.key(kb.Escape)

	// A lesson's text can link to a download, or to a page that has no script.
	for _, path := range []string{"/workspace/kite-lab/file?path=crd.yaml", "/healthz", "/embed"} {
		evaluate[bool](b, `document.querySelector("#title")
			.prepend(Object.assign(document.createElement("a"), {href: %q, text: "link"})), true`, path)
		b.click("#title a")
	}
	for event, selector := range map[string]string{
		`new KeyboardEvent("keydown", {...how, key: "p", ctrlKey: true})`: ".cm-content",
		`new KeyboardEvent("keydown", {...how, key: "o", ctrlKey: true})`: ".console textarea",
		`new KeyboardEvent("keydown", {...how, key: "F12"})`:              "body",
		`new MouseEvent("auxclick", {...how, button: 1})`:                 "#lessons",
		`new MouseEvent("contextmenu", how)`:                              ".console",
		`new DragEvent("dragstart", how)`:                                 "#lessons",
		`new DragEvent("drop", how)`:                                      "#story",
		`new ClipboardEvent("paste", how)`:                                ".console textarea",
	} {
		if !cancelled(b, selector, event) {
			t.Errorf("%s on %s is left to the browser", event, selector)
		}
	}

	// What the visitor has copied can be pasted, and the editor keeps its own keys.
	b.click(".cm-content")
	for _, key := range "acvv" {
		b.ctrl(key)
	}
	b.waitFor("document.querySelector('.cm-content').textContent.split('hunter2').length === 3")

	// The page shows a question as a notice, because the browser's own dialog would stop the idle timer.
	if evaluate[bool](b, "confirm('Discard it?') || confirm('Discard it?')") {
		t.Error("a double tap has answered the question")
	}
	b.waitForText("#notice", "Discard it? To say yes, do the same thing again.")
	b.advanceClock(1)
	if !evaluate[bool](b, "confirm('Discard it?')") {
		t.Error("the repeat has not answered the question")
	}

	// The kiosk starts over even after a navigation that loads no page, and even if a script objects to leaving.
	evaluate[bool](b, `addEventListener("beforeunload", e => e.preventDefault()), true`)
	evaluate[bool](b, `import(document.querySelector("script[src*=kiosk]").src.replace("lesson", "screen"))
		.then(m => m.goTo("#nowhere")).then(() => true)`)
	b.advanceClock(web.KioskIdle.Seconds() + 20)
	b.waitForText("#onward", "Touch to try it")
	b.click("#onward")
	b.click("#lesson-kite-lab")
	b.click("#next")
	b.waitForText(".cm-content", "Write the CRD here")
	if evaluate[bool](b, `document.body.textContent.includes('hunter2') ||
		localStorage.length + sessionStorage.length > 0`) {
		t.Error("the next visitor finds the text, or the browser has stored it")
	}
}
