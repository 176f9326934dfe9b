package web

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	"github.com/coder/websocket/wsjson"

	"github.com/go-chi/chi/v5"

	"oplab/internal/lesson/play"
	"oplab/web/internal/protocol"
	"oplab/web/internal/request"
	"oplab/web/internal/webtest"
)

func TestForwardedHeadersCountOnlyFromATrustedProxy(t *testing.T) {
	t.Parallel()
	s := serverWith(t, Options{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}})
	addRoute(s, "/sender", request.Handler(s.app, request.Visitor, func(r *request.Request) error {
		err := r.GiveToken()
		_, _ = io.WriteString(r.W, r.Address()+" "+r.Origin()) // A recorder cannot fail.
		return err
	}))
	for _, c := range []struct{ peer, hops, want string }{
		{"192.0.2.1:9", "192.0.2.7", "192.0.2.1 http://inside"},
		{"10.0.0.1:9", "192.0.2.7", "192.0.2.7 https://lab.example"},
		{"[::ffff:10.0.0.1]:9", "192.0.2.7:50000", "192.0.2.7 https://lab.example"},
		{"10.0.0.1:9", "192.0.2.66, 192.0.2.7,10.0.0.2", "192.0.2.7 https://lab.example"},
		{"10.0.0.1:9", "192.0.2.66, unknown", "10.0.0.1 https://lab.example"},
		{"10.0.0.1:9", "", "10.0.0.1 https://lab.example"},
	} {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "https://inside/sender", nil)
		r.TLS = nil
		r.RemoteAddr = c.peer
		r.Header = http.Header{
			"X-Forwarded-For":   {c.hops},
			"X-Forwarded-Host":  {"lab.example"},
			"X-Forwarded-Proto": {"https"},
		}
		response := httptest.NewRecorder()
		s.ServeHTTP(response, r)
		got := response.Body.String()
		secure := strings.Contains(response.Header().Get("Set-Cookie"), "Secure")
		if got != c.want || secure != strings.Contains(c.want, "https") {
			t.Errorf("%s for %q: got %s, and Secure is %t", c.peer, c.hops, got, secure)
		}
	}
}

func TestOnLoopbackForeignNamesAreRefused(t *testing.T) {
	t.Parallel()
	for addr, foreign := range map[string]int{
		"127.0.0.1:80": http.StatusMisdirectedRequest,
		"0.0.0.0:80":   http.StatusOK,
	} {
		s := serverWith(t, Options{Addr: tcpAddr(addr), URL: "https://lab.example"})
		for host, want := range map[string]int{
			"localhost:80": 200, "127.0.0.1": 200, "[::1]:80": 200, "app.localhost": 200, "LAB.example:443": 200,
			"other.example": foreign, "localhost.other.example": foreign, "lab.example.other.example": foreign,
		} {
			if got := statusOf(t, s, "http://"+host+"/"); got != want {
				t.Errorf("on %s, %s got %d", addr, host, got)
			}
		}
	}
}

// addRoute gives a server one more route. Call it before the server gets any request.
func addRoute(s *Server, path string, handler http.HandlerFunc) {
	s.app.Handler.(chi.Router).Get(path, handler)
}

