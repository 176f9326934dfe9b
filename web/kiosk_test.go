package web

import (
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-chi/httprate"

	"oplab/internal/lesson/play"
	"oplab/web/internal/mode"
	"oplab/web/internal/webtest"
)

// kioskOptions are for a kiosk that offers some lessons, and has an address to put in its QR codes.
func kioskOptions(lessons ...string) Options {
	return Options{Kiosk: &Kiosk{Lessons: lessons}, URL: "http://lab.test"}
}

func TestAKioskVisitorFindsNothingOfTheOneBefore(t *testing.T) {
	t.Parallel()
	options := kioskOptions("sampler")
	options.Data = t.TempDir()
	screen := webtest.Visit(t, serverWith(t, options))
	s := screen.OpenStep("sampler", "match")
	s.Send(play.Solve, "")
	s.Await("Step done.")
	s = screen.OpenStep("sampler", "look-up")
	s.Enter("secret=hunter2; echo hunter2 > notes.txt; kubectl create configmap hunter2")
	has(t, screen.Get("/kiosk").Text, "Continue")
	site, err := url.Parse(screen.Site)
	must(t, err)
	oldCookie := screen.Client.Jar.Cookies(site)[0].String()
	oldCode := find(t, screen.Get("/kiosk").Text, `/continue/[^"]+`)

	has(t, screen.Get("/").Text, "Touch to try it")
	s.Await("load /")
	has(t, screen.Get("/kiosk").Text, "!Continue", "!"+oldCode)
	has(t, screen.Get("/lessons/sampler").Text, "Match them", "!Step done")
	output := screen.OpenStep("sampler", "look-up").Enter("echo $secret; history; ls; kubectl get configmaps")
	has(t, output, "flag", "!hunter2", "!notes.txt")
	has(t, webtest.NewVisitor(t, screen.Site).Get("/kiosk", "Cookie", oldCookie).Text, "!Continue")
	execSQL(t, options.Data, `CREATE TABLE proof (n CHECK (n = 0));
		INSERT INTO proof SELECT count(*) FROM lessons UNION SELECT count(*) FROM steps`)
	has(t, webtest.NewVisitor(t, screen.Site).Get(oldCode).Text, "Match them", "!Step done")
}

func TestAKioskOffersOnlyItsLessonsAndNoWayOut(t *testing.T) {
	t.Parallel()
	server := serverOf(t, builtinCourse(t), kioskOptions())
	screen := webtest.Visit(t, server)
	has(t, screen.Get("/kiosk").Text, `id="lesson-tour"`)
	for _, lesson := range server.app.Course().Lessons() {
		got := screen.Get("/kiosk")
		if offered := strings.Contains(got.Text, `id="lesson-`+lesson.ID+`"`); offered == lesson.NeedsTyping() {
			t.Errorf("%s: offered is %v", lesson.ID, offered)
		} else if !offered && screen.Get("/lessons/"+lesson.ID).StatusCode != http.StatusNotFound {
			t.Errorf("%s opens", lesson.ID)
		}
	}
	recap := screen.Get("/lessons/tour/recap").Text
	has(t, recap, "Start over", `!href="http`, "!Embed this", "!/glossary", `!target="_blank`)
	for _, path := range []string{
		"/playground", "/exam", "/teach", "/join", "/progress", "/glossary", "/share/tour/recap",
	} {
		if got := screen.Get(path).Request.URL.Path; got != "/kiosk" {
			t.Errorf("%s leads to %s", path, got)
		}
	}
	if got := screen.Get("/nowhere").Header.Get("Refresh"); !strings.HasSuffix(got, "url=/") {
		t.Errorf("an error page stays, with %q", got)
	}
}

func TestAPhoneTakesACopyOfTheVisitorsWork(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, serverWith(t, kioskOptions("sampler")))
	screen, phone := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	s := screen.OpenStep("sampler", "look-up")
	s.Enter("echo mine > notes.txt; kubectl create configmap mine")
	code := find(t, screen.Get("/lessons/sampler").Text, `data-address="http://lab.test([^"]+)"`)
	has(t, phone.Get(code).Text, "Find the colour", "!Start over")

	s.Enter("kubectl create configmap later")
	has(t, phone.Get(code).Text, "Bring your work over?")
	screen.Get("/")
	output := phone.Connect("sampler", "look-up").Enter("kubectl get configmaps; wc -c notes.txt")
	has(t, output, "mine", "5 notes.txt", "!later")
	has(t, phone.Get("/").Text, "Fly a kite")
}

