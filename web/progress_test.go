package web

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/views"
	"oplab/web/internal/webtest"
)

func TestTwoTabsDoNotCorruptEachOther(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := labServerIn(t, data)
	v := webtest.Visit(t, first)
	one, two := v.OpenStep("sampler", "look-up"), v.OpenStep("sampler", "look-up")
	var both sync.WaitGroup
	both.Go(func() {
		one.Enter("for n in 1 2 3 4 5; do kubectl create configmap one-$n; done; echo Teal > notes.txt")
	})
	two.Reply("colour", "teal")
	two.Send(play.Flip, "lamp")
	two.Await("Step done.")
	both.Wait()
	first.Close()

	v.Site = webtest.Listen(t, labServerIn(t, data))
	output := v.OpenStep("sampler", "look-up").Enter("kubectl get configmaps; cat notes.txt")
	has(t, output, "one-1", "one-5", "lamp", "Teal")
	has(t, v.Get("/lessons/sampler").Text, "<code>teal</code>", `aria-checked="true"`)
}

func TestAPrivateLinkCarriesProgressAndErasingEndsIt(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, labServerIn(t, t.TempDir()))
	laptop, phone := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	laptop.OpenStep("sampler", "look-up").Enter("echo mine > notes.txt")
	phone.OpenStep("kite-lab", "no-terminal-yet").Await("There are no kites")
	link := laptop.PrivateLink()

	has(t, phone.Get(link).Text, "Go on in this browser?")
	has(t, phone.Get("/lessons/sampler").Text, "Match them")
	forged := phone.Request(http.MethodPost, link, "", "Sec-Fetch-Site", "cross-site")
	if forged.StatusCode != http.StatusForbidden {
		t.Errorf("another site's form got %d", forged.StatusCode)
	}
	phone.Post(link, "")
	open := phone.OpenStep("sampler", "look-up")
	has(t, open.Enter("cat notes.txt"), "mine")
	has(t, laptop.Get("/finished/kite-lab").Text, "!There are no kites", "Teach it, then fly one")

	has(t, laptop.Post("/progress/erase", "").Text, "erased")
	open.Await("load " + views.ErasedURL)
	phone.Get("/progress")
	has(t, phone.Get("/").Text, "!Continue")
	has(t, phone.Get(link).Text, "This link does not work")
}

func TestAFailingDatabaseIsShownAndLosesNothing(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := labServerIn(t, data)
	v := webtest.Visit(t, first)
	execSQL(t, data, `CREATE TRIGGER full BEFORE INSERT ON lessons BEGIN SELECT raise(ABORT, 'no room'); END`)
	s := v.OpenStep("sampler", "look-up")
	has(t, s.Await("Your work is not being saved"), "recorded in its log", "!no room")
	s.Enter("echo mine > notes.txt")
	execSQL(t, data, `DROP TRIGGER full`)
	has(t, s.Await(`id="top"`), "!not being saved")
	first.Close()

	second := labServerIn(t, data)
	v.Site = webtest.Listen(t, second)
	has(t, v.OpenStep("sampler", "look-up").Enter("cat notes.txt"), "mine")
	v.OpenStep("kite-lab", "no-terminal-yet").Await("There are no kites")
	second.Close()

	execSQL(t, data, `UPDATE lessons SET state = x'00'`)
	v.Site = webtest.Listen(t, labServerIn(t, data))
	v.OpenStep("kite-lab", "teach-the-kite").Await("could not be read")
	has(t, v.Get("/finished/kite-lab").Text, "!There are no kites")
	execSQL(t, data, `CREATE TABLE proof (n CHECK (n = 1));
		INSERT INTO proof SELECT count(*) FROM unreadable;
		DROP TABLE steps`)
	has(t, v.Get("/").Text, "Nothing has been removed")
}

func TestAReloadedLessonKeepsTheLearnersPlace(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := newLabServer(t)
	v := webtest.Visit(t, server)
	s := v.OpenStep("sampler", "look-up")
	s.Enter("kubectl create configmap mine")

	text, err := os.ReadFile("testdata/course/sampler/lesson.yaml")
	must(t, err)
	must(t, os.Mkdir(filepath.Join(dir, "sampler"), 0o755))
	edited := strings.Replace(string(text), "Find the colour", "Find <script>alert(1)</script> [it](javascript:x)", 1)
	must(t, os.WriteFile(filepath.Join(dir, "sampler", "lesson.yml"), []byte(edited), 0o644))
	next, err := labCourse(t).With(filepath.Join(dir, "sampler"))
	must(t, err)
	server.SetCourse(next)

	s.Await("load /lessons/sampler")
	has(t, v.Get("/lessons/sampler").Text, "Look it up", "alert(1)", "!<script>alert", "!javascript:")
	has(t, v.Connect("sampler", "look-up").Enter("kubectl get configmaps"), "mine")
}
