package e2e

import (
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// This file has the helpers for the mouse, the touch screen and the keyboard.

type point struct{ X, Y float64 }

// centre scrolls to an element and returns its centre. It waits until the element has stopped moving, is enabled,
// and is not covered.
func (b *browser) centre(selector string) point {
	b.t.Helper()
	// A page that has not been painted may still move, and Chromium drops its input. One expression checks both the
	// page and the element, because the page may be replaced between two expressions.
	b.waitFor(`document.readyState === "complete" &&
		(document.hidden || top !== self || performance.getEntriesByName("first-contentful-paint").length) && (e => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		window.centre = {X: box.left + box.width / 2, Y: box.top + box.height / 2};
		window.aim = e;
		return e.getAnimations().length === 0 && e.parentElement.getAnimations().length === 0 &&
			e.ariaDisabled !== "true" &&
			e.contains(document.elementFromPoint(centre.X, centre.Y));
	})([...document.querySelectorAll(%q)].find(e => e.offsetWidth))`, selector)
	at := evaluate[point](b, "window.centre")
	if b.corner != nil {
		corner := b.corner()
		return point{at.X + corner.X, at.Y + corner.Y}
	}
	return at
}

// guardAim stops a press from reaching the page if the press has missed, because an update moved its target after
// the target was measured. A tap can start on one control and click another, and its click can come late.
const guardAim = `(() => {
	const guard = new AbortController();
	const {promise, resolve} = Promise.withResolvers();
	let missed = false;
	window.verdict = () => (setTimeout(() => resolve(missed), 2000), promise.finally(() => guard.abort()));
	for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) addEventListener(type, event => {
		if (type === "pointerdown" || aim.isConnected && aim.closest("button, label, a, summary")) {
			missed ||= !aim.contains(event.target);
		}
		if (missed) event.preventDefault(), event.stopImmediatePropagation();
		if (type === "click") guard.abort(), resolve(missed);
	}, {capture: true, signal: guard.signal});
	return true;
})()`

// pressElement presses an element, and tries again if the press has missed.
func (b *browser) pressElement(selector string, press func(point)) {
	b.t.Helper()
	for missed := true; missed; {
		at := b.centre(selector)
		evaluate[bool](b, guardAim)
		press(at)
		verdict := chromedp.Evaluate[bool]("verdict()", chromedp.EvalAwaitPromise, b.inWorld)
		missed, _ = chromedp.Run(b.ctx, verdict) // An error means that the press has led to another page.
	}
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.pressElement(selector, func(at point) { b.do(chromedp.MouseClickXY(at.X, at.Y)) })
}

func (b *browser) tap(selector string) {
	b.t.Helper()
	b.pressElement(selector, func(at point) {
		time.Sleep(time.Until(b.tapped.Add(500 * time.Millisecond))) // Any sooner would be a double tap.
		b.do(chromedp.TapXY(at.X, at.Y))
		b.tapped = time.Now()
	})
}

// dragPath returns the points of a drag, from the first element's centre to the second's.
func (b *browser) dragPath(from, to string) (points []point) {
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
	path := b.dragPath(from, to)
	b.leftButton(input.DispatchMouseEventTypeMousePressed, path[0], 1)
	for _, at := range path {
		b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y, chromedp.ButtonLeft))
	}
	b.leftButton(input.DispatchMouseEventTypeMouseReleased, path[len(path)-1], 1)
}

// leftButton presses or releases the mouse's left button. clickCount is 2 for the second half of a double click.
func (b *browser) leftButton(phase input.DispatchMouseEventType, at point, clickCount int) {
	b.t.Helper()
	b.do(chromedp.MouseEvent(phase, at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(clickCount)))
}

func (b *browser) dragByTouch(from, to string) {
	b.t.Helper()
	touch := func(phase input.DispatchTouchEventType, points ...*input.TouchPoint) {
		params := input.DispatchTouchEventParams{Type: phase, TouchPoints: append([]*input.TouchPoint{}, points...)}
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, params)
		must(b.t, err)
	}
	phase := input.DispatchTouchEventTypeTouchStart
	for _, at := range b.dragPath(from, to) {
		touch(phase, &input.TouchPoint{X: at.X, Y: at.Y})
		phase = input.DispatchTouchEventTypeTouchMove
	}
	// If a finger lifts while it is moving, Chromium starts to scroll, and uses the next tap to stop that.
	time.Sleep(150 * time.Millisecond)
	touch(input.DispatchTouchEventTypeTouchEnd)
}

// key types as a keyboard does. chromedp's own action sends a character even when the page has cancelled its key.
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
	event := input.DispatchKeyEventParams{
		Key:                   key.Key,
		Code:                  key.Code,
		WindowsVirtualKeyCode: key.Windows,
		Modifiers:             modifiers,
	}
	if key.Print && modifiers == 0 {
		event.Text = key.Text
	}
	if key.Shift {
		event.Modifiers |= shiftKey
	}
	phases := []input.DispatchKeyEventType{input.DispatchKeyEventTypeKeyDown, input.DispatchKeyEventTypeKeyUp}
	for _, event.Type = range phases {
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
		must(b.t, err)
	}
}

// tabTo presses Tab until the element has focus.
func (b *browser) tabTo(selector string) {
	b.t.Helper()
	b.waitFor("document.querySelector(%q)", selector)
	for range 100 {
		if evaluate[bool](b, "document.activeElement.matches(%q)", selector) {
			return
		}
		b.key(kb.Tab)
	}
	b.t.Fatalf("Tab never reaches %s", selector)
}

func (b *browser) activate(selector string) {
	b.t.Helper()
	b.tabTo(selector)
	b.key(kb.Enter)
}

// doubleClick calls between after the first click, so that the second click can come after the page has changed.
func (b *browser) doubleClick(selector string, between func()) {
	b.t.Helper()
	var at point
	click := func(count int) {
		b.leftButton(input.DispatchMouseEventTypeMousePressed, at, count)
		b.leftButton(input.DispatchMouseEventTypeMouseReleased, at, count)
	}
	b.pressElement(selector, func(centre point) {
		at = centre
		click(1)
	})
	between()
	click(2)
}

// insert puts text in at once, as a paste or a phone's keyboard does.
func (b *browser) insert(text string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	must(b.t, err)
}
