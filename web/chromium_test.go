package web

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// browser is one Chromium tab. Everything that it does to the page is real input: it never calls click() or focus().
type browser struct {
	t      *testing.T
	ctx    context.Context
	tapped time.Time
	// In a frame, world is where scripts run, and corner returns where the frame is in the window.
	world  runtime.ExecutionContextID
	corner func() point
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

// launch starts Chromium. Every name under .test is this machine, so that a test can have sites that are neither secure nor the same.
func launch(t *testing.T, width, height int64, touch bool, more ...chromedp.ExecAllocatorOption) *browser {
	if testing.Short() {
		t.Skip("it drives a browser")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP *.test 127.0.0.1"), chromedp.Flag("no-proxy-server", true))
	ctx, closeChromium := chromedp.NewExecAllocator(context.Background(), append(options, more...)...)
	t.Cleanup(closeChromium)
	return openTab(ctx, t, width, height, touch)
}

func named(site, name string) string { return strings.Replace(site, "127.0.0.1", name+".test", 1) }

// stranger opens a window that shares no cookies with this one.
func (b *browser) stranger(width, height int64, touch bool) *browser {
	return openTab(b.ctx, b.t, width, height, touch, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true))
}

func openTab(ctx context.Context, t *testing.T, width, height int64, touch bool, options ...chromedp.ContextOption) *browser {
	ctx, closeTab := chromedp.NewContext(ctx, options...)
	b := &browser{t: t, ctx: ctx}
	var viewport []chromedp.EmulateViewportOption
	if touch {
		viewport = append(viewport, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	var listening sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		listening.Wait()
	})
	b.do(chromedp.EmulateViewport(width, height, viewport...))

	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			// Chromium warns of a kiosk's sandbox policy, though the warning is true only of frames.
			if err == nil && message.Source != "network" && !strings.Contains(message.Text, "can escape its sandboxing") {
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

func (b *browser) inWorld(p *runtime.EvaluateParams) { p.ContextID = b.world }

func evaluate[T any](b *browser, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise, b.inWorld))
	must(b.t, err)
	return value
}

// until waits for a JavaScript expression to be true.
func (b *browser) until(format string, args ...any) {
	b.t.Helper()
	expression := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		// An error means that the page is loading.
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")", b.inWorld)); holds {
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

// centre scrolls to an element, and waits until it is at rest and enabled, and nothing covers it.
func (b *browser) centre(selector string) point {
	b.t.Helper()
	// A page that has yet to be painted may still move, and Chromium drops its input. One expression asks both things,
	// because the page may be replaced between two.
	b.until(`document.readyState === "complete" && (document.hidden || top !== self || performance.getEntriesByName("first-contentful-paint").length) && (e => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		window.centre = {X: box.left + box.width / 2, Y: box.top + box.height / 2};
		window.aim = e;
		return e.getAnimations().length === 0 && e.parentElement.getAnimations().length === 0 && e.ariaDisabled !== "true" &&
			e.contains(document.elementFromPoint(centre.X, centre.Y));
	})([...document.querySelectorAll(%q)].find(e => e.offsetWidth))`, selector)
	at := evaluate[point](b, "window.centre")
	if b.corner != nil {
		corner := b.corner()
		return point{at.X + corner.X, at.Y + corner.Y}
	}
	return at
}

// guardAim keeps from the page a press that has missed, because an update moved its target after it was measured.
// A tap can start on one control and click another, and its click can come late.
const guardAim = `(() => {
	const guard = new AbortController();
	const {promise, resolve} = Promise.withResolvers();
	let missed = false;
	window.verdict = () => (setTimeout(() => resolve(missed), 2000), promise.finally(() => guard.abort()));
	for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) addEventListener(type, event => {
		if (type === "pointerdown" || aim.isConnected && aim.closest("button, label, a, summary")) missed ||= !aim.contains(event.target);
		if (missed) event.preventDefault(), event.stopImmediatePropagation();
		if (type === "click") guard.abort(), resolve(missed);
	}, {capture: true, signal: guard.signal});
	return true;
})()`

// hit presses an element, again if need be.
func (b *browser) hit(selector string, press func(point)) {
	b.t.Helper()
	for missed := true; missed; {
		at := b.centre(selector)
		evaluate[bool](b, guardAim)
		press(at)
		missed, _ = chromedp.Run(b.ctx, chromedp.Evaluate[bool]("verdict()", chromedp.EvalAwaitPromise, b.inWorld)) // An error means that the press has led to another page.
	}
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.hit(selector, func(at point) { b.do(chromedp.MouseClickXY(at.X, at.Y)) })
}

func (b *browser) tap(selector string) {
	b.t.Helper()
	b.hit(selector, func(at point) {
		time.Sleep(time.Until(b.tapped.Add(500 * time.Millisecond))) // Any sooner would be a double tap.
		b.do(chromedp.TapXY(at.X, at.Y))
		b.tapped = time.Now()
	})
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

func (b *browser) cookie() string {
	found, err := chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{})
	must(b.t, err)
	return found.Cookies[0].Value
}
