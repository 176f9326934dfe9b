package web

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
)

// launchStrict blocks third-party cookies, and all storage under docs.test. Frames stay in the page's process, where a test can reach them.
func launchStrict(t *testing.T) *browser {
	// Chromium may still be writing here as it exits, which would fail a t.TempDir.
	profile, err := os.MkdirTemp("", "chromium")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(profile) })
	must(t, os.Mkdir(filepath.Join(profile, "Default"), 0o700))
	must(t, os.WriteFile(filepath.Join(profile, "Default", "Preferences"), []byte(
		`{"profile": {"cookie_controls_mode": 1, "content_settings": {"exceptions": {"cookies": {"*,docs.test": {"setting": 2}}}}}}`), 0o600))
	return launch(t, 1000, 900, false, chromedp.UserDataDir(profile), chromedp.Flag("disable-site-isolation-trials", true))
}

// docsSite serves a page under a strict policy. Its own script notes the widgets that are completed.
func docsSite(t *testing.T, lab, body string) string {
	files := map[string][2]string{
		"/": {"text/html", fmt.Sprintf(`<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Docs</title>
			<link rel="icon" href="data:,"><link rel="stylesheet" href="/docs.css"><script src="/docs.js"></script>
			<script src="%[1]s/embed.js" defer></script><script src="%[1]s/embed.js" defer></script>
			<main><h1>How a cache gets created</h1><input aria-label="Search" autofocus><p>Teams ask for one with a short manifest.</p>%s</main>`, lab, body)},
		"/docs.css":  {"text/css", "main {max-width: 760px; margin: auto; font: 17px/1.6 serif} .night {color: #eee; background: #111}"},
		"/docs.js":   {"text/javascript", `var completed = []; addEventListener("oplab-complete", e => completed.push(e.detail.step));`},
		"/kite.yaml": {"application/yaml", kiteCRD + "---\n" + kite},
	}
	return named(listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", fmt.Sprintf(
			"default-src 'none'; script-src 'self' %[1]s; frame-src %[1]s; style-src 'self'; connect-src 'self'; img-src data:; require-trusted-types-for 'script'", lab))
		if _, found := files[r.URL.Path]; !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", files[r.URL.Path][0]+"; charset=utf-8")
		_, _ = io.WriteString(w, files[r.URL.Path][1])
	})), "docs")
}

// widget waits for an element's frame to show, and returns the page inside.
func (b *browser) widget(selector string) *browser {
	b.t.Helper()
	frame := fmt.Sprintf("document.querySelector(%q).shadowRoot.querySelector('iframe')", selector)
	b.until("%s.offsetHeight > 0", frame)
	tree, err := chromedp.Call(b.ctx, page.GetFrameTree, cdp.Empty{})
	must(b.t, err)
	frames, address := tree.FrameTree.ChildFrames, evaluate[string](b, "%s.src", frame)
	at := slices.IndexFunc(frames, func(f *page.FrameTree) bool { return f.Frame.URL == address })
	world, err := chromedp.Call(b.ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frames[at].Frame.ID})
	must(b.t, err)
	return &browser{t: b.t, ctx: b.ctx, world: world.ExecutionContextID, corner: func() point {
		return evaluate[point](b, "new Promise(requestAnimationFrame).then(() => (box => ({X: box.x, Y: box.y}))(%s.getBoundingClientRect()))", frame)
	}}
}

// auditWidget is audit for a widget, whose theme is its host's.
func (b *browser) auditWidget(w *browser, axe, name string) {
	b.t.Helper()
	for _, scheme := range []string{"dark", "light"} {
		evaluate[bool](b, "document.body.classList.toggle('night', %t)", scheme == "dark")
		w.until("getComputedStyle(document.documentElement).colorScheme.includes(%q) && (getComputedStyle(document.querySelector('#title')).color.match(/\\d+/)[0] > 128) === %t", scheme, scheme == "dark")
		w.until("document.documentElement.scrollHeight <= innerHeight && document.querySelector('.widget').offsetHeight >= innerHeight - 1")
		if w.still(); axe != "" {
			w.runAxe(axe, name+", "+scheme)
		}
		w.photograph(name + "-" + scheme)
	}
	w.fits(name)
}

