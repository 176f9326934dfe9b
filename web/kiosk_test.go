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
)

func asKiosk(s *Server, lessons ...string) *Server {
	s.options.Kiosk, s.public = &Kiosk{Lessons: lessons}, &url.URL{Scheme: "http", Host: "lab.test"}
	return s
}

func TestAKioskVisitorFindsNothingOfTheOneBefore(t *testing.T) {
	data := t.TempDir()
	screen := newVisitor(t, listen(t, asKiosk(labServerIn(t, data), "sampler")))
	s := screen.on("sampler", "match")
	s.send(play.Solve, "")
	s.await("Step done.")
	s = screen.on("sampler", "look-up")
	s.enter("secret=hunter2; echo hunter2 > notes.txt; kubectl create configmap hunter2")
	has(t, screen.get("/kiosk").body, "Continue")
	site, _ := url.Parse(screen.site)
	oldCookie, oldCode := screen.client.Jar.Cookies(site)[0].String(), find(t, screen.get("/kiosk").body, `/continue/[^"]+`)

	has(t, screen.get("/").body, "Touch to try it")
	s.await("load /")
	has(t, screen.get("/kiosk").body, "!Continue", "!"+oldCode)
	has(t, screen.get("/lessons/sampler").body, "Match them", "!Step done")
	has(t, screen.on("sampler", "look-up").enter("echo $secret; history; ls; kubectl get configmaps"), "flag", "!hunter2", "!notes.txt")
	has(t, newVisitor(t, screen.site).get("/kiosk", "Cookie", oldCookie).body, "!Continue")
	tamper(t, data, `CREATE TABLE proof (n CHECK (n = 0)); INSERT INTO proof SELECT count(*) FROM lessons UNION SELECT count(*) FROM steps`)
	has(t, newVisitor(t, screen.site).get(oldCode).body, "Match them", "!Step done")
}

func TestAKioskOffersOnlyItsLessonsAndNoWayOut(t *testing.T) {
	server := asKiosk(newServer(t))
	screen := newVisitor(t, listen(t, server))
	has(t, screen.get("/kiosk").body, `id="lesson-tour"`)
	for _, lesson := range server.course.Load().Lessons() {
		got := screen.get("/kiosk")
		if offered := strings.Contains(got.body, `id="lesson-`+lesson.ID+`"`); offered == lesson.NeedsTyping() {
			t.Errorf("%s: offered is %v", lesson.ID, offered)
		} else if !offered && screen.get("/lessons/"+lesson.ID).StatusCode != http.StatusNotFound {
			t.Errorf("%s opens", lesson.ID)
		}
	}
	has(t, screen.get("/lessons/tour/recap").body, "Start over", `!href="http`, "!Embed this", "!/glossary", "!target=\"_blank")
	for _, path := range []string{"/playground", "/exam", "/teach", "/join", "/progress", "/glossary", "/share/tour/recap"} {
		if got := screen.get(path).Request.URL.Path; got != "/kiosk" {
			t.Errorf("%s leads to %s", path, got)
		}
	}
	if got := screen.get("/nowhere").Header.Get("Refresh"); !strings.HasSuffix(got, "url=/") {
		t.Errorf("an error page stays, with %q", got)
	}
}

func TestAPhoneTakesACopyOfTheVisitorsWork(t *testing.T) {
	site := listen(t, asKiosk(newLabServer(t), "sampler"))
	screen, phone := newVisitor(t, site), newVisitor(t, site)
	s := screen.on("sampler", "look-up")
	s.enter("echo mine > notes.txt; kubectl create configmap mine")
	code := find(t, screen.get("/lessons/sampler").body, `data-address="http://lab.test([^"]+)"`)
	has(t, phone.get(code).body, "Find the colour", "!Start over")

	s.enter("kubectl create configmap later")
	has(t, phone.get(code).body, "Bring your work over?")
	screen.get("/")
	has(t, phone.connectTo("sampler", "look-up").enter("kubectl get configmaps; wc -c notes.txt"), "mine", "5 notes.txt", "!later")
	has(t, phone.get("/").body, "Fly a kite")
}

