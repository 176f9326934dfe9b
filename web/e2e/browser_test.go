package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"oplab/web/internal/webtest"
)

// pollInterval is how often a test asks the page whether a condition has become true.
const pollInterval = 25 * time.Millisecond

// browser is one Chromium tab. Everything that it does to the page is real input: it never calls click() or focus().
type browser struct {
	t      *testing.T
	ctx    context.Context
	tapped time.Time
	// In a frame, world is where scripts run, and corner returns where the frame is in the window.
	world  runtime.ExecutionContextID
	corner func() point
}

func findChromium(t *testing.T) string {
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	webtest.Missing(t, "Chromium is not on PATH, and CHROMIUM does not name it")
	return ""
}

// launch starts Chromium. Every name under .test leads to this machine, so that a test can have several sites, and
// sites that the browser does not treat as secure.
func launch(t *testing.T, width, height int64, touch bool, more ...chromedp.ExecAllocatorOption) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP *.test 127.0.0.1"), chromedp.Flag("no-proxy-server", true))
	ctx, closeChromium := chromedp.NewExecAllocator(context.Background(), append(options, more...)...)
	t.Cleanup(closeChromium)
	return openTab(ctx, t, width, height, touch)
}

func withHost(site, name string) string { return strings.Replace(site, "127.0.0.1", name+".test", 1) }

// newSession opens a window that shares no cookies or storage with this window.
func (b *browser) newSession(width, height int64, touch bool) *browser {
	return openTab(b.ctx, b.t, width, height, touch, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true))
}

func openTab(
	ctx context.Context, t *testing.T, width, height int64, touch bool, options ...chromedp.ContextOption,
) *browser {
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
			isExpected := err != nil || message.Source == "network" ||
				strings.Contains(message.Text, "can escape its sandboxing")
			if !isExpected {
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
	action := chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise, b.inWorld)
	value, err := chromedp.Run(b.ctx, action)
	must(b.t, err)
	return value
}

// waitFor waits for a JavaScript expression to be true.
func (b *browser) waitFor(format string, args ...any) {
	b.t.Helper()
	expression := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(webtest.Timeout); time.Now().Before(deadline); time.Sleep(pollInterval) {
		// An error means that the page is loading.
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")", b.inWorld)); holds {
			return
		}
	}
	b.t.Fatalf("never true: %s\nThe page says:\n%s", expression, evaluate[string](b, "document.body.innerText"))
}

func (b *browser) waitForText(selector, text string) {
	b.t.Helper()
	b.waitFor("[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))", selector, text)
}

func (b *browser) waitForCount(selector string, n int) {
	b.t.Helper()
	b.waitFor("document.querySelectorAll(%q).length === %d", selector, n)
}

// waitForAnimations waits for everything but a blinking cursor to stop moving.
func (b *browser) waitForAnimations() {
	b.waitFor("document.getAnimations().every(a => a.effect.getTiming().iterations === Infinity)")
}

func (b *browser) text(selector string) string {
	b.t.Helper()
	b.waitFor("document.querySelector(%q)", selector)
	return evaluate[string](b, "document.querySelector(%q).textContent", selector)
}

func (b *browser) hasLoaded(part string) bool {
	return evaluate[bool](b, "performance.getEntriesByType('resource').some(r => r.name.includes(%q))", part)
}

// widget waits for an element's frame to show, and returns the page inside.
func (b *browser) widget(selector string) *browser {
	b.t.Helper()
	frame := fmt.Sprintf("document.querySelector(%q).shadowRoot.querySelector('iframe')", selector)
	b.waitFor("%s.offsetHeight > 0", frame)
	tree, err := chromedp.Call(b.ctx, page.GetFrameTree, cdp.Empty{})
	must(b.t, err)
	frames := tree.FrameTree.ChildFrames
	address := evaluate[string](b, "%s.src", frame)
	at := slices.IndexFunc(frames, func(f *page.FrameTree) bool { return f.Frame.URL == address })
	params := page.CreateIsolatedWorldParams{FrameID: frames[at].Frame.ID}
	world, err := chromedp.Call(b.ctx, page.CreateIsolatedWorld, params)
	must(b.t, err)
	return &browser{t: b.t, ctx: b.ctx, world: world.ExecutionContextID, corner: func() point {
		return evaluate[point](b, `new Promise(requestAnimationFrame)
			.then(() => (box => ({X: box.x, Y: box.y}))(%s.getBoundingClientRect()))`, frame)
	}}
}

// newTab opens another tab of the same browser, with the same cookies and storage.
func (b *browser) newTab(url string) *browser {
	tab := openTab(b.ctx, b.t, 1440, 900, false, chromedp.WithNewWindow(true))
	tab.do(chromedp.Navigate(url))
	return tab
}

func (b *browser) close() { must(b.t, chromedp.Cancel(b.ctx)) }

func (b *browser) emulateMedia(feature, value string) {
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

// answerDialogs answers every confirm() of the page from now on, and keeps the questions in window.questions.
func (b *browser) answerDialogs(yes bool) {
	b.t.Helper()
	evaluate[bool](b, "window.questions = []; window.confirm = text => { questions.push(text); return %t }; true", yes)
}

// advanceClock moves the page's clock forward.
func (b *browser) advanceClock(seconds float64) {
	const script = "(now => performance.now = () => now() + %f)(performance.now.bind(performance)), true"
	evaluate[bool](b, script, 1000*seconds)
}

// launchStrict starts a Chromium that blocks third-party cookies, and all storage under docs.test.
// Frames stay in the page's process, where a test can reach them.
func launchStrict(t *testing.T) *browser {
	// Chromium may still be writing here as it exits, and a t.TempDir would then fail the test.
	profile, err := os.MkdirTemp("", "chromium")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(profile) })
	must(t, os.Mkdir(filepath.Join(profile, "Default"), 0o700))
	const preferences = `{"profile": {
		"cookie_controls_mode": 1,
		"content_settings": {"exceptions": {"cookies": {"*,docs.test": {"setting": 2}}}}
	}}`
	must(t, os.WriteFile(filepath.Join(profile, "Default", "Preferences"), []byte(preferences), 0o600))
	oneProcess := chromedp.Flag("disable-site-isolation-trials", true)
	return launch(t, 1000, 900, false, chromedp.UserDataDir(profile), oneProcess)
}