func TestTwoWidgetsInAnotherSitesPage(t *testing.T) {
	b, axe, server := launchStrict(t), readAxe(t), newServer(t)
	lab := named(listen(t, server), "lab")
	b.do(chromedp.Navigate(docsSite(t, lab, `
		<oplab-lesson id="one" lesson="tour" step="self-heal">Delete a pod.</oplab-lesson><p>And then:</p>
		<oplab-lesson id="two" lesson="tour" step="operator-gone">Stop the operator.</oplab-lesson>`)))
	one, two := b.widget("#one"), b.widget("#two")
	if !evaluate[bool](one, "(() => { try { return !localStorage } catch { return true } })()") {
		t.Fatal("this browser does not block third parties' storage")
	}
	b.auditWidget(one, axe, "untouched")
	hasCluster := func(w *browser) bool {
		return server.guests.Find(find(t, evaluate[string](w, "document.getElementById('exit').href"), `/continue/(\w+)`)) != nil
	}
	if hasCluster(one) || hasCluster(two) || !evaluate[bool](b, "document.activeElement.matches('input') && scrollY === 0") {
		t.Error("a widget has started, or taken the focus, by itself")
	}

	one.click(`[aria-label^="Delete pod shop-"]`)
	b.until("completed.join() === 'self-heal'")
	one.sees("#coach", "That is a new pod")
	if b.auditWidget(one, axe, "healed"); !hasCluster(one) || hasCluster(two) {
		t.Error("touching one widget did not start just that one")
	}
	two.click("#option-unnoticed")
	two.counts("#next.go", 1)
	two.click("#next")
	two.sees("#next", "Bring the operator back")
	b.auditWidget(two, axe, "predicted")
	two.click("#next")
	two.sees("#coach", "It caught up")
	b.until("completed.join() === 'self-heal,operator-gone'")
	b.do(chromedp.EmulateViewport(360, 740))
	b.auditWidget(two, axe, "phone")
	if found, err := chromedp.CallBrowser(b.ctx, storage.GetCookies, storage.GetCookiesParams{}); err != nil || len(found.Cookies) > 0 {
		t.Errorf("the cookies are %v, %v", found.Cookies, err)
	}

	pods := evaluate[string](one, "[...document.querySelectorAll('.pod')].map(e => e.id).join()")
	b.do(chromedp.Navigate(evaluate[string](one, "document.getElementById('exit').href")))
	b.until("location.pathname === '/lessons/tour/self-heal' && [...document.querySelectorAll('.pod')].map(e => e.id).join() === %q", pods)
}

func TestAWidgetOfTheDocsOwnManifests(t *testing.T) {
	b, axe := launchStrict(t), readAxe(t)
	inline := strings.ReplaceAll("\n"+strings.Replace(kite, "mine", "inline", 1)+"---\n"+kiteCRD, "\n", "\n    ")
	docs := docsSite(t, named(listen(t, newServer(t)), "lab"), `<oplab-lesson><pre>`+html.EscapeString(inline)+`</pre></oplab-lesson>`)
	b.do(chromedp.Navigate(docs))
	w := b.widget("oplab-lesson")
	b.auditWidget(w, axe, "untouched")
	w.click("#start")
	w.prints("kite.example.com/inline created")
	w.click(frontConsole)
	w.run("kubectl get kite inline -o jsonpath={.spec.colour}")
	w.prints("rosé")
	b.auditWidget(w, axe, "started")

	// A single-page site changes the element, and later takes it away and puts it back.
	evaluate[bool](b, `(e => { e.replaceChildren(); e.setAttribute("src", "/kite.yaml"); e.remove(); document.querySelector("main").append(e); return true })(document.querySelector("oplab-lesson"))`)
	w = b.widget("oplab-lesson")
	w.click("#start")
	w.prints("kite.example.com/mine created")
}

