package web

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// passes moves the page's clock on.
func (b *browser) passes(seconds float64) {
	evaluate[bool](b, "(now => performance.now = () => now() + %f)(performance.now.bind(performance)), true", 1000*seconds)
}

func TestADayAtAKiosk(t *testing.T) {
	b, axe := launch(t, 1920, 1080, true), readAxe(t)
	site := plugIn(t, asKiosk(newServer(t)))
	heals := func() {
		t.Helper()
		b.sees("#onward", "Touch to try it")
		b.sees("#narration", "so it created shop-")
	}
	b.do(chromedp.Navigate(site.URL))
	heals()
	b.audit(axe, "showcase")
	b.tap("#onward")
	b.sees("h1", "Pick a lesson")
	b.audit(axe, "menu")
	b.tap("#lesson-tour")
	b.tap("#next")
	b.sees("#coach", "The file is fine.")
	b.audit(axe, "lesson")
	if small := evaluate[[]string](b, `[...document.querySelectorAll("a[href], button:not(.term)")].
		filter(e => e.offsetWidth && !e.matches(".skip") && Math.min(e.offsetWidth, e.offsetHeight) < 44).map(e => e.id || e.className)`); len(small) > 0 {
		t.Errorf("these are too small for a finger: %v", small)
	}
	b.tap("#to-phone")
	b.until("document.querySelector('#phone:popover-open .qr').naturalWidth")
	b.audit(axe, "phone")
	b.tap("#phone button")

	b.passes(KioskIdle.Seconds())
	b.sees("#idle[open]", "Still there?")
	b.audit(axe, "warning")
	b.tap("#go-on")
	b.counts("#idle[open]", 0)
	b.sees("#coach", "The file is fine.")

	// The visitor walks off while the server is down.
	site.cut().Close()
	b.passes(KioskIdle.Seconds() + 20)
	b.sees("#away[open]", "Back in a moment")
	site.server.Store(asKiosk(newServer(t)))
	heals()
	site.cut().Close()
	b.sees("#notice", "Reconnecting")
	site.server.Store(asKiosk(newServer(t)))
	b.counts("#notice:empty", 1)
	b.counts(".pod.terminating", 1)

	b.tap("#onward")
	b.tap("#lesson-tour")
	b.sees("#next", "Apply the file")
	b.tap("#next")
	b.sees("#next", "Continue")
	b.do(chromedp.EmulateViewport(768, 1024, chromedp.EmulateMobile, chromedp.EmulateTouch))
	b.audit(axe, "tablet")
	b.tap("#start-over")
	b.sees("#onward", "Touch to try it")
	b.audit(axe, "tablet-showcase")
	b.tap("#onward")
	b.sees("#lesson-tour", "Start")
	if kept := evaluate[int](b, "history.length + localStorage.length + sessionStorage.length"); kept > 2 {
		t.Errorf("the browser keeps %d things beside the blank page and this one", kept-2)
	}
}

// cancelled reports whether the page cancels an event, given as JavaScript, that happens on an element.
func (b *browser) cancelled(selector, event string) bool {
	b.t.Helper()
	return !evaluate[bool](b, "(how => document.querySelector(%q).dispatchEvent(%s))({bubbles: true, cancelable: true})", selector, event)
}

func TestAKioskWithATerminalStartsOverWhateverWasTapped(t *testing.T) {
	b := launch(t, 1366, 768, false)
	b.do(chromedp.Navigate(listen(t, asKiosk(newLabServer(t), "kite-lab")) + "/lessons/kite-lab/teach-the-kite"))
	b.click(".cm-content")
	b.insert("# hunter2")
	b.sees(".cm-content", "hunter2")

	b.click("#show-files")
	b.counts("#file-list li", 2)
	if evaluate[bool](b, `[...document.querySelectorAll("#upload, [download], input[type=file]")].some(e => e.offsetWidth)`) {
		t.Error("the list of files offers a download or an upload")
	}
	b.key(kb.Escape)

	// A lesson's text can link to a download, or to a page that has no script.
	for _, path := range []string{"/desk/kite-lab/file?path=crd.yaml", "/healthz", "/embed"} {
		evaluate[bool](b, `document.querySelector("#title").prepend(Object.assign(document.createElement("a"), {href: %q, text: "link"})), true`, path)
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
		if !b.cancelled(selector, event) {
			t.Errorf("%s on %s is left to the browser", event, selector)
		}
	}

	// What the visitor has copied can be pasted, and the editor keeps its own keys.
	b.click(".cm-content")
	for _, key := range "acvv" {
		b.ctrl(key)
	}
	b.until("document.querySelector('.cm-content').textContent.split('hunter2').length === 3")

	// A question is a notice, since a native dialog would stop the idle timer.
	if evaluate[bool](b, "confirm('Discard it?') || confirm('Discard it?')") {
		t.Error("a double tap has answered the question")
	}
	b.sees("#notice", "Discard it? To say yes, do the same thing again.")
	b.passes(1)
	if !evaluate[bool](b, "confirm('Discard it?')") {
		t.Error("the repeat has not answered the question")
	}

	// Even a navigation that comes to nothing, and a script that objects to leaving, do not keep the screen.
	evaluate[bool](b, `addEventListener("beforeunload", e => e.preventDefault()), true`)
	evaluate[bool](b, `import(document.querySelector("script[src*=kiosk]").src.replace("lesson", "screen")).then(m => m.goTo("#nowhere")).then(() => true)`)
	b.passes(KioskIdle.Seconds() + 20)
	b.sees("#onward", "Touch to try it")
	b.click("#onward")
	b.click("#lesson-kite-lab")
	b.click("#next")
	b.sees(".cm-content", "Write the CRD here")
	if evaluate[bool](b, "document.body.textContent.includes('hunter2') || localStorage.length + sessionStorage.length > 0") {
		t.Error("the next visitor finds the text, or the browser has stored it")
	}
}
