package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"oplab/web/internal/webtest"
)

// axeSource reads axe-core, which finds faults in a page's accessibility.
var axeSource = sync.OnceValues(func() ([]byte, error) {
	return os.ReadFile("../../static/node_modules/axe-core/axe.min.js")
})

// runAxe fails the test if axe-core finds a fault. Outside CI, axe-core may be missing, and the check is skipped.
func (b *browser) runAxe(name string) {
	b.t.Helper()
	source, err := axeSource()
	if err != nil {
		b.t.Run("axe-core", func(t *testing.T) {
			webtest.Missing(t, "axe-core is not installed: run `npm ci` in static")
		})
		return
	}
	if !evaluate[bool](b, "'axe' in window") {
		evaluate[bool](b, "%s; true", source)
	}
	found := evaluate[json.RawMessage](b, `axe.run({resultTypes: ["violations"]})
		.then(r => r.violations.map(v => [v.id, v.nodes.map(n => n.target + ": " + n.failureSummary)]))`)
	if string(found) != "[]" {
		b.t.Errorf("%s: axe-core reports %s", name, found)
	}
}

// audit checks the page as it is now, in light and in dark. With SCREENSHOTS set to a folder, it also saves both.
func (b *browser) audit(name string) {
	b.t.Helper()
	for _, scheme := range []string{"dark", "light"} {
		b.emulateMedia("prefers-color-scheme", scheme)
		b.waitForAnimations()
		b.runAxe(name + ", " + scheme)
		b.screenshot(name + "-" + scheme)
	}
	b.checkWidth(name)
}

func (b *browser) screenshot(name string) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		b.waitForAnimations()
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.MkdirAll(dir, 0o755))
		must(b.t, os.WriteFile(filepath.Join(dir, filepath.Base(b.t.Name())+"-"+name+".png"), picture, 0o644))
	}
}

// checkWidth fails the test if the page scrolls sideways. If the window has just changed its size, the board's wires
// need a moment to be drawn again.
func (b *browser) checkWidth(name string) {
	b.t.Helper()
	const overflowing = `[document.documentElement, ...document.querySelectorAll("#story, #board-area")]
		.filter(e => e.scrollWidth > e.clientWidth).map(e => e.id || e.tagName).join()`
	deadline := time.Now().Add(3 * time.Second)
	for ; evaluate[string](b, overflowing) != ""; time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			b.t.Errorf("%s: %s scrolls sideways", name, evaluate[string](b, overflowing))
			return
		}
	}
}

// auditWidget is audit for a widget, which takes its theme from the page around it.
func (b *browser) auditWidget(w *browser, name string) {
	b.t.Helper()
	for _, scheme := range []string{"dark", "light"} {
		evaluate[bool](b, "document.body.classList.toggle('night', %t)", scheme == "dark")
		w.waitFor(`getComputedStyle(document.documentElement).colorScheme.includes(%q) &&
			(getComputedStyle(document.querySelector('#title')).color.match(/\d+/)[0] > 128) === %t`,
			scheme, scheme == "dark")
		w.waitFor(`document.documentElement.scrollHeight <= innerHeight &&
			document.querySelector('.widget').offsetHeight >= innerHeight - 1`)
		w.waitForAnimations()
		w.runAxe(name + ", " + scheme)
		w.screenshot(name + "-" + scheme)
	}
	w.checkWidth(name)
}
