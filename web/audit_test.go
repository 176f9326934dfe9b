package web

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// readAxe returns axe-core's source. Outside CI it may be missing, and that part of the audit is skipped.
func readAxe(t *testing.T) string {
	source, err := os.ReadFile("../static/node_modules/axe-core/axe.min.js")
	if err != nil {
		t.Run("axe-core", func(t *testing.T) { missing(t, "axe-core is not installed: run `npm ci` in static") })
	}
	return string(source)
}

func (b *browser) runAxe(axe, name string) {
	b.t.Helper()
	if !evaluate[bool](b, "'axe' in window") {
		evaluate[bool](b, "%s; true", axe)
	}
	found := evaluate[json.RawMessage](b,
		`axe.run({resultTypes: ["violations"]}).then(r => r.violations.map(v => [v.id, v.nodes.map(n => n.target + ": " + n.failureSummary)]))`)
	if string(found) != "[]" {
		b.t.Errorf("%s: axe-core reports %s", name, found)
	}
}

// audit checks the page as it is now, in light and in dark. With SCREENSHOTS set to a folder, it also saves both.
func (b *browser) audit(axe, name string) {
	b.t.Helper()
	for _, scheme := range []string{"dark", "light"} {
		b.prefers("prefers-color-scheme", scheme)
		if b.still(); axe != "" {
			b.runAxe(axe, name+", "+scheme)
		}
		b.photograph(name + "-" + scheme)
	}
	b.fits(name)
}

func (b *browser) photograph(name string) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		b.still()
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.MkdirAll(dir, 0o755))
		must(b.t, os.WriteFile(filepath.Join(dir, filepath.Base(b.t.Name())+"-"+name+".png"), picture, 0o644))
	}
}

// fits gives the wires a moment to be drawn again, in case the window has just changed.
func (b *browser) fits(name string) {
	b.t.Helper()
	const overflowing = `[document.documentElement, ...document.querySelectorAll("#story, #bench")].filter(e => e.scrollWidth > e.clientWidth).map(e => e.id || e.tagName).join()`
	for deadline := time.Now().Add(3 * time.Second); evaluate[string](b, overflowing) != ""; time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Errorf("%s: %s scrolls sideways", name, evaluate[string](b, overflowing))
			return
		}
	}
}
