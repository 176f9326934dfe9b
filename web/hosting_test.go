package web

import (
	"bytes"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/coder/websocket/wsjson"

	"oplab/internal/lesson/play"
)

func serverWith(t *testing.T, options Options) *Server {
	c, err := labCourse()
	must(t, err)
	s, err := open(options)
	must(t, err)
	s.use(c)
	t.Cleanup(s.Close)
	return s
}

func TestForwardedHeadersCountOnlyFromATrustedProxy(t *testing.T) {
	s := serverWith(t, Options{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}})
	for _, c := range []struct{ peer, hops, want string }{
		{"192.0.2.1:9", "192.0.2.7", "192.0.2.1 http://inside"},
		{"10.0.0.1:9", "192.0.2.7", "192.0.2.7 https://lab.example"},
		{"[::ffff:10.0.0.1]:9", "192.0.2.7:50000", "192.0.2.7 https://lab.example"},
		{"10.0.0.1:9", "192.0.2.66, 192.0.2.7,10.0.0.2", "192.0.2.7 https://lab.example"},
		{"10.0.0.1:9", "192.0.2.66, unknown", "10.0.0.1 https://lab.example"},
		{"10.0.0.1:9", "", "10.0.0.1 https://lab.example"},
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "https://inside/", nil)
		request.TLS, request.RemoteAddr = nil, c.peer
		request.Header = http.Header{"X-Forwarded-For": {c.hops}, "X-Forwarded-Host": {"lab.example"}, "X-Forwarded-Proto": {"https"}}
		got, response := "", httptest.NewRecorder()
		s.atTheDoor(s.visit(func(v *visit) error {
			got = v.address() + " " + s.origin(v)
			return s.giveToken(v)
		})).ServeHTTP(response, request)
		if secure := strings.Contains(response.Header().Get("Set-Cookie"), "Secure"); got != c.want || secure != strings.Contains(c.want, "https") {
			t.Errorf("%s for %q: got %s, and Secure is %t", c.peer, c.hops, got, secure)
		}
	}
}

func TestOnLoopbackForeignNamesAreRefused(t *testing.T) {
	for addr, foreign := range map[string]int{"127.0.0.1:80": http.StatusMisdirectedRequest, "0.0.0.0:80": http.StatusOK} {
		s := serverWith(t, Options{Addr: tcpAddr(addr), URL: "https://lab.example"})
		for host, want := range map[string]int{
			"localhost:80": 200, "127.0.0.1": 200, "[::1]:80": 200, "app.localhost": 200, "LAB.example:443": 200,
			"other.example": foreign, "localhost.other.example": foreign, "lab.example.other.example": foreign,
		} {
			response := httptest.NewRecorder()
			if s.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+host+"/", nil)); response.Code != want {
				t.Errorf("on %s, %s got %d", addr, host, response.Code)
			}
		}
	}
}

// underLab serves a site at /lab, behind a proxy that may strip that. Any request outside it fails the test.
func underLab(t *testing.T, strip bool, options Options) string {
	front := httptest.NewUnstartedServer(nil)
	options.URL = "http://" + front.Listener.Addr().String() + "/lab/"
	var site http.Handler = serverWith(t, options)
	if strip {
		site = http.StripPrefix("/lab", site)
	}
	front.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/lab/") {
			t.Errorf("a request went to %s", r.URL)
		}
		site.ServeHTTP(w, r)
	})
	front.Start()
	t.Cleanup(front.Close)
	return front.URL + "/lab"
}

func TestEveryAddressIsUnderTheSubPath(t *testing.T) {
	for _, strip := range []bool{false, true} {
		v := newVisitor(t, underLab(t, strip, Options{}))
		c := v.teach("lesson=sampler")
		console := strings.TrimPrefix(c.console, "/lab")
		pages := []reply{v.get(console), v.get(console + "/projector"), v.post("/progress/link", ""), newVisitor(t, v.site).join(c.code, ` href="/x`)}
		for _, path := range strings.Fields("/ /lessons/sampler /lessons/sampler/look-up /finished/sampler /playground /glossary /review /embed /share/sampler/guess /nowhere") {
			pages = append(pages, v.get(path))
		}
		for _, page := range pages {
			for _, address := range regexp.MustCompile(`="(/[^"]*)"|127\.0\.0\.1:\d+(/[^"<]*)`).FindAllStringSubmatch(page.body, -1) {
				if path := address[1] + address[2]; !strings.HasPrefix(path+"/", "/lab/") || strings.HasPrefix(path, "/lab/lab") {
					t.Errorf("%s has %s", page.Request.URL, address[0])
				}
			}
		}
		has(t, pages[3].body, "href=&#34;/x")
		has(t, v.get("/playground").Header.Get("Set-Cookie"), "Path=/lab;")
		has(t, v.post(kubeconfigURL, "").body, "/lab/k8s")
	}
}

