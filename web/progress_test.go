package web

import (
	"database/sql"
	"flag"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket/wsjson"

	"oplab/internal/lesson/play"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

func labServerIn(t *testing.T, data string) *Server {
	c, err := labCourse()
	must(t, err)
	return serverOf(t, c, data)
}

func (v visitor) post(path, form string) reply {
	v.t.Helper()
	return v.request(http.MethodPost, path, form, "Content-Type", "application/x-www-form-urlencoded")
}

func (v visitor) on(lesson, step string) socket {
	v.get("/lessons/" + lesson + "/" + step)
	return v.connectTo(lesson, step)
}

func (s socket) reply(goal, text string) {
	must(s.t, wsjson.Write(s.t.Context(), s.Conn, play.Intent{Do: play.Reply, Step: s.step, Item: goal, To: text}))
}

func has(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if part, absent := strings.CutPrefix(want, "!"); strings.Contains(text, part) == absent {
			t.Errorf("want %q in:\n%s", want, regexp.MustCompile(`(?s)<svg class="sprite".*?</svg>`).ReplaceAllString(text, ""))
		}
	}
}

func tamper(t *testing.T, data, statement string) {
	db, err := sql.Open("sqlite", filepath.Join(data, store.FileName)+"?_pragma=busy_timeout(5000)")
	must(t, err)
	_, err = db.ExecContext(t.Context(), statement)
	must(t, err)
	must(t, db.Close())
}

func TestTwoTabsDoNotCorruptEachOther(t *testing.T) {
	data := t.TempDir()
	first := labServerIn(t, data)
	v := newVisitor(t, listen(t, first))
	one, two := v.on("sampler", "look-up"), v.on("sampler", "look-up")
	var both sync.WaitGroup
	both.Go(func() {
		one.enter("for n in 1 2 3 4 5; do kubectl create configmap one-$n; done; echo Teal > notes.txt")
	})
	two.reply("colour", "teal")
	two.send(play.Flip, "lamp")
	two.await("Step done.")
	both.Wait()
	first.Close()

	v.site = listen(t, labServerIn(t, data))
	has(t, v.on("sampler", "look-up").enter("kubectl get configmaps; cat notes.txt"), "one-1", "one-5", "lamp", "Teal")
	has(t, v.get("/lessons/sampler").body, "<code>teal</code>", `aria-checked="true"`)
}

func TestAPrivateLinkCarriesProgressAndErasingEndsIt(t *testing.T) {
	site := listen(t, labServerIn(t, t.TempDir()))
	laptop, phone := newVisitor(t, site), newVisitor(t, site)
	laptop.on("sampler", "look-up").enter("echo mine > notes.txt")
	phone.on("kite-lab", "no-terminal-yet").await("There are no kites")
	link := regexp.MustCompile(`/progress/link/\w+`).FindString(laptop.post("/progress/link", "").body)

	has(t, phone.get(link).body, "Go on in this browser?")
	has(t, phone.get("/lessons/sampler").body, "Match them")
	if forged := phone.request(http.MethodPost, link, "", "Sec-Fetch-Site", "cross-site"); forged.StatusCode != http.StatusForbidden {
		t.Errorf("another site's form got %d", forged.StatusCode)
	}
	phone.post(link, "")
	open := phone.on("sampler", "look-up")
	has(t, open.enter("cat notes.txt"), "mine")
	has(t, laptop.get("/finished/kite-lab").body, "!There are no kites", "Teach it, then fly one")

	has(t, laptop.post("/progress/erase", "").body, "erased")
	open.await("load " + erasedPath)
	phone.get("/progress")
	has(t, phone.get("/").body, "!Continue")
	has(t, phone.get(link).body, "This link does not work")
}

func TestAFailingDatabaseIsShownAndLosesNothing(t *testing.T) {
	data := t.TempDir()
	first := labServerIn(t, data)
	v := newVisitor(t, listen(t, first))
	tamper(t, data, `CREATE TRIGGER full BEFORE INSERT ON lessons BEGIN SELECT raise(ABORT, 'no room'); END`)
	s := v.on("sampler", "look-up")
	has(t, s.await("Your work is not being saved"), "recorded in its log", "!no room")
	s.enter("echo mine > notes.txt")
	tamper(t, data, `DROP TRIGGER full`)
	has(t, s.await(`id="top"`), "!not being saved")
	first.Close()

	second := labServerIn(t, data)
	v.site = listen(t, second)
	has(t, v.on("sampler", "look-up").enter("cat notes.txt"), "mine")
	v.on("kite-lab", "no-terminal-yet").await("There are no kites")
	second.Close()

	tamper(t, data, `UPDATE lessons SET state = x'00'`)
	v.site = listen(t, labServerIn(t, data))
	v.on("kite-lab", "teach-the-kite").await("could not be read")
	has(t, v.get("/finished/kite-lab").body, "!There are no kites")
	tamper(t, data, `CREATE TABLE proof (n CHECK (n = 1)); INSERT INTO proof SELECT count(*) FROM unreadable; DROP TABLE steps`)
	has(t, v.get("/").body, "Nothing has been removed")
}

