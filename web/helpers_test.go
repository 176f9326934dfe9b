package web

import (
	"bytes"
	"database/sql"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"oplab/lessons"
	"oplab/web/internal/store"
	"oplab/web/internal/webtest"
)

// The tests of this package use HTTP and sockets. The tests that need a browser are in e2e.

func TestMain(m *testing.M) { webtest.Main(m) }

// Almost every test uses these helpers, so they have short names.
var (
	must       = webtest.Must
	has        = webtest.Has
	find       = webtest.Find
	eventually = webtest.Eventually

	builtinCourse = webtest.BuiltinCourse
	// labCourse is small, and its steps start quickly.
	labCourse = webtest.CourseIn("testdata/course")
)

// fixtureToken is the cookie of the learner in testdata's databases. Other tests use it to know a learner's id.
const fixtureToken = "FIXTUREFIXTUREFIXTUREFIXTURE"

// serverOf is like [New], but builds a step's starting cluster only when a visitor asks for that step.
func serverOf(t testing.TB, course *lessons.Course, options Options) *Server {
	t.Helper()
	config, err := options.WithDefaults().config()
	must(t, err)
	return &Server{webtest.Open(t, course, config)}
}

// newServer serves the built-in course.
func newServer(t testing.TB) *Server { return serverOf(t, builtinCourse(t), Options{}) }

// serverWith serves labCourse, as do newLabServer and labServerIn.
func serverWith(t testing.TB, options Options) *Server { return serverOf(t, labCourse(t), options) }

func newLabServer(t testing.TB) *Server { return serverWith(t, Options{}) }

func labServerIn(t testing.TB, data string) *Server { return serverWith(t, Options{Data: data}) }

func tcpAddr(address string) *net.TCPAddr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(address))
}

// statusOf returns the status with which a server answers a GET. It uses no network.
func statusOf(t testing.TB, s *Server, target string) int {
	response := httptest.NewRecorder()
	s.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil))
	return response.Code
}

// execSQL runs statements in the database of a data folder, as another program would.
func execSQL(t testing.TB, data, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(data, store.FileName)+"?_pragma=busy_timeout(5000)")
	must(t, err)
	_, err = db.ExecContext(t.Context(), statements)
	must(t, err)
	must(t, db.Close())
}

// logBuffer is safe for concurrent use.
type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// captureLog collects what log and slog write until the test ends. The log is global, so the test cannot be parallel.
func captureLog(t testing.TB) *logBuffer {
	logged := &logBuffer{}
	previous := log.Writer()
	log.SetOutput(logged)
	t.Cleanup(func() { log.SetOutput(previous) })
	return logged
}

var podButton = regexp.MustCompile(`aria-label="Delete pod ([^"]+)"`)

// podsIn returns the names of the pods that some HTML offers to delete, with spaces between them.
func podsIn(html string) string {
	var names []string
	for _, match := range podButton.FindAllStringSubmatch(html, -1) {
		names = append(names, match[1])
	}
	return strings.Join(names, " ")
}

// liveHeap returns the bytes that the whole process holds, so a test that calls it cannot be parallel.
func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // The second collection empties each sync.Pool.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}
