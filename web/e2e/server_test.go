package e2e

import (
	"flag"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"oplab/web"
	"oplab/web/internal/app"
	"oplab/web/internal/webtest"
)

func TestMain(m *testing.M) {
	flag.Parse()
	if !testing.Short() {
		webtest.Main(m)
	}
}

// Almost every test uses these helpers, so they have short names.
var (
	must       = webtest.Must
	has        = webtest.Has
	find       = webtest.Find
	eventually = webtest.Eventually

	builtinCourse = webtest.BuiltinCourse
	// labCourse is small, and its steps start quickly.
	labCourse = webtest.CourseIn("../testdata/course")
)

// newApp serves the built-in course.
func newApp(t *testing.T) *app.App { return webtest.Open(t, builtinCourse(t), webtest.Config()) }

// newLabApp serves labCourse, and so does labAppIn.
func newLabApp(t *testing.T) *app.App { return webtest.Open(t, labCourse(t), webtest.Config()) }

func labAppIn(t *testing.T, data string) *app.App {
	return webtest.Open(t, labCourse(t), configIn(data))
}

// configIn is for a server that keeps its data in a folder.
func configIn(data string) app.Config {
	config := webtest.Config()
	config.Data = data
	return config
}

// kioskConfig is for a kiosk that offers some lessons, and has an address to put in its QR codes.
func kioskConfig(lessons ...string) app.Config {
	config := webtest.Config()
	config.Kiosk = &app.Kiosk{LessonIDs: lessons, Idle: web.KioskIdle}
	config.Site.Public = &url.URL{Scheme: "http", Host: "lab.test"}
	return config
}

// serve returns the URL at which an app is served until the test ends.
func serve(t *testing.T, a *app.App) string { return webtest.Listen(t, a.Handler) }

// proxy is an address that stays the same while a test cuts the network, or replaces the server behind it.
type proxy struct {
	URL string

	t *testing.T
	// server is nil while the network is cut.
	server atomic.Pointer[app.App]
	conns  sync.Map
}

func newProxy(t *testing.T, server *app.App) *proxy {
	p := &proxy{t: t}
	p.server.Store(server)
	site := httptest.NewUnstartedServer(p)
	site.Config.ConnState = func(conn net.Conn, _ http.ConnState) { p.conns.Store(conn, true) }
	site.Start()
	t.Cleanup(site.Close)
	p.URL = site.URL
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	server := p.server.Load()
	if server == nil {
		panic(http.ErrAbortHandler)
	}
	server.Handler.ServeHTTP(w, r)
}

// cut closes every connection, and answers no request until restore is called. The server keeps running.
func (p *proxy) cut() {
	p.server.Store(nil)
	for conn := range p.conns.Range {
		_ = conn.(net.Conn).Close() // The connection may be closed already.
	}
}

// stop cuts the network, and shuts the server down.
func (p *proxy) stop() {
	p.t.Helper()
	server := p.server.Load()
	p.cut()
	must(p.t, server.Close())
}

// restore sends requests to a server again.
func (p *proxy) restore(server *app.App) { p.server.Store(server) }