func TestEveryAddressIsUnderTheSubPath(t *testing.T) {
	t.Parallel()
	ownAddress := regexp.MustCompile(`="(/[^"]*)"|127\.0\.0\.1:\d+(/[^"<]*)`)
	newSite := func(url string) http.Handler { return serverWith(t, Options{URL: url + "/"}) }
	for _, strip := range []bool{false, true} {
		v := webtest.NewVisitor(t, webtest.ListenUnderLab(t, strip, newSite))
		c := v.CreateClass("lesson=sampler")
		console := strings.TrimPrefix(c.Console, "/lab")
		joined := webtest.NewVisitor(t, v.Site).Join(c.Code, ` href="/x`)
		pages := []webtest.Response{v.Get(console), v.Get(console + "/projector"), v.Post("/progress/link", ""), joined}
		for _, path := range []string{
			"/", "/lessons/sampler", "/lessons/sampler/look-up", "/finished/sampler", "/playground", "/glossary",
			"/review", "/embed", "/share/sampler/guess", "/nowhere",
		} {
			pages = append(pages, v.Get(path))
		}
		for _, page := range pages {
			for _, address := range ownAddress.FindAllStringSubmatch(page.Text, -1) {
				path := address[1] + address[2]
				if !strings.HasPrefix(path+"/", "/lab/") || strings.HasPrefix(path, "/lab/lab") {
					t.Errorf("%s has %s", page.Request.URL, address[0])
				}
			}
		}
		has(t, joined.Text, "href=&#34;/x")
		has(t, v.Get("/playground").Header.Get("Set-Cookie"), "Path=/lab;")
		has(t, v.Post(kubeconfigURL, "").Text, "/lab/k8s")
	}
}

func TestTheLogAndTheMetricsHaveRoutesAndNoSecrets(t *testing.T) {
	logged := captureLog(t)
	defer slog.SetLogLoggerLevel(slog.SetLogLoggerLevel(slog.LevelDebug))
	s := newLabServer(t)
	addRoute(s, "/broken", func(http.ResponseWriter, *http.Request) { panic("broken") })
	site := httptest.NewServer(s)
	v := webtest.NewVisitor(t, site.URL)
	token := v.Get("/playground").Cookies()[0].Value
	link := find(t, v.Post("/progress/link", "").Text, `/progress/link/(\w+)`)
	v.Get("/progress/link/" + link)
	v.Get("/progress/link/" + link + "/more")
	v.Get("/workspace/sampler/file?guest=" + token)
	has(t, v.Get("/broken").Text, "The fault is ours")
	site.Close()

	metrics := webtest.Visit(t, s.Metrics()).Get("/").Text
	has(t, metrics, `oplab_requests_total{code="200",route="/progress/link/{code}"} 1`, `code="500",route="/broken"`)
	has(t, metrics, "oplab_learners 1", "go_goroutines", "!"+link)
	has(t, logged.String(), "route=/progress/link/{code} status=200", "a request failed", "!"+link, "!"+token)
}

func TestAnIdlePageSleepsAndWakesWithItsCluster(t *testing.T) {
	t.Parallel()
	s := newLabServer(t)
	site := webtest.Listen(t, s)
	c := webtest.NewVisitor(t, site).CreateClass("lesson=sampler")
	member := c.Admit("Ben").OpenStep("sampler", "look-up")
	ada, connected := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	page := ada.OpenPlayground()
	widget := ada.StartWidget(ada.Get("/embed").Text)
	for _, each := range []webtest.Socket{page, widget, member} {
		each.Enter("kubectl create configmap kept")
	}
	connected.Get("/playground")
	connected.Post(kubeconfigURL, "")
	s.app.DropIdle(s.app.Idle)
	if s.app.Learners.Count() != 3 {
		t.Fatalf("only %d learners are left", s.app.Learners.Count())
	}

	webtest.DropIdleUntil(t, s.app, 2)
	var next protocol.Update
	for !next.Asleep {
		must(t, wsjson.Read(t.Context(), page.Conn, &next))
	}
	for _, each := range []webtest.Socket{widget, member, ada.Connect(play.PlaygroundID, "play")} {
		has(t, each.Enter("kubectl get configmaps"), "kept")
	}
}

func TestAPageThatWakesIntoAFullLabIsToldSo(t *testing.T) {
	t.Parallel()
	s := serverWith(t, Options{MaxLearners: 1})
	ada := webtest.Visit(t, s)
	ada.OpenPlayground().Enter("true")
	webtest.DropIdleUntil(t, s.app, 0)
	webtest.NewVisitor(t, ada.Site).OpenPlayground().Enter("true")
	_, _, err := ada.Connect(play.PlaygroundID, "play").Read(t.Context())
	has(t, fmt.Sprint(err), "The lab is full")
}