func TestTheScreenNeverBecomesSomeonesOwnDevice(t *testing.T) {
	site := listen(t, asKiosk(newLabServer(t), "sampler"))
	screen, phone := newVisitor(t, site), newVisitor(t, site)
	screen.on("sampler", "look-up").enter("echo mine > notes.txt")
	code := find(t, screen.get("/kiosk").body, `/continue/[^"]+`)
	for _, path := range []string{code, "/continue/gone/sampler/match", "/continue/gone/typo/x", "/embed", "/embed/sampler"} {
		has(t, screen.get(path).body, "Pick a lesson")
	}

	// A phone that has looked at the kiosk's address can still scan the screen's code.
	has(t, phone.get("/").body, "Touch to try it")
	has(t, phone.get(code).body, "Find the colour", "!Start over")
	has(t, screen.get("/").body, "Touch to try it")
}

func TestEveryKioskPageForbidsDownloadsDialogsAndWindows(t *testing.T) {
	server := asKiosk(newLabServer(t), "sampler")
	screen := newVisitor(t, listen(t, server))
	for _, path := range []string{"/", "/kiosk", "/lessons/sampler/look-up", "/lessons/sampler/typo", "/desk/gone/file"} {
		got := screen.get(path)
		policy := strings.Join(got.Header.Values("Content-Security-Policy"), ", ")
		has(t, path+policy, "default-src 'self'", "sandbox ", "!allow-downloads", "!allow-modals", "!allow-popups")
		if startsOver := strings.HasSuffix(got.Header.Get("Refresh"), "url=/"); startsOver != (got.StatusCode != http.StatusOK) {
			t.Errorf("%s has status %d, and Refresh %q", path, got.StatusCode, got.Header.Get("Refresh"))
		}
	}
}

func TestTheServerForgetsAVisitorWhosePageIsStuck(t *testing.T) {
	server := asKiosk(newLabServer(t), "sampler")
	screen := newVisitor(t, listen(t, server))
	s := screen.on("sampler", "look-up")
	s.send(kioskTouched, "")
	s.enter("echo hunter2 > notes.txt")

	server.options.Kiosk = &Kiosk{Lessons: []string{"sampler"}, Idle: 50*time.Millisecond - kioskGrace}
	screen.connectTo("sampler", "look-up").await("load /")
	has(t, screen.get("/kiosk").body, "!Continue")
}

func TestAThousandKioskResetsLeaveMemoryFlat(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector's own memory is not flat")
	}
	server := asKiosk(newServer(t))
	server.newcomers = httprate.NewRateLimiter(1<<30, 1<<40) // No screen is reset this often.
	site := listen(t, server)
	visit := func(t *testing.T, screen visitor) {
		screen.t = t // Its clean-up lets go of the sockets.
		screen.get("/")
		screen.connectTo(play.ShowcaseID, "heal?first").await("shop")
		pod := strings.Fields(podsIn(screen.get("/lessons/tour/self-heal").body))[0]
		s := screen.connect("self-heal")
		s.send(play.DeletePod, "default/"+pod)
		s.await("Terminating")
	}
	screens := []visitor{newVisitor(t, site), newVisitor(t, site), newVisitor(t, site), newVisitor(t, site)}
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
	heap, goroutines := liveHeap(), runtime.NumGoroutine()
	resets(1000)
	grown := (liveHeap() - heap) / 1000
	t.Logf("the heap grew by %.0f bytes for each reset", grown)
	// One cluster that was kept would hold more than 10 kB.
	if added := runtime.NumGoroutine() - goroutines; grown > 2000 || added > 50 {
		t.Errorf("each reset kept %.0f bytes, and there are %d more goroutines", grown, added)
	}
}