func TestALabAWidgetAndAKioskWorkUnderASubPath(t *testing.T) {
	b, site := launchStrict(t), underLab(t, false, Options{})
	b.do(chromedp.Navigate(site + "/lessons/kite-lab"))
	b.click("#next")
	b.sees(".cm-content", "Write the CRD here")
	b.until(`location.pathname.startsWith("/lab/lessons/kite-lab/")`)
	b.click(frontConsole)
	b.run("kubectl get nodes")
	b.prints("dev-worker2")

	b.do(chromedp.Navigate(site + "/share/sampler/guess"))
	b.widget("oplab-lesson").sees("#title", "")

	b.do(chromedp.Navigate(underLab(t, false, Options{Kiosk: &Kiosk{Lessons: []string{"sampler"}}}) + "/"))
	b.click("#onward")
	b.sees("h1", "Pick a lesson")
}

func TestTheLogAndTheMetricsHaveRoutesAndNoSecrets(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged) // slog's default handler writes here too.
	defer log.SetOutput(os.Stderr)
	defer slog.SetLogLoggerLevel(slog.SetLogLoggerLevel(slog.LevelDebug))
	s := newLabServer(t)
	s.router.Get("/broken", func(http.ResponseWriter, *http.Request) { panic("broken") })
	site := httptest.NewServer(s)
	v := newVisitor(t, site.URL)
	token := v.get("/playground").Cookies()[0].Value
	link := find(t, v.post("/progress/link", "").body, `/progress/link/(\w+)`)
	v.get("/progress/link/" + link)
	v.get("/progress/link/" + link + "/more")
	v.get("/desk/sampler/file?guest=" + token)
	has(t, v.get("/broken").body, "The fault is ours")
	site.Close()

	metrics := newVisitor(t, listen(t, s.Metrics())).get("/").body
	has(t, metrics, `oplab_requests_total{code="200",route="/progress/link/{code}"} 1`, `code="500",route="/broken"`, "oplab_learners 1", "go_goroutines", "!"+link)
	log.SetOutput(os.Stderr)
	has(t, logged.String(), "route=/progress/link/{code} status=200", "a request failed", "!"+link, "!"+token)
}

func TestAnIdlePageSleepsAndWakesWithItsCluster(t *testing.T) {
	s := newLabServer(t)
	site := listen(t, s)
	c := newVisitor(t, site).teach("lesson=sampler")
	ada, connected, member := newVisitor(t, site), newVisitor(t, site), c.admits("Ben").on("sampler", "look-up")
	page, widget := ada.inPlayground(), ada.touch(ada.get("/embed").body)
	for _, each := range []socket{page, widget, member} {
		each.enter("kubectl create configmap kept")
	}
	connected.get("/playground")
	connected.post(kubeconfigURL, "")
	if s.sweep(); s.learners.Count() != 3 {
		t.Fatalf("only %d learners are left", s.learners.Count())
	}

	for deadline := time.Now().Add(time.Minute); s.learners.Count() > 2 && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		s.dropIdle(0)
	}
	for next := (update{}); !next.Asleep; {
		must(t, wsjson.Read(t.Context(), page.Conn, &next))
	}
	for _, each := range []socket{widget, member, ada.connectTo(play.PlaygroundID, "play")} {
		has(t, each.enter("kubectl get configmaps"), "kept")
	}
}

func TestWhatIsTypedIntoASleepingPageIsCarriedOut(t *testing.T) {
	b, s := launch(t, 1440, 900, false), newLabServer(t)
	b.do(chromedp.Navigate(listen(t, s) + "/playground"))
	b.click(frontConsole)
	b.run("kubectl create configmap kept")
	b.prints("kept created")
	b.atPrompt("$ ")
	for s.learners.Count() > 0 {
		s.dropIdle(0)
	}
	if time.Sleep(time.Second); s.learners.Count() > 0 {
		t.Error("the page woke by itself")
	}
	b.run("kubectl get configmap kept -o name")
	b.prints("configmap/kept")
	b.counts(".offline", 0)
}

func TestAPageThatWakesIntoAFullLabIsToldSo(t *testing.T) {
	s := serverWith(t, Options{MaxLearners: 1})
	ada := newVisitor(t, listen(t, s))
	ada.inPlayground().enter("true")
	for s.learners.Count() > 0 {
		s.dropIdle(0)
	}
	newVisitor(t, ada.site).inPlayground().enter("true")
	_, _, err := ada.connectTo(play.PlaygroundID, "play").Read(t.Context())
	has(t, fmt.Sprint(err), "The lab is full")
}

func TestAFullLabTurnsNewcomersAwayPolitely(t *testing.T) {
	b, axe, s := launch(t, 390, 800, true), readAxe(t), serverWith(t, Options{MaxLearners: 1})
	ada := newVisitor(t, listen(t, s))
	page := ada.inPlayground()
	page.enter("kubectl create configmap kept")
	must(t, page.CloseNow())
	b.do(chromedp.Navigate(ada.site + "/playground"))
	b.sees("h1", "The lab is full")
	b.audit(axe, "full")
	has(t, fmt.Sprint(newVisitor(t, ada.site).get("/playground").Header), "Refresh:[30]", "Retry-After:[30]")
	has(t, ada.inPlayground().enter("kubectl get configmaps"), "kept")
}
