package web

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// browser is one Chromium tab. Everything that it does to the page is real input: it never calls click() or focus().
type browser struct {
	t      *testing.T
	ctx    context.Context
	tapped time.Time
}

// missing skips a test that lacks a tool, or fails it where the tool should have been installed.
func missing(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

func findChromium(t *testing.T) string {
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(t, "Chromium is not on PATH, and CHROMIUM does not name it")
	return ""
}

func launch(t *testing.T, width, height int64, touch bool) *browser {
	if testing.Short() {
		t.Skip("it drives a browser")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, closeChromium := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &browser{t: t, ctx: ctx}
	var viewport []chromedp.EmulateViewportOption
	if touch {
		viewport = append(viewport, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	var listening sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		closeChromium()
		listening.Wait()
	})
	b.do(chromedp.EmulateViewport(width, height, viewport...))

	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			if err == nil && message.Source != "network" {
				t.Errorf("the page logged: %s", message.Text)
			}
		}
	})
	return b
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, actions...))
}

func evaluate[T any](b *browser, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

// until waits for a JavaScript expression to be true.
func (b *browser) until(format string, args ...any) {
	b.t.Helper()
	expression := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		// An error means that the page is loading.
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); holds {
			return
		}
	}
	b.t.Fatalf("never true: %s\nThe page says:\n%s", expression, evaluate[string](b, "document.body.innerText"))
}

func (b *browser) sees(selector, text string) {
	b.t.Helper()
	b.until("[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))", selector, text)
}

func (b *browser) counts(selector string, n int) {
	b.t.Helper()
	b.until("document.querySelectorAll(%q).length === %d", selector, n)
}

// still waits for everything but a blinking cursor to stop moving.
func (b *browser) still() {
	b.until("document.getAnimations().every(a => a.effect.getTiming().iterations === Infinity)")
}

type point struct{ X, Y float64 }

// centre scrolls to an element, and waits until it is at rest and nothing covers it.
func (b *browser) centre(selector string) point {
	b.t.Helper()
	// A page that has yet to be painted may still move, and Chromium drops its input.
	b.until(`document.readyState === "complete" && (document.hidden || performance.getEntriesByName("first-contentful-paint").length)`)
	b.until(`(e => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		window.centre = {X: box.left + box.width / 2, Y: box.top + box.height / 2};
		return e.getAnimations().length === 0 && e.parentElement.getAnimations().length === 0 &&
			e.contains(document.elementFromPoint(centre.X, centre.Y));
	})([...document.querySelectorAll(%q)].find(e => e.offsetWidth))`, selector)
	return evaluate[point](b, "window.centre")
}

func (b *browser) click(selector string) {
	b.t.Helper()
	at := b.centre(selector)
	b.do(chromedp.MouseClickXY(at.X, at.Y))
}

func (b *browser) tap(selector string) {
	b.t.Helper()
	time.Sleep(time.Until(b.tapped.Add(500 * time.Millisecond))) // Any sooner would be a double tap.
	at := b.centre(selector)
	b.do(chromedp.TapXY(at.X, at.Y))
	b.tapped = time.Now()
}

// way returns the points of a drag, from the first element's centre to the second's.
func (b *browser) way(from, to string) (points []point) {
	const steps = 8
	end, start := b.centre(to), b.centre(from)
	for i := range steps + 1 {
		part := float64(i) / steps
		points = append(points, point{start.X + (end.X-start.X)*part, start.Y + (end.Y-start.Y)*part})
	}
	return points
}

func (b *browser) dragByMouse(from, to string) {
	b.t.Helper()
	way := b.way(from, to)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, way[0].X, way[0].Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	for _, at := range way {
		b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y, chromedp.ButtonLeft))
	}
	end := way[len(way)-1]
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, end.X, end.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

func (b *browser) dragByTouch(from, to string) {
	b.t.Helper()
	touch := func(phase input.DispatchTouchEventType, points ...*input.TouchPoint) {
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: phase, TouchPoints: append([]*input.TouchPoint{}, points...)})
		must(b.t, err)
	}
	phase := input.DispatchTouchEventTypeTouchStart
	way := b.way(from, to)
	for _, at := range way {
		touch(phase, &input.TouchPoint{X: at.X, Y: at.Y})
		phase = input.DispatchTouchEventTypeTouchMove
	}
	time.Sleep(150 * time.Millisecond) // A finger that lifts while moving is a fling, which swallows the next tap.
	touch(input.DispatchTouchEventTypeTouchEnd)
}

// key types as a keyboard does. chromedp's own action sends a character even when the page has taken its key.
func (b *browser) key(keys string) {
	b.t.Helper()
	for _, r := range keys {
		b.press(kb.Keys[r], 0)
	}
}

func (b *browser) ctrl(key rune) {
	b.t.Helper()
	b.press(kb.Keys[key], controlKey)
}

// The bits of a key event's modifiers.
const controlKey, shiftKey = 2, 8

func (b *browser) press(key *kb.Key, modifiers int64) {
	b.t.Helper()
	event := input.DispatchKeyEventParams{Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows, Modifiers: modifiers}
	if key.Print && modifiers == 0 {
		event.Text = key.Text
	}
	if key.Shift {
		event.Modifiers |= shiftKey
	}
	for _, event.Type = range []input.DispatchKeyEventType{input.DispatchKeyEventTypeKeyDown, input.DispatchKeyEventTypeKeyUp} {
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
		must(b.t, err)
	}
}

// tabTo presses Tab until the element has focus.
func (b *browser) tabTo(selector string) {
	b.t.Helper()
	b.until("document.querySelector(%q)", selector)
	for range 100 {
		if evaluate[bool](b, "document.activeElement.matches(%q)", selector) {
			return
		}
		b.key(kb.Tab)
	}
	b.t.Fatalf("Tab never reaches %s", selector)
}

func (b *browser) enter(selector string) {
	b.t.Helper()
	b.tabTo(selector)
	b.key(kb.Enter)
}

func (b *browser) prefers(feature, value string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: feature, Value: value}},
	})
	must(b.t, err)
}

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
		must(b.t, os.WriteFile(filepath.Join(dir, filepath.Base(b.t.Name())+"-"+name+".png"), picture, 0o644))
	}
}

func (b *browser) cookie() string {
	found, err := chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{})
	must(b.t, err)
	return found.Cookies[0].Value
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
