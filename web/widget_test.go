package web

import (
	"html"
	"net/http"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/coder/websocket/wsjson"

	"oplab/internal/lesson/play"
)

const (
	kiteCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kites.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Kite, plural: kites}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`
	kite = "apiVersion: example.com/v1\nkind: Kite\nmetadata: {name: mine}\nspec: {colour: rosé}\n"
)

// touch opens a widget's socket, as its page does at the first touch.
func (v visitor) touch(page string) socket {
	v.t.Helper()
	query := html.UnescapeString(find(v.t, page, `data-query="([^"]+)"`))
	return v.connectTo(find(v.t, page, `data-lesson="([^"]+)"`), find(v.t, page, `data-step="([^"]+)"`)+"?first&"+query)
}

func TestTheLoaderIsAtMost5kB(t *testing.T) {
	got := newVisitor(t, listen(t, newLabServer(t))).get("/embed.js", "Accept-Encoding", "gzip")
	t.Logf("it is %d bytes", len(got.body))
	if len(got.body) > 5000 || got.Header.Get("Content-Encoding") != "gzip" || !strings.Contains(got.Header.Get("Content-Type"), "javascript") {
		t.Errorf("%d bytes, with %v", len(got.body), got.Header)
	}
}

func TestAWidgetHasNoCookieAndNoClusterUntilItIsTouched(t *testing.T) {
	server := newLabServer(t)
	v := newVisitor(t, listen(t, server))
	v.on("sampler", "look-up").enter("kubectl create configmap own")
	page := v.get("/embed/sampler/look-up")
	guest := find(t, page.body, `/continue/(\w+)`)
	if len(page.Cookies()) > 0 || server.guests.Find(guest) != nil {
		t.Errorf("the page set %v, or has a cluster", page.Cookies())
	}
	has(t, v.touch(page.body).enter("kubectl create configmap guests; kubectl get configmaps"), "guests", "!own")
	if server.guests.Find(guest) == nil {
		t.Error("the guest's cluster is somewhere else")
	}
	has(t, v.touch(v.get("/embed/sampler/look-up").body).enter("kubectl get configmaps"), "flag", "!guests")

	link := find(t, page.body, `/continue/[^"]+`)
	has(t, v.get(link).body, "Bring your work over?")
	has(t, v.connectTo("sampler", "look-up").enter("kubectl get configmaps"), "own")
	v.agree(link, v.get(link).body)
	has(t, v.connectTo("sampler", "look-up").enter("kubectl get configmaps"), "guests", "!own")
}

func TestOnlyWidgetsCanBeFramed(t *testing.T) {
	server := newLabServer(t)
	c := newVisitor(t, listen(t, server)).teach("lesson=sampler")
	policy := func(path string) string { return c.get(path).Header.Get("Content-Security-Policy") }
	for _, path := range []string{
		"/", "/lessons/sampler/look-up", "/playground", "/exam", "/progress", "/join", "/teach", c.console, c.console + "/projector",
		"/share/sampler/match", "/continue/x/sampler/match", "/embed/_exam", "/embed/sampler/match/more",
	} {
		has(t, path+" "+policy(path), "frame-ancestors 'none'")
	}
	has(t, policy("/embed/sampler"), "default-src 'self'", "!frame-ancestors")
	server.options.EmbedOrigins = []string{"https://docs.example", "https://*.example.org"}
	for _, path := range []string{"/embed", "/embed/sampler", "/embed/sampler/match", "/embed/sampler/nowhere"} {
		has(t, policy(path), "frame-ancestors 'self' https://docs.example https://*.example.org")
	}
	if got := c.get("/live/_exam/1?guest=" + fixtureToken); got.StatusCode != http.StatusNotFound {
		t.Errorf("a guest's exam got %s", got.Status)
	}
}

func TestAWidgetTakesManifestsAsPeopleSaveThem(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	clean := kite + "---\n" + kiteCRD
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	install := func(manifests string) socket {
		s := v.touch(v.get("/embed").body)
		must(t, wsjson.Write(t.Context(), s.Conn, message{Manifests: []byte(manifests)}))
		return s
	}
	for name, manifests := range map[string]string{
		"clean": clean, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": string(wide),
		"comments": "# Ours.\n---\n" + kiteCRD + "--- # Next\n---\n" + strings.TrimSpace(kite),
	} {
		s := install(manifests)
		s.awaitOutput("kite.example.com/mine created")
		has(t, name+s.enter("kubectl get kite mine -o yaml"), "colour: rosé")
		s.send(play.Reset, "")
		s.awaitOutput("kite.example.com/mine created")
	}
	install("#" + strings.Repeat(" ", 2<<20)).await("more than 2 MiB")
	install("---x\n").await("could not be read")
}

func TestAScriptInAWidgetsManifestsMakesItsKindMove(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	v.inPlayground().enter("for part in sample crds operator; do curl https://oplab.example/greeting/$part.yaml; echo ---; done > all.yaml")
	manifests := v.get("/desk/" + play.PlaygroundID + "/file?path=all.yaml").body
	s := v.touch(v.get("/embed").body)
	must(t, wsjson.Write(t.Context(), s.Conn, message{Manifests: []byte(manifests)}))
	s.await("created ConfigMap hello")
}

func TestAMisspeltWidgetSaysWhatExists(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	for path, want := range map[string]string{
		"/embed/smapler":      "no lesson called &#34;smapler&#34;. The lessons are ",
		"/embed/sampler/mach": "no step called &#34;mach&#34;. Its steps are match, look-up, ",
	} {
		got := v.get(path)
		has(t, got.Status+got.body, "404", want, "!Go to the map")
	}
}

func TestAWidgetThatMustLoadAgainKeepsItsSettingsAndItsPlace(t *testing.T) {
	server := newLabServer(t)
	v := newVisitor(t, listen(t, server))
	page := v.get("/embed/sampler?host=https://docs.example&at=guess&done=match&done=gone").body
	s := v.touch(page)
	s.await("Guess")
	must(t, server.guests.Forget(find(t, page, `/continue/(\w+)`)))
	s.await("load /embed/sampler?at=guess&done=match&host=https%3A%2F%2Fdocs.example")
	has(t, v.get("/embed/sampler?at=gone").body, "Match them")
	has(t, v.get("/embed/sampler/match?at=guess").body, "Match them")
}