var newFixture = flag.String("fixture", "", "a new folder under testdata, for a database in the present format")

const fixtureToken = "FIXTUREFIXTUREFIXTUREFIXTURE"

func (v visitor) as(token string) visitor {
	site, _ := url.Parse(v.site)
	v.client.Jar.SetCookies(site, []*http.Cookie{{Name: cookieName, Value: token}})
	return v
}

// Each folder is a database as a release left it. Never change one: add another when a format changes.
func TestEveryReleasedDatabaseOpens(t *testing.T) {
	if *newFixture != "" {
		makeFixture(t, filepath.Join("testdata", *newFixture))
	}
	folders, _ := filepath.Glob("testdata/format-*")
	if len(folders) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, folder := range folders {
		data := t.TempDir()
		must(t, os.CopyFS(data, os.DirFS(folder)))
		// A server erases what is old as it starts, and the fixtures age.
		tamper(t, data, "UPDATE lessons SET saved = saved + 1e12")
		shared, _ := os.ReadFile(filepath.Join(folder, "shared.txt")) // Sharing came with the third format.
		if shared != nil {
			tamper(t, data, "UPDATE shares SET expires = 1e15")
		}
		tamper(t, data, "UPDATE links SET expires = 1e15")
		v := newVisitor(t, listen(t, labServerIn(t, data))).as(fixtureToken)
		has(t, v.get("/").body, "1 of 2 lessons done")
		has(t, v.get("/lessons/sampler").body, "Look it up", "<code>teal</code>", `aria-checked="true"`)
		has(t, v.on("sampler", "look-up").enter("cat mine/notes.txt; kubectl rollout status deployment/web"), "café", "successfully rolled out")
		has(t, v.get("/exam/resume").body, "Saved: marmalade")
		s := v.connectTo(play.ExamID, "2")
		s.send(play.HandIn, "")
		s.await("load /exam/report")
		has(t, v.get("/exam/report").body, "You scored 75%")
		if link, err := os.ReadFile(filepath.Join(folder, "teacher.txt")); err == nil { // The first format had no classes.
			c := teacher{visitor: newVisitor(t, v.site)}
			c.console = c.get(string(link)).Request.URL.Path
			has(t, c.results()[1], "Zoë|1|1|")
			has(t, newVisitor(t, v.site).as(fixtureToken+"ZOE").get("/lessons/sampler").body, "<b>Zoë</b>", "Watch the big screen", "Look again")
		}
		if link, err := os.ReadFile(filepath.Join(folder, "link.txt")); err == nil { // Copies came with the fourth format.
			other := newVisitor(t, v.site)
			page := other.post(string(link), "").body
			has(t, other.inPlayground().enter("cat notes.txt"), "later")
			other.post("/progress/copies/restore", "id="+find(t, page, `name="id" value="(\w+)"`))
			has(t, other.inPlayground().enter("cat notes.txt"), "earlier")
		}
		if shared != nil {
			other := newVisitor(t, v.site)
			other.post(string(shared), "")
			has(t, other.inPlayground().enter("kubectl get greeting hello; kubectl delete configmap hello; kubectl get configmaps -o name"), "True", "configmap/hello")
		}
	}
}

