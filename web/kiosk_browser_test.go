package web

import (
	"testing"

	"github.com/chromedp/chromedp"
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