func TestTheScreenNeverBecomesSomeonesOwnDevice(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, serverWith(t, kioskOptions("sampler")))
	screen, phone := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	screen.OpenStep("sampler", "look-up").Enter("echo mine > notes.txt")
	code := find(t, screen.Get("/kiosk").Text, `/continue/[^"]+`)
	for _, path := range []string{
		code, "/continue/gone/sampler/match", "/continue/gone/typo/x", "/embed", "/embed/sampler",
	} {
		has(t, screen.Get(path).Text, "Pick a lesson")
	}

	// A phone that has looked at the kiosk's address can still scan the screen's code.
	has(t, phone.Get("/").Text, "Touch to try it")
	has(t, phone.Get(code).Text, "Find the colour", "!Start over")
	has(t, screen.Get("/").Text, "Touch to try it")
}

func TestEveryKioskPageForbidsDownloadsDialogsAndWindows(t *testing.T) {
	t.Parallel()
	screen := webtest.Visit(t, serverWith(t, kioskOptions("sampler")))
	for _, path := range []string{
		"/", "/kiosk", "/lessons/sampler/look-up", "/lessons/sampler/typo", "/workspace/gone/file",
	} {
		got := screen.Get(path)
		policy := strings.Join(got.Header.Values("Content-Security-Policy"), ", ")
		has(t, path+policy, "default-src 'self'", "sandbox ", "!allow-downloads", "!allow-modals", "!allow-popups")
		startsOver := strings.HasSuffix(got.Header.Get("Refresh"), "url=/")
		if startsOver != (got.StatusCode != http.StatusOK) {
			t.Errorf("%s has status %d, and Refresh %q", path, got.StatusCode, got.Header.Get("Refresh"))
		}
	}
}

func TestTheServerForgetsAVisitorWhosePageIsStuck(t *testing.T) {
	t.Parallel()
	options := kioskOptions("sampler")
	s := webtest.Visit(t, serverWith(t, options)).OpenStep("sampler", "look-up")
	s.Send(mode.KioskTouched, "")
	s.Enter("echo hunter2 > notes.txt")

	// This server waits only 50 ms for a silent page, so the visitor does their work before the socket opens.
	options.Kiosk.Idle = 50*time.Millisecond - mode.KioskGrace
	screen := webtest.Visit(t, serverWith(t, options))
	screen.Get("/lessons/sampler/look-up")
	has(t, screen.SaveFile("sampler", "notes.txt", "hunter2").Status, "200")
	has(t, screen.Get("/kiosk").Text, "Continue")
	screen.Connect("sampler", "look-up").Await("load /")
	has(t, screen.Get("/kiosk").Text, "!Continue")
}

func TestAThousandKioskResetsLeaveMemoryFlat(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector's own memory is not flat")
	}
	server := serverOf(t, builtinCourse(t), kioskOptions())
	server.app.Newcomers = httprate.NewRateLimiter(1<<30, 1<<40) // No screen is reset this often.
	site := webtest.Listen(t, server)
	visit := func(t *testing.T, screen webtest.Visitor) {
		screen.T = t // The subtest closes the sockets when it ends.
		screen.Get("/")
		screen.Connect(play.ShowcaseID, "heal?first").Await("shop")
		pod := strings.Fields(podsIn(screen.Get("/lessons/tour/self-heal").Text))[0]
		s := screen.Connect("tour", "self-heal")
		s.Send(play.DeletePod, "default/"+pod)
		s.Await("Terminating")
	}
	screens := make([]webtest.Visitor, 4)
	for i := range screens {
		screens[i] = webtest.NewVisitor(t, site)
	}
	resets := func(n int) {
		var all sync.WaitGroup
		for _, screen := range screens {
			all.Go(func() {
				for range n / len(screens) {
					t.Run("", func(t *testing.T) { visit(t, screen) })
				}
			})
		}
		all.Wait()
	}
	resets(20)
	heap := liveHeap()
	goroutines := runtime.NumGoroutine()
	resets(1000)
	grown := (liveHeap() - heap) / 1000
	t.Logf("the heap grew by %.0f bytes for each reset", grown)
	// A cluster that stayed in memory would hold more than 10 kB.
	if added := runtime.NumGoroutine() - goroutines; grown > 2000 || added > 50 {
		t.Errorf("each reset kept %.0f bytes, and there are %d more goroutines", grown, added)
	}
}
