package web

import (
	"compress/gzip"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/go-logr/logr"
	"go.uber.org/goleak"
	"k8s.io/klog/v2"

	"oplab/internal/lesson/play"
	"oplab/internal/limits/heapfloor"
	"oplab/lessons"
	"oplab/web/internal/live"
)

// flatOut is a speed that no page offers.
const flatOut = "200"

func TestMain(m *testing.M) {
	heapfloor.Reserve()
	klog.SetLogger(logr.Discard())
	live.Speeds[flatOut] = 200
	// Highlighting a lesson's YAML starts this clock, which stops by itself a moment later.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

var course = sync.OnceValues(lessons.Builtin)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the condition never held")
		}
	}
}

func newServer(t testing.TB) *Server {
	c, err := course()
	must(t, err)
	return serverOf(t, c, "")
}

// serverOf builds no start before it is needed.
func serverOf(t testing.TB, c *lessons.Course, data string) *Server {
	s, err := open(Options{Data: data})
	must(t, err)
	s.use(c)
	t.Cleanup(s.Close)
	return s
}

func listen(t testing.TB, handler http.Handler) string {
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)
	return site.URL
}

func tcpAddr(address string) *net.TCPAddr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(address))
}

// visitor is a browser with cookies and no JavaScript.
type visitor struct {
	t      testing.TB
	site   string
	client *http.Client
}

func newVisitor(t testing.TB, site string) visitor {
	jar, err := cookiejar.New(nil)
	must(t, err)
	transport := &http.Transport{}
	t.Cleanup(transport.CloseIdleConnections)
	return visitor{t, site, &http.Client{Jar: jar, Transport: transport}}
}

type reply struct {
	*http.Response
	body string
}

func (v visitor) get(path string, header ...string) reply {
	v.t.Helper()
	return v.request(http.MethodGet, path, "", header...)
}

func (v visitor) request(method, path, body string, header ...string) reply {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, v.site+path, strings.NewReader(body))
	must(v.t, err)
	if len(header) == 2 {
		request.Header.Set(header[0], header[1])
	}
	response, err := v.client.Do(request)
	must(v.t, err)
	defer func() { must(v.t, response.Body.Close()) }()
	answer, err := io.ReadAll(response.Body)
	must(v.t, err)
	return reply{response, string(answer)}
}

type socket struct {
	*websocket.Conn
	t    testing.TB
	step string
}

func (v visitor) connect(step string) socket { return v.connectTo("tour", step) }

func (v visitor) connectTo(lesson, step string) socket {
	v.t.Helper()
	s := v.dial("/live/" + lesson + "/" + step)
	s.step, _, _ = strings.Cut(step, "?")
	return s
}

func (v visitor) dial(path string) socket {
	v.t.Helper()
	conn, _, err := websocket.Dial(v.t.Context(), v.site+path, &websocket.DialOptions{HTTPClient: v.client}) //nolint:bodyclose // Dial owns the body.
	must(v.t, err)
	conn.SetReadLimit(-1)
	v.t.Cleanup(func() { _ = conn.CloseNow() })
	return socket{Conn: conn, t: v.t}
}

func (s socket) send(do, item string) {
	must(s.t, wsjson.Write(s.t.Context(), s.Conn, play.Intent{Do: do, Step: s.step, Item: item}))
}

// await reads updates until one has the text, and returns that update's text.
func (s socket) await(text string) string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	for whole := ""; ; {
		var next update
		if err := wsjson.Read(ctx, s.Conn, &next); err != nil {
			s.t.Fatalf("waiting for %q: %v\nThe last update was:\n%.2000s", text, err, whole)
		}
		if whole = strings.Join(append(next.Fragments, next.URL, next.Say, next.Notice, "load "+next.Load), "\n"); strings.Contains(whole, text) {
			return whole
		}
	}
}

var podButton = regexp.MustCompile(`aria-label="Delete pod ([^"]+)"`)

func podsIn(html string) string {
	var names []string
	for _, match := range podButton.FindAllStringSubmatch(html, -1) {
		names = append(names, match[1])
	}
	return strings.Join(names, " ")
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}

func TestURLs(t *testing.T) {
	v := newVisitor(t, listen(t, newServer(t)))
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
		got := v.get(c.path)
		if got.StatusCode != c.code || !strings.Contains(got.body, c.want) || strings.Contains(got.body, "<script>") {
			t.Errorf("%s: got %d, want %d and %q in:\n%.300s", c.path, got.StatusCode, c.code, c.want, got.body)
		}
		if policy := got.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'self'") {
			t.Errorf("%s: the policy is %q", c.path, policy)
		}
	}
}

func TestAPredictionsAnswerIsNotInThePage(t *testing.T) {
	page := newVisitor(t, listen(t, newServer(t))).get("/lessons/tour/operator-gone").body
	for _, secret := range []string{"option right", "It stayed gone", "Bring the operator back"} {
		if strings.Contains(page, secret) {
			t.Errorf("the page has %q", secret)
		}
	}
}

