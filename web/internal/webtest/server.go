package webtest

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"oplab/internal/lesson/play"
	"oplab/lessons"
	"oplab/web/internal/address"
	"oplab/web/internal/app"
	"oplab/web/internal/handlers"
	"oplab/web/internal/learners"
)

// BuiltinCourse returns the course that is built into the program. All tests share it.
var BuiltinCourse = loadOnce(lessons.Builtin)

// CourseIn returns a function that gives the course in a folder. The folder is read only once.
func CourseIn(dir string) func(testing.TB) *lessons.Course {
	return loadOnce(func() (*lessons.Course, error) { return lessons.Load(os.DirFS(dir)) })
}

func loadOnce(load func() (*lessons.Course, error)) func(testing.TB) *lessons.Course {
	load = sync.OnceValues(load)
	return func(t testing.TB) *lessons.Course {
		t.Helper()
		course, err := load()
		Must(t, err)
		return course
	}
}

// Config returns the configuration of a server that keeps its data in memory, and has room for any test.
func Config() app.Config {
	return app.Config{
		Site:    address.Site{Public: &url.URL{}},
		Limits:  learners.Limits{Learners: 2000, SessionBytes: 4 << 30, WorkerBytes: 2 << 30},
		Idle:    30 * time.Minute,
		Keep:    365 * 24 * time.Hour,
		MaxData: 4 << 30,
	}
}

// Open starts an app, which is closed when the test ends. Unlike web.New, it builds a step's starting cluster only
// when a visitor asks for that step.
func Open(t testing.TB, course *lessons.Course, config app.Config) *app.App {
	t.Helper()
	described := &play.Course{}
	course.Describe(described)
	a, err := app.Open(config, described, handlers.New)
	Must(t, err)
	t.Cleanup(func() { _ = a.Close() }) // Some tests break the database on purpose.
	return a
}

// Listen serves a handler on loopback until the test ends, and returns its URL.
func Listen(t testing.TB, handler http.Handler) string {
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)
	return site.URL
}

// ListenUnderLab serves a site under the path /lab, and returns its URL. newSite is given that URL. With strip, the
// site is behind a proxy that removes /lab from each path. A request for any other path fails the test.
func ListenUnderLab(t testing.TB, strip bool, newSite func(url string) http.Handler) string {
	proxy := httptest.NewUnstartedServer(nil)
	siteURL := "http://" + proxy.Listener.Addr().String() + "/lab"
	site := newSite(siteURL)
	if strip {
		site = http.StripPrefix("/lab", site)
	}
	proxy.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/lab/") {
			t.Errorf("a request went to %s", r.URL)
		}
		site.ServeHTTP(w, r)
	})
	proxy.Start()
	t.Cleanup(proxy.Close)
	return siteURL
}

// DropIdleUntil treats every learner as idle, until no more than some number of them are in memory.
func DropIdleUntil(t testing.TB, a *app.App, left int) {
	t.Helper()
	Eventually(t, func() bool {
		a.DropIdle(0)
		return a.Learners.Count() <= left
	})
}
