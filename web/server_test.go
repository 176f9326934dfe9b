package web

import (
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
	"oplab/web/internal/protocol"
	"oplab/web/internal/webtest"
)

func TestURLs(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newServer(t))
	for _, c := range []struct {
		path string
		code int
		want string
	}{
		{"/", 200, ">0 of "},
		{"/healthz", 200, "ok"},
		{"/lessons/tour", 200, "Ask for something new"},
		{"/lessons/tour/operator-gone/", 200, "Now take the operator away"},
		{"/lessons/tour/nowhere", 404, "The tour has no step called &#34;nowhere&#34;."},
		{"/lessons/tour", 200, "Now take the operator away"},
		{"/lessons/%3Cscript%3E/x", 404, "There is no lesson called"},
		{"/lessons/tour/recap/more", 404, "There is no page at this address."},
		{"/static/old/css", 404, ""},
		{"/static/old/../../go.mod", 404, ""},
		{"/live/tour/recap", 426, ""},
	} {
		got := v.Get(c.path)
		if got.StatusCode != c.code || !strings.Contains(got.Text, c.want) || strings.Contains(got.Text, "<script>") {
			t.Errorf("%s: got %d, want %d and %q in:\n%.300s", c.path, got.StatusCode, c.code, c.want, got.Text)
		}
		if policy := got.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'self'") {
			t.Errorf("%s: the policy is %q", c.path, policy)
		}
	}
}

func TestAPredictionsAnswerIsNotInThePage(t *testing.T) {
	t.Parallel()
	page := webtest.Visit(t, newServer(t)).Get("/lessons/tour/operator-gone").Text
	for _, secret := range []string{"option right", "It stayed gone", "Bring the operator back"} {
		if strings.Contains(page, secret) {
			t.Errorf("the page has %q", secret)
		}
	}
}

func TestEachVisitorKeepsAClusterOfTheirOwn(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, newServer(t))
	ada, ben := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	const step = "/lessons/tour/self-heal"
	before := podsIn(ada.Get(step).Text)
	ben.Get(step)

	s := ada.Connect("tour", "self-heal")
	s.Send(controls.Speed, "4")
	s.Send(play.DeletePod, "default/"+strings.Fields(before)[0])
	s.Await("Step done.")
	healed := podsIn(ada.Get(step).Text)
	if healed == before || len(strings.Fields(healed)) != 3 {
		t.Errorf("after healing and a reload, the pods are %s", healed)
	}
	if other := podsIn(ben.Get(step).Text); other != before {
		t.Errorf("another visitor's pods became %s", other)
	}

	must(t, s.CloseNow())
	ada.Get("/lessons/tour/recap", "Sec-Purpose", "prefetch")
	if again := ada.Connect("tour", "recap").Await(step); podsIn(again) != healed {
		t.Errorf("after a dropped connection and a prefetch, the pods are %s", podsIn(again))
	}
	if !strings.Contains(ada.Get("/finished/tour").Text, "7 steps left") {
		t.Error("the finished step is not counted")
	}
}

func TestBadMessagesGetAnErrorAndChangeNothing(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newServer(t))
	before := v.Get("/lessons/tour/self-heal").Text
	s := v.Connect("tour", "self-heal")
	for message, want := range map[string]string{
		``:                                    "could not read",
		`{"do":`:                              "could not read",
		`[]`:                                  "could not read",
		`{"do":7}`:                            "could not read",
		`{"do":"hint","run":"ls"}`:            "could not read",
		`{"do":"pause"} {"do":"x"}`:           "could not read",
		"\xff\xfe":                            "could not read",
		`{"do":"speed","item":"1e9"}`:         `no speed called "1e9"`,
		`{"do":"reset","step":"old"}`:         "another step",
		`{"do":"explode","step":"self-heal"}`: `no action called "explode"`,
		`{"do":"delete-pod","step":"self-heal","item":"default/*"}`: `no pod called "*"`,
	} {
		must(t, s.Write(t.Context(), websocket.MessageBinary, []byte(message)))
		s.Await(want)
	}

	// The server may close the socket before the whole message has been written.
	_ = s.Write(t.Context(), websocket.MessageText, make([]byte, protocol.MaxLongMessage+2))
	ctx, cancel := context.WithTimeout(t.Context(), webtest.Timeout)
	defer cancel()
	for closed := false; !closed; { // Frames that were sent earlier may arrive before the socket closes.
		_, data, err := s.Read(ctx)
		closed = err != nil
		if ctx.Err() != nil || strings.Contains(string(data), "could not read") {
			t.Fatal("a message past the limit was accepted")
		}
	}
	if v.Get("/lessons/tour/self-heal").Text != before {
		t.Error("the page changed")
	}
}

func TestTheSocketRefusesOtherSites(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, newServer(t))
	for _, origin := range []string{"https://other.example", "null", site + ".other.example"} {
		options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}
		//nolint:bodyclose // Dial owns the body.
		_, response, err := websocket.Dial(t.Context(), site+"/live/tour/recap", options)
		if err == nil || response.StatusCode != http.StatusForbidden || len(response.Cookies()) > 0 {
			t.Errorf("%s: got %v", origin, err)
		}
	}
}

func TestAVisitorWhoOutlivesTheServerIsTold(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newServer(t))
	v.Get("/lessons/tour/self-heal")
	v.Site = webtest.Listen(t, newServer(t)) // Cookies ignore the port.
	v.Connect("tour", "self-heal").Await("no longer had your cluster")
}

func TestAFullLabSavesAndDropsThoseWhoHaveLeft(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, serverOf(t, builtinCourse(t), Options{MaxLearners: 2}))
	const step = "/lessons/tour/unknown-kind"
	stays, leaves := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	comes, late := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	stays.Get(step)
	stays.Connect("tour", "unknown-kind").Await(step)
	leaves.Get(step)
	leaves.Get("/lessons/tour/recap")
	comes.Get(step)
	comes.Connect("tour", "unknown-kind").Await(step)

	if got := late.Get(step); got.StatusCode != http.StatusServiceUnavailable || !strings.Contains(got.Text, "full") {
		t.Errorf("a newcomer to a full lab got %d", got.StatusCode)
	}
	if !strings.Contains(leaves.Get("/finished/tour").Text, "7 steps left") {
		t.Error("the visitor who left has lost their progress")
	}
}

func TestAStepTransfersAtMost100kB(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newServer(t))
	total, seen := 0, map[string]bool{}
	fetch := func(path string) string {
		got := v.Get(path, "Accept-Encoding", "gzip")
		var head strings.Builder
		must(t, got.Header.Write(&head))
		total += head.Len() + len(got.Text)
		if got.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s", path, got.Status)
		}
		plain, err := gzip.NewReader(strings.NewReader(got.Text))
		must(t, err)
		text, err := io.ReadAll(plain)
		must(t, err)
		return string(text)
	}
	page := fetch("/lessons/tour/self-heal")
	for _, match := range regexp.MustCompile(`"(/static/[^"]+)"`).FindAllStringSubmatch(page, -1) {
		if !seen[match[1]] {
			seen[match[1]] = true
			fetch(match[1])
		}
	}
	_, first, err := v.Connect("tour", "self-heal").Read(t.Context())
	must(t, err)
	t.Logf("the page and its %d files take %d bytes, and the first update %d before compression",
		len(seen), total, len(first))
	total += len(first)
	if total > 100_000 || len(seen) == 0 {
		t.Errorf("%d bytes", total)
	}
}
