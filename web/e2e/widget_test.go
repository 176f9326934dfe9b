package e2e

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	"oplab/web/internal/webtest"
)

// The files of another site that embeds widgets. Its script notes each step that is completed in a widget.
const (
	docsPage = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Docs</title>
		<link rel="icon" href="data:,"><link rel="stylesheet" href="/docs.css"><script src="/docs.js"></script>
		<script src="%[1]s/embed.js" defer></script><script src="%[1]s/embed.js" defer></script>
		<main><h1>How a cache gets created</h1><input aria-label="Search" autofocus>
		<p>Teams ask for one with a short manifest.</p>%s</main>`
	docsStyles = "main {max-width: 760px; margin: auto; font: 17px/1.6 serif} .night {color: #eee; background: #111}"
	docsScript = `var completed = []; addEventListener("oplab-complete", e => completed.push(e.detail.step));`
	docsPolicy = "default-src 'none'; script-src 'self' %[1]s; frame-src %[1]s; style-src 'self'; " +
		"connect-src 'self'; img-src data:; require-trusted-types-for 'script'"
)

// docsSite serves a page with some HTML in it, under a strict content policy. lab is the URL of the widgets' server.
func docsSite(t *testing.T, lab, body string) string {
	files := map[string]struct{ mediaType, text string }{
		"/":          {"text/html", fmt.Sprintf(docsPage, lab, body)},
		"/docs.css":  {"text/css", docsStyles},
		"/docs.js":   {"text/javascript", docsScript},
		"/kite.yaml": {"application/yaml", webtest.KiteCRD + "---\n" + webtest.Kite},
	}
	return withHost(webtest.Listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", fmt.Sprintf(docsPolicy, lab))
		file, found := files[r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", file.mediaType+"; charset=utf-8")
		_, _ = io.WriteString(w, file.text)
	})), "docs")
}

func TestTwoWidgetsInAnotherSitesPage(t *testing.T) {
	t.Parallel()
	b := launchStrict(t)
	server := newApp(t)
	lab := withHost(serve(t, server), "lab")
	b.do(chromedp.Navigate(docsSite(t, lab, `
		<oplab-lesson id="one" lesson="tour" step="self-heal">Delete a pod.</oplab-lesson><p>And then:</p>
		<oplab-lesson id="two" lesson="tour" step="operator-gone">Stop the operator.</oplab-lesson>`)))
	one, two := b.widget("#one"), b.widget("#two")
	if !evaluate[bool](one, "(() => { try { return !localStorage } catch { return true } })()") {
		t.Fatal("this browser does not block third parties' storage")
	}
	b.auditWidget(one, "untouched")
	hasCluster := func(w *browser) bool {
		exit := evaluate[string](w, "document.getElementById('exit').href")
		return server.Guests.Find(find(t, exit, `/continue/(\w+)`)) != nil
	}
	pageIsUndisturbed := evaluate[bool](b, "document.activeElement.matches('input') && scrollY === 0")
	if hasCluster(one) || hasCluster(two) || !pageIsUndisturbed {
		t.Error("a widget has started, or taken the focus, by itself")
	}

	one.click(`[aria-label^="Delete pod shop-"]`)
	b.waitFor("completed.join() === 'self-heal'")
	one.waitForText("#feedback", "That is a new pod")
	b.auditWidget(one, "healed")
	if !hasCluster(one) || hasCluster(two) {
		t.Error("touching one widget did not start just that one")
	}
	two.click("#option-unnoticed")
	two.waitForCount("#next.go", 1)
	two.click("#next")
	two.waitForText("#next", "Bring the operator back")
	b.auditWidget(two, "predicted")
	two.click("#next")
	two.waitForText("#feedback", "It caught up")
	b.waitFor("completed.join() === 'self-heal,operator-gone'")
	b.do(chromedp.EmulateViewport(360, 740))
	b.auditWidget(two, "phone")
	found, err := chromedp.CallBrowser(b.ctx, storage.GetCookies, storage.GetCookiesParams{})
	if err != nil || len(found.Cookies) > 0 {
		t.Errorf("the cookies are %v, %v", found.Cookies, err)
	}

	pods := evaluate[string](one, "[...document.querySelectorAll('.pod')].map(e => e.id).join()")
	b.do(chromedp.Navigate(evaluate[string](one, "document.getElementById('exit').href")))
	b.waitFor(`location.pathname === '/lessons/tour/self-heal' &&
		[...document.querySelectorAll('.pod')].map(e => e.id).join() === %q`, pods)
}

func TestAWidgetOfTheDocsOwnManifests(t *testing.T) {
	t.Parallel()
	b := launchStrict(t)
	manifests := strings.Replace(webtest.Kite, "mine", "inline", 1) + "---\n" + webtest.KiteCRD
	indented := strings.ReplaceAll("\n"+manifests, "\n", "\n    ")
	lab := withHost(serve(t, newApp(t)), "lab")
	docs := docsSite(t, lab, `<oplab-lesson><pre>`+html.EscapeString(indented)+`</pre></oplab-lesson>`)
	b.do(chromedp.Navigate(docs))
	w := b.widget("oplab-lesson")
	b.auditWidget(w, "untouched")
	w.click("#start")
	w.waitForOutput("kite.example.com/inline created")
	w.click(frontConsole)
	w.run("kubectl get kite inline -o jsonpath={.spec.colour}")
	w.waitForOutput("rosé")
	b.auditWidget(w, "started")

	// A single-page site changes the element, and later takes it away and puts it back.
	evaluate[bool](b, `(e => {
		e.replaceChildren();
		e.setAttribute("src", "/kite.yaml");
		e.remove();
		document.querySelector("main").append(e);
		return true;
	})(document.querySelector("oplab-lesson"))`)
	w = b.widget("oplab-lesson")
	w.click("#start")
	w.waitForOutput("kite.example.com/mine created")
}

func TestTheFallbackStaysWhenAWidgetCannotShow(t *testing.T) {
	t.Parallel()
	b := launchStrict(t)
	site := newProxy(t, newLabApp(t))
	b.do(chromedp.Navigate(docsSite(t, withHost(site.URL, "lab"), `
		<oplab-lesson id="wrong" lesson="sampler" step="nowhere"><p>No such step.</p></oplab-lesson>
		<oplab-lesson id="misspelt" lesson="smapler"></oplab-lesson>
		<oplab-lesson id="alone" step="match"></oplab-lesson>
		<oplab-lesson id="unread" src="/gone.yaml"></oplab-lesson>
		<oplab-lesson id="right" lesson="sampler" step="match"><p>Match them.</p></oplab-lesson>`)))
	b.widget("#right")
	const showing = `[...document.querySelectorAll("oplab-lesson p")].filter(e => e.offsetHeight).length === %d`
	b.waitFor(showing, 1)
	const says = `document.querySelector(%q).shadowRoot.querySelector("p").innerText.includes(%q)`
	b.waitFor(says, "#wrong", `Sampler has no step called "nowhere". Its steps are match, look-up,`)
	b.waitFor(says, "#misspelt", `There is no lesson called "smapler". The lessons are`)
	b.waitFor(says, "#alone", `has a "step", but no "lesson"`)
	b.waitFor(says, "#unread", "The manifests could not be read: ")
	b.screenshot("messages")

	// The loader ignores a widget's message that comes from the page, or from another frame.
	evaluate[bool](b, `new Promise(done => {
		addEventListener("message", () => setTimeout(done, 0, true));
		postMessage({type: "complete"}, "*");
	})`)
	b.waitFor("completed.length === 0")
	site.cut()
	b.do(chromedp.Reload())
	b.waitFor(showing, 2)
}

func TestAReloadKeepsAFramedLessonAtItsStep(t *testing.T) {
	t.Parallel()
	b := launchStrict(t)
	lab := withHost(serve(t, newLabApp(t)), "lab")
	b.do(chromedp.Navigate(docsSite(t, lab, `<oplab-lesson lesson="sampler"></oplab-lesson>`)))
	evaluate[bool](b, "history.replaceState({router: 7}, ''), true")
	w := b.widget("oplab-lesson")
	w.click("#help")
	w.click("#next.go[data-do=continue]")
	w.waitForText("#title", "Look it up")
	b.waitFor("JSON.stringify(history.state).includes('look-up')")
	b.do(chromedp.Reload())
	w = b.widget("oplab-lesson")
	w.waitForText("#title", "Look it up")
	b.waitFor("history.state.router === 7")
	w.click("#start")
	w.waitForCount(".widget.untouched", 0)
	w.waitFor("document.querySelector('#exit').dataset.place === 'at=look-up&done=match'")

	// A frame with no loader keeps the place in its own address.
	b.do(chromedp.Navigate(lab + "/embed/sampler?theme=dark&at=guess"))
	b.click("#skip")
	b.waitForText("#title", "Put it back")
	b.do(chromedp.Reload())
	b.waitForText("#title", "Put it back")
	b.waitFor(`document.documentElement.style.colorScheme === 'dark' &&
		localStorage.length + sessionStorage.length === 0`)
	b.screenshot("last-step")
	b.do(chromedp.EmulateViewport(360, 740))
	b.screenshot("last-step-phone")
	b.click("#first-step")
	b.waitForText("#title", "Match them")
}

func TestEmbedThis(t *testing.T) {
	t.Parallel()
	b := launch(t, 1280, 900, false)
	site := serve(t, newApp(t))
	b.do(chromedp.Navigate(site + "/lessons/tour/self-heal"))
	b.click("#embed-this")
	b.waitForText("#snippet", `<script src="`+site+`/embed.js" defer></script>`+"\n"+
		`<oplab-lesson lesson="tour" step="self-heal">`)
	b.widget("oplab-lesson").waitForText("#title", "Try to get rid of a pod")
	b.audit("snippet")

	// A bare frame's address is also a page.
	b.do(chromedp.Navigate(site + "/embed/tour?theme=dark"))
	b.click("#next")
	b.waitForText("#next", "Continue")
	b.click("#next")
	b.waitForText("#title", "Teach the cluster a kind")
	b.screenshot("bare")
}