func makeFixture(t *testing.T, data string) {
	must(t, os.Mkdir(data, 0o755))
	server := labServerIn(t, data)
	v := newVisitor(t, listen(t, server)).as(fixtureToken)
	for _, step := range server.course.Load().Lesson("kite-lab").Steps {
		s := v.on("kite-lab", step.ID.Value)
		s.send(play.Solve, "")
		s.await(map[bool]string{true: "Step done.", false: step.Title}[step.HasTask()])
	}
	s := v.on("sampler", "look-up")
	s.reply("colour", "teal")
	s.send(play.Flip, "lamp")
	s.enter("mkdir mine && echo café > mine/notes.txt && kubectl create deployment web --image=nginx --replicas=2")
	s = v.inPlayground()
	s.enter("kubectl apply -f https://oplab.example/greeting/crds.yaml -f https://oplab.example/greeting/operator.yaml && " +
		"kubectl apply -f https://oplab.example/greeting/sample.yaml && kubectl wait --for=condition=Ready greeting/hello")
	s.send(views.Share, "")
	must(t, os.WriteFile(filepath.Join(data, "shared.txt"), []byte(find(t, s.await(sharedRoot), sharedRoot+`\w+`)), 0o644))
	v.post("/exam", "")
	v.connectTo(play.ExamID, "1").enter("kubectl create configmap a")
	v.get("/exam/2")
	s = v.connectTo(play.ExamID, "2")
	s.reply("word", "marmalade")
	s.await("Saved:")

	c, zoe := newVisitor(t, v.site).teach("lesson=sampler&days=never"), newVisitor(t, v.site).as(fixtureToken+"ZOE")
	c.order("do=hold&step=sampler/guess")
	zoe.join(c.code, "Zoë")
	s = zoe.connectTo("sampler", "guess")
	s.send(play.Choose, "there")
	s.await(" checked")
	c.order("do=hint&text=Look+again")
	c.order("do=run")
	must(t, os.WriteFile(filepath.Join(data, "teacher.txt"), []byte(find(t, c.get(c.console).body, `/teach/\w+/link/\w+`)), 0o644))

	laptop, phone := newVisitor(t, v.site), newVisitor(t, v.site)
	laptop.inPlayground().enter("echo earlier > notes.txt")
	phone.inPlayground().enter("echo later > notes.txt")
	link := find(t, laptop.post("/progress/link", "").body, linkPattern)
	phone.post(link, "")
	must(t, os.WriteFile(filepath.Join(data, "link.txt"), []byte(link), 0o644))
	must(t, server.Shutdown())
	must(t, os.Remove(filepath.Join(data, "oplab.lock")))
}

func TestTheExamSendsNoAnswersAndSurvivesARestart(t *testing.T) {
	data := t.TempDir()
	first := labServerIn(t, data)
	v := newVisitor(t, listen(t, first))
	has(t, v.get("/exam/1").body, "Start the exam")
	has(t, v.get("/lessons/_exam/two-maps").body, "There is no page")
	page := v.post("/exam", "clock=on").body
	deadline := regexp.MustCompile(`data-deadline="\d+"`).FindString(page)
	has(t, page, "Two ConfigMaps", "data-deadline", "!The first one exists", "!two-maps", "!Hint", "!API server")

	s := v.connectTo(play.ExamID, "1")
	s.enter("kubectl create configmap a")
	for do, want := range map[string]string{play.Solve: "no action", play.Hint: "no action", "pause": "real time"} {
		s.send(do, "")
		s.await(want)
	}
	s.send(play.Continue, "")
	s.await("load /exam/resume")
	s = v.connectTo(play.ExamID, "2")
	has(t, s.await("What does it hold?"), "!marmalade")
	s.reply("word", "jam")
	has(t, s.await("Saved: jam"), "!marmalade", "!cluster says")
	first.Close()

	v.site = listen(t, labServerIn(t, data))
	has(t, v.post("/exam", "").body, deadline, "Saved: jam")
	s = v.connectTo(play.ExamID, "2")
	s.send(play.HandIn, "")
	s.await("/exam/report")
	has(t, v.get("/exam/1").body, "You scored 25%", "1 of 2", "The first one exists", `href="/lessons/sampler"`)
	has(t, v.post("/exam", "").body, "No clock", "Two ConfigMaps")
}

func TestAReloadedLessonKeepsTheLearnersPlace(t *testing.T) {
	dir := t.TempDir()
	base, err := labCourse()
	must(t, err)
	server := serverOf(t, base, "")
	v := newVisitor(t, listen(t, server))
	s := v.on("sampler", "look-up")
	s.enter("kubectl create configmap mine")

	text, err := os.ReadFile("testdata/course/sampler/lesson.yaml")
	must(t, err)
	must(t, os.Mkdir(filepath.Join(dir, "sampler"), 0o755))
	edited := strings.Replace(string(text), "Find the colour", "Find <script>alert(1)</script> [it](javascript:x)", 1)
	must(t, os.WriteFile(filepath.Join(dir, "sampler", "lesson.yml"), []byte(edited), 0o644))
	next, err := base.With(filepath.Join(dir, "sampler"))
	must(t, err)
	server.SetCourse(next)

	s.await("load /lessons/sampler")
	has(t, v.get("/lessons/sampler").body, "Look it up", "alert(1)", "!<script>alert", "!javascript:")
	has(t, v.connectTo("sampler", "look-up").enter("kubectl get configmaps"), "mine")
}