func TestTheFallbackStaysWhenAWidgetCannotShow(t *testing.T) {
	b := launchStrict(t)
	site := plugIn(t, newLabServer(t))
	b.do(chromedp.Navigate(docsSite(t, named(site.URL, "lab"), `
		<oplab-lesson id="wrong" lesson="sampler" step="nowhere"><p>No such step.</p></oplab-lesson>
		<oplab-lesson id="misspelt" lesson="smapler"></oplab-lesson>
		<oplab-lesson id="alone" step="match"></oplab-lesson>
		<oplab-lesson id="unread" src="/gone.yaml"></oplab-lesson>
		<oplab-lesson id="right" lesson="sampler" step="match"><p>Match them.</p></oplab-lesson>`)))
	b.widget("#right")
	const showing = `[...document.querySelectorAll("oplab-lesson p")].filter(e => e.offsetHeight).length === %d`
	b.until(showing, 1)
	const says = `document.querySelector(%q).shadowRoot.querySelector("p").innerText.includes(%q)`
	b.until(says, "#wrong", `Sampler has no step called "nowhere". Its steps are match, look-up,`)
	b.until(says, "#misspelt", `There is no lesson called "smapler". The lessons are`)
	b.until(says, "#alone", `has a "step", but no "lesson"`)
	b.until(says, "#unread", "The manifests could not be read: ")
	b.photograph("messages")

	// Neither the page nor another frame can speak for a widget.
	evaluate[bool](b, `new Promise(done => { addEventListener("message", () => setTimeout(done, 0, true)); postMessage({type: "complete"}, "*") })`)
	b.until("completed.length === 0")
	site.cut()
	b.do(chromedp.Reload())
	b.until(showing, 2)
}

func TestAReloadKeepsAFramedLessonAtItsStep(t *testing.T) {
	b := launchStrict(t)
	lab := named(listen(t, newLabServer(t)), "lab")
	b.do(chromedp.Navigate(docsSite(t, lab, `<oplab-lesson lesson="sampler"></oplab-lesson>`)))
	evaluate[bool](b, "history.replaceState({router: 7}, ''), true")
	w := b.widget("oplab-lesson")
	w.click("#help")
	w.click("#next.go[data-do=continue]")
	w.sees("#title", "Look it up")
	b.until("JSON.stringify(history.state).includes('look-up')")
	b.do(chromedp.Reload())
	w = b.widget("oplab-lesson")
	w.sees("#title", "Look it up")
	b.until("history.state.router === 7")
	w.click("#start")
	w.counts(".widget.untouched", 0)
	w.until("document.querySelector('#exit').dataset.place === 'at=look-up&done=match'")

	// A frame with no loader keeps the place in its own address.
	b.do(chromedp.Navigate(lab + "/embed/sampler?theme=dark&at=guess"))
	b.click("#skip")
	b.sees("#title", "Put it back")
	b.do(chromedp.Reload())
	b.sees("#title", "Put it back")
	b.until("document.documentElement.style.colorScheme === 'dark' && localStorage.length + sessionStorage.length === 0")
	b.photograph("last-step")
	b.do(chromedp.EmulateViewport(360, 740))
	b.photograph("last-step-phone")
	b.click("#first-step")
	b.sees("#title", "Match them")
}

func TestEmbedThis(t *testing.T) {
	b, axe := launch(t, 1280, 900, false), readAxe(t)
	site := listen(t, newServer(t))
	b.do(chromedp.Navigate(site + "/lessons/tour/self-heal"))
	b.click("#embed-this")
	b.sees("#snippet", `<script src="`+site+`/embed.js" defer></script>`+"\n"+`<oplab-lesson lesson="tour" step="self-heal">`)
	b.widget("oplab-lesson").sees("#title", "Try to get rid of a pod")
	b.audit(axe, "snippet")

	// A bare frame's address is also a page.
	b.do(chromedp.Navigate(site + "/embed/tour?theme=dark"))
	b.click("#next")
	b.sees("#next", "Continue")
	b.click("#next")
	b.sees("#title", "Teach the cluster a kind")
	b.photograph("bare")
}
