package web

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"oplab/web/internal/webtest"
)

// agree presses "Bring it over" on a page that asks whether to replace the visitor's work.
func agree(v webtest.Visitor, link, question string) webtest.Response {
	v.T.Helper()
	return v.Post(link, "version="+find(v.T, question, `name="version" value="([^"]+)"`))
}

// workInWidget makes a ConfigMap in a new widget. It returns the widget's socket, and the link that opens its work.
func workInWidget(v webtest.Visitor) (s webtest.Socket, link string) {
	page := v.Get("/embed/sampler/look-up").Text
	s = v.StartWidget(page)
	s.Enter("kubectl create configmap from-widget")
	return s, find(v.T, page, `/continue/[^"]+`)
}

// listConfigMaps returns what kubectl prints in the visitor's own lesson.
func listConfigMaps(v webtest.Visitor) string {
	return v.Connect("sampler", "look-up").Enter("kubectl get configmaps")
}

func TestASecondClickOnOpenInOperatorLabDoesNothingMore(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	v.Get("/playground")
	widget, link := workInWidget(v)
	var clicks sync.WaitGroup
	for range 2 {
		clicks.Go(func() { has(t, v.Get(link).Text, "Find the colour") })
	}
	clicks.Wait()
	v.Connect("sampler", "look-up").Enter("kubectl create configmap afterwards")
	has(t, v.Get(link).Text, "Find the colour")
	has(t, listConfigMaps(v), "from-widget", "afterwards")

	widget.Enter("kubectl create configmap newer")
	has(t, v.Get(link).Text, "Bring your work over?")
	has(t, listConfigMaps(v), "afterwards", "!newer")
}

func TestAnAnswerReplacesOnlyTheWorkThatItWasAskedAbout(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	own := v.OpenStep("sampler", "look-up")
	own.Enter("kubectl create configmap own")
	_, link := workInWidget(v)
	has(t, v.Post(link, "").Text, "Bring your work over?")

	question := v.Get(link).Text
	own.Enter("kubectl create configmap in-another-tab")
	question = agree(v, link, question).Text
	has(t, question, "Bring your work over?")

	has(t, agree(v, link, v.Get(link).Text).Text, "Find the colour")
	v.Connect("sampler", "look-up").Enter("kubectl create configmap afterwards")
	has(t, agree(v, link, question).Text, "Find the colour")
	has(t, listConfigMaps(v), "from-widget", "afterwards", "!own")
}

func TestOpenInOperatorLabSaysWhenCookiesAreBlocked(t *testing.T) {
	t.Parallel()
	server := newLabServer(t)
	v := webtest.Visit(t, server)
	jar := v.Client.Jar
	v.Client.Jar = nil
	_, link := workInWidget(v)
	got := v.Get(link)
	if got.StatusCode != http.StatusForbidden || !strings.Contains(got.Text, "blocks Operator Lab") {
		t.Fatalf("got %s:\n%s", got.Status, got.Text)
	}
	v.Client.Jar = jar
	v.Get(find(t, got.Text, `/continue/[^"]+`))
	has(t, listConfigMaps(v), "from-widget")
}