func TestEachVisitorKeepsAClusterOfTheirOwn(t *testing.T) {
	site := listen(t, newServer(t))
	ada, ben := newVisitor(t, site), newVisitor(t, site)
	const step = "/lessons/tour/self-heal"
	before := podsIn(ada.get(step).body)
	ben.get(step)

	s := ada.connect("self-heal")
	s.send(live.Speed, "4")
	s.send(play.DeletePod, "default/"+strings.Fields(before)[0])
	s.await("Step done.")
	healed := podsIn(ada.get(step).body)
	if healed == before || len(strings.Fields(healed)) != 3 {
		t.Errorf("after healing and a reload, the pods are %s", healed)
	}
	if other := podsIn(ben.get(step).body); other != before {
		t.Errorf("another visitor's pods became %s", other)
	}

	must(t, s.CloseNow())
	ada.get("/lessons/tour/recap", "Sec-Purpose", "prefetch")
	if again := ada.connect("recap").await(step); podsIn(again) != healed {
		t.Errorf("after a dropped connection and a prefetch, the pods are %s", podsIn(again))
	}
	if !strings.Contains(ada.get("/finished/tour").body, "7 steps left") {
		t.Error("the finished step is not counted")
	}
}

func TestBadMessagesGetAnErrorAndChangeNothing(t *testing.T) {
	v := newVisitor(t, listen(t, newServer(t)))
	before := v.get("/lessons/tour/self-heal").body
	s := v.connect("self-heal")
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
		s.await(want)
	}

	_ = s.Write(t.Context(), websocket.MessageText, make([]byte, maxMessageBytes+2)) // The server may hang up first.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for _, data, err := s.Read(ctx); err == nil || ctx.Err() != nil; _, data, err = s.Read(ctx) { // A frame may be on its way.
		if ctx.Err() != nil || strings.Contains(string(data), "could not read") {
			t.Fatal("a message past the limit was accepted")
		}
	}
	if v.get("/lessons/tour/self-heal").body != before {
		t.Error("the page changed")
	}
}

func TestTheSocketRefusesOtherSites(t *testing.T) {
	s := newServer(t)
	site := listen(t, s)
	for _, origin := range []string{"https://other.example", "null", site + ".other.example"} {
		_, response, err := websocket.Dial(t.Context(), site+"/live/tour/recap", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}) //nolint:bodyclose // Dial owns the body.
		if err == nil || response.StatusCode != http.StatusForbidden || len(response.Cookies()) > 0 {
			t.Errorf("%s: got %v", origin, err)
		}
	}
}

func TestAVisitorWhoOutlivesTheServerIsTold(t *testing.T) {
	v := newVisitor(t, listen(t, newServer(t)))
	v.get("/lessons/tour/self-heal")
	v.site = listen(t, newServer(t)) // Cookies ignore the port.
	v.connect("self-heal").await("no longer had your cluster")
}

func TestAFullLabSavesAndDropsThoseWhoHaveLeft(t *testing.T) {
	s := newServer(t)
	s.learners = live.NewLearners(live.Limits{Learners: 2, SessionBytes: 1 << 30}, s.store)
	site := listen(t, s)
	const step = "/lessons/tour/unknown-kind"
	stays, leaves, comes, late := newVisitor(t, site), newVisitor(t, site), newVisitor(t, site), newVisitor(t, site)
	stays.get(step)
	stays.connect("unknown-kind").await(step)
	leaves.get(step)
	leaves.get("/lessons/tour/recap")
	comes.get(step)
	comes.connect("unknown-kind").await(step)

	if got := late.get(step); got.StatusCode != http.StatusServiceUnavailable || !strings.Contains(got.body, "full") {
		t.Errorf("a newcomer to a full lab got %d", got.StatusCode)
	}
	if !strings.Contains(leaves.get("/finished/tour").body, "7 steps left") {
		t.Error("the visitor who left has lost their progress")
	}
}

func TestAStepTransfersAtMost100kB(t *testing.T) {
	v := newVisitor(t, listen(t, newServer(t)))
	total, seen := 0, map[string]bool{}
	fetch := func(path string) string {
		got := v.get(path, "Accept-Encoding", "gzip")
		var head strings.Builder
		must(t, got.Header.Write(&head))
		if total += head.Len() + len(got.body); got.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s", path, got.Status)
		}
		plain, err := gzip.NewReader(strings.NewReader(got.body))
		must(t, err)
		text, err := io.ReadAll(plain)
		must(t, err)
		return string(text)
	}
	for _, match := range regexp.MustCompile(`"(/static/[^"]+)"`).FindAllStringSubmatch(fetch("/lessons/tour/self-heal"), -1) {
		if !seen[match[1]] {
			seen[match[1]] = true
			fetch(match[1])
		}
	}
	_, first, err := v.connect("self-heal").Read(t.Context())
	must(t, err)
	t.Logf("the page and its %d files take %d bytes, and the first update %d before compression", len(seen), total, len(first))
	if total += len(first); total > 100_000 || len(seen) == 0 {
		t.Errorf("%d bytes", total)
	}
}
