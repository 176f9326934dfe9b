package web

import (
	"net/http"
	"strings"
	"testing"
	"unicode/utf16"

	"oplab/internal/lesson/play"
	"oplab/web/internal/protocol"
	"oplab/web/internal/webtest"
)

func TestTheLoaderIsAtMost5kB(t *testing.T) {
	t.Parallel()
	got := webtest.Visit(t, newLabServer(t)).Get("/embed.js", "Accept-Encoding", "gzip")
	t.Logf("it is %d bytes", len(got.Text))
	isScript := strings.Contains(got.Header.Get("Content-Type"), "javascript")
	if len(got.Text) > 5000 || got.Header.Get("Content-Encoding") != "gzip" || !isScript {
		t.Errorf("%d bytes, with %v", len(got.Text), got.Header)
	}
}

func TestAWidgetHasNoCookieAndNoClusterUntilItIsTouched(t *testing.T) {
	t.Parallel()
	server := newLabServer(t)
	v := webtest.Visit(t, server)
	v.OpenStep("sampler", "look-up").Enter("kubectl create configmap own")
	page := v.Get("/embed/sampler/look-up")
	guest := find(t, page.Text, `/continue/(\w+)`)
	if len(page.Cookies()) > 0 || server.app.Guests.Find(guest) != nil {
		t.Errorf("the page set %v, or has a cluster", page.Cookies())
	}
	has(t, v.StartWidget(page.Text).Enter("kubectl create configmap guests; kubectl get configmaps"), "guests", "!own")
	if server.app.Guests.Find(guest) == nil {
		t.Error("the guest's cluster is somewhere else")
	}
	has(t, v.StartWidget(v.Get("/embed/sampler/look-up").Text).Enter("kubectl get configmaps"), "flag", "!guests")

	link := find(t, page.Text, `/continue/[^"]+`)
	has(t, v.Get(link).Text, "Bring your work over?")
	has(t, v.Connect("sampler", "look-up").Enter("kubectl get configmaps"), "own")
	agree(v, link, v.Get(link).Text)
	has(t, v.Connect("sampler", "look-up").Enter("kubectl get configmaps"), "guests", "!own")
}

func TestOnlyWidgetsCanBeFramed(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	policy := func(path string) string { return c.Get(path).Header.Get("Content-Security-Policy") }
	for _, path := range []string{
		"/", "/lessons/sampler/look-up", "/playground", "/exam", "/progress", "/join", "/teach",
		c.Console, c.Console + "/projector",
		"/share/sampler/match", "/continue/x/sampler/match", "/embed/_exam", "/embed/sampler/match/more",
	} {
		has(t, path+" "+policy(path), "frame-ancestors 'none'")
	}
	has(t, policy("/embed/sampler"), "default-src 'self'", "!frame-ancestors")
	origins := []string{"https://docs.example", "https://*.example.org"}
	c.Site = webtest.Listen(t, serverWith(t, Options{EmbedOrigins: origins}))
	for _, path := range []string{"/embed", "/embed/sampler", "/embed/sampler/match", "/embed/sampler/nowhere"} {
		has(t, policy(path), "frame-ancestors 'self' https://docs.example https://*.example.org")
	}
	if got := c.Get("/live/_exam/1?guest=" + fixtureToken); got.StatusCode != http.StatusNotFound {
		t.Errorf("a guest's exam got %s", got.Status)
	}
}

func TestAWidgetTakesManifestsAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	clean := webtest.Kite + "---\n" + webtest.KiteCRD
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	install := func(manifests string) webtest.Socket {
		s := v.StartWidget(v.Get("/embed").Text)
		s.WriteJSON(protocol.Message{Manifests: []byte(manifests)})
		return s
	}
	for name, manifests := range map[string]string{
		"clean":        clean,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       string(wide),
		"comments":     "# Ours.\n---\n" + webtest.KiteCRD + "--- # Next\n---\n" + strings.TrimSpace(webtest.Kite),
	} {
		s := install(manifests)
		s.AwaitOutput("kite.example.com/mine created")
		has(t, name+s.Enter("kubectl get kite mine -o yaml"), "colour: rosé")
		s.Send(play.Reset, "")
		s.AwaitOutput("kite.example.com/mine created")
	}
	install("#" + strings.Repeat(" ", 2<<20)).Await("more than 2 MiB")
	install("---x\n").Await("could not be read")
}

func TestAScriptInAWidgetsManifestsMakesItsKindMove(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	v.OpenPlayground().Enter("for part in sample crds operator; " +
		"do curl https://oplab.example/greeting/$part.yaml; echo ---; done > all.yaml")
	manifests := v.Get("/workspace/" + play.PlaygroundID + "/file?path=all.yaml").Text
	s := v.StartWidget(v.Get("/embed").Text)
	s.WriteJSON(protocol.Message{Manifests: []byte(manifests)})
	s.Await("created ConfigMap hello")
}

func TestAMisspeltWidgetSaysWhatExists(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	for path, want := range map[string]string{
		"/embed/smapler":      "no lesson called &#34;smapler&#34;. The lessons are ",
		"/embed/sampler/mach": "no step called &#34;mach&#34;. Its steps are match, look-up, ",
	} {
		got := v.Get(path)
		has(t, got.Status+got.Text, "404", want, "!Go to the map")
	}
}

func TestAWidgetThatMustLoadAgainKeepsItsSettingsAndItsPlace(t *testing.T) {
	t.Parallel()
	server := newLabServer(t)
	v := webtest.Visit(t, server)
	page := v.Get("/embed/sampler?host=https://docs.example&at=guess&done=match&done=gone").Text
	s := v.StartWidget(page)
	s.Await("Guess")
	must(t, server.app.Guests.Drop(find(t, page, `/continue/(\w+)`)))
	s.Await("load /embed/sampler?at=guess&done=match&host=https%3A%2F%2Fdocs.example")
	has(t, v.Get("/embed/sampler?at=gone").Text, "Match them")
	has(t, v.Get("/embed/sampler/match?at=guess").Text, "Match them")
}
