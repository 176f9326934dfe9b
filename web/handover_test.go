package web

import (
	"net/http"
	"strings"
	"sync"
	"testing"
)

// agree presses "Bring it over" on a page that asks.
func (v visitor) agree(link, question string) reply {
	v.t.Helper()
	return v.post(link, "version="+find(v.t, question, `name="version" value="([^"]+)"`))
}

// workInWidget returns the socket of a new widget whose reader has made a ConfigMap, and the link out of it.
func (v visitor) workInWidget() (s socket, link string) {
	page := v.get("/embed/sampler/look-up").body
	s = v.touch(page)
	s.enter("kubectl create configmap from-widget")
	return s, find(v.t, page, `/continue/[^"]+`)
}

func (v visitor) configMaps() string {
	return v.connectTo("sampler", "look-up").enter("kubectl get configmaps")
}

func TestASecondClickOnOpenInOperatorLabDoesNothingMore(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	v.get("/playground")
	widget, link := v.workInWidget()
	var clicks sync.WaitGroup
	for range 2 {
		clicks.Go(func() { has(t, v.get(link).body, "Find the colour") })
	}
	clicks.Wait()
	v.connectTo("sampler", "look-up").enter("kubectl create configmap afterwards")
	has(t, v.get(link).body, "Find the colour")
	has(t, v.configMaps(), "from-widget", "afterwards")

	widget.enter("kubectl create configmap newer")
	has(t, v.get(link).body, "Bring your work over?")
	has(t, v.configMaps(), "afterwards", "!newer")
}

func TestAnAnswerReplacesOnlyTheWorkThatItWasAskedAbout(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	own := v.on("sampler", "look-up")
	own.enter("kubectl create configmap own")
	_, link := v.workInWidget()
	has(t, v.post(link, "").body, "Bring your work over?")

	question := v.get(link).body
	own.enter("kubectl create configmap in-another-tab")
	question = v.agree(link, question).body
	has(t, question, "Bring your work over?")

	has(t, v.agree(link, v.get(link).body).body, "Find the colour")
	v.connectTo("sampler", "look-up").enter("kubectl create configmap afterwards")
	has(t, v.agree(link, question).body, "Find the colour")
	has(t, v.configMaps(), "from-widget", "afterwards", "!own")
}

func TestOpenInOperatorLabSaysWhenCookiesAreBlocked(t *testing.T) {
	server := newLabServer(t)
	v := newVisitor(t, listen(t, server))
	jar := v.client.Jar
	v.client.Jar = nil
	_, link := v.workInWidget()
	got := v.get(link)
	if got.StatusCode != http.StatusForbidden || !strings.Contains(got.body, "blocks Operator Lab") {
		t.Fatalf("got %s:\n%s", got.Status, got.body)
	}
	v.client.Jar = jar
	v.get(find(t, got.body, `/continue/[^"]+`))
	has(t, v.configMaps(), "from-widget")
}
