package web

import (
	"encoding/csv"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
)

// teacher is a visitor who has created a class.
type teacher struct {
	visitor
	console, code string
}

func find(t testing.TB, text, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("nothing matches %s in:\n%s", pattern, text)
	}
	return match[len(match)-1]
}

func (v visitor) teach(form string) teacher {
	v.t.Helper()
	page := v.post("/teach", form)
	return teacher{v, page.Request.URL.Path, find(v.t, page.body, `id="class-code">([^<]+)`)}
}

// order says yes to any question, and returns what the teacher is told.
func (c teacher) order(form string) string {
	c.t.Helper()
	got := c.post(c.console, form)
	if asked := got.Header.Get(confirmHeader); asked != "" {
		got = c.post(c.console, form+"&confirmed="+asked)
	}
	if got.StatusCode != http.StatusOK {
		c.t.Fatalf("%s: %s %s", form, got.Status, got.body)
	}
	return got.body
}

func (v visitor) join(code, nickname string) reply {
	v.t.Helper()
	return v.post("/join", url.Values{"code": {code}, "nickname": {nickname}}.Encode())
}

func (c teacher) admits(nickname string) visitor {
	c.t.Helper()
	v := newVisitor(c.t, c.site)
	if got := v.join(c.code, nickname); got.StatusCode != http.StatusOK {
		c.t.Fatalf("%s could not join: %s", nickname, got.Status)
	}
	return v
}

func (c teacher) idOf(nickname string) string {
	return find(c.t, c.get(c.console).body, `id="person-(\w+)"[^>]*><details><summary><b>`+nickname+"<")
}

func (c teacher) results() (rows []string) {
	c.t.Helper()
	return rowsOf(c.t, c.get(c.console+"/results.csv").body)
}

// rowsOf leaves out the time of joining.
func rowsOf(t testing.TB, file string) (rows []string) {
	t.Helper()
	text, marked := strings.CutPrefix(file, "\ufeff")
	table, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if must(t, err); !marked {
		t.Error("the file does not say that it is UTF-8")
	}
	for _, row := range table {
		rows = append(rows, strings.Join(slices.Delete(row, 1, 2), "|"))
	}
	return rows
}

func samplerClass(t *testing.T) teacher {
	return newVisitor(t, listen(t, newLabServer(t))).teach("lesson=sampler")
}

func TestACodeWorksAsPeopleTypeIt(t *testing.T) {
	c := samplerClass(t)
	wide := strings.Map(func(r rune) rune { return r - '!' + '！' }, strings.ReplaceAll(c.code, " ", ""))
	for i, typed := range []string{c.code, strings.ToLower(c.code), strings.ReplaceAll(c.code, " ", ""), " " + strings.ReplaceAll(c.code, " ", "-") + "\u00a0", wide} {
		has(t, newVisitor(t, c.site).join(typed, fmt.Sprint("Ada ", i)).body, "You are in")
	}
	v := newVisitor(t, c.site)
	for nickname, want := range map[string]string{
		" \u200b ": "Type a nickname.", strings.Repeat("é", 25): "24 characters at most", "ADA  0": "is called ADA 0 already",
	} {
		has(t, v.join(c.code, nickname).body, want, `value="`+c.code+`"`)
	}
	has(t, v.join("AAA 111", "Bo").body, "No class has that code.", `value="Bo"`)
	has(t, v.join(c.code, "<i>Bo</i>").body, "&lt;i&gt;Bo")
	has(t, c.get(c.console).body, "&lt;i&gt;Bo", "!<i>Bo")
}

func TestALearnerCanDoNothingOfTheTeachers(t *testing.T) {
	c := samplerClass(t)
	ada, ben, other := c.admits("Ada"), c.admits("Ben"), newVisitor(t, c.site).teach("lesson=sampler")
	ben.on("sampler", "look-up").enter("kubectl create configmap bens; echo private > notes.txt")
	id, before := c.idOf("Ben"), c.results()

	site, _ := url.Parse(c.site)
	for _, v := range []visitor{ada, other.visitor, newVisitor(t, c.site)} {
		for _, cookie := range append(v.client.Jar.Cookies(site), v.client.Jar.Cookies(site.JoinPath(other.console))...) {
			if got := v.get(c.console, "Cookie", teacherCookie+"="+cookie.Value); got.StatusCode != http.StatusForbidden {
				t.Errorf("the cookie %s got %s", cookie.Name, got.Status)
			}
		}
		for _, path := range []string{"", "/live", "/results.csv", "/projector", "/projector/live", "/look/" + id, "/look/" + id + "/live", "/link/" + strings.ReplaceAll(c.code, " ", "")} {
			if got := v.get(c.console + path); got.StatusCode != http.StatusForbidden || strings.Contains(got.body, "Ben") {
				t.Errorf("%s: %s", path, got.Status)
			}
		}
		for _, do := range strings.Fields("hold roam exam vote-again run pause lock names lessons hint drill rename remove delete") {
			if got := v.post(c.console, "do="+do+"&on=true&step=sampler/guess&fault=pods&nickname=x&member="+id); got.StatusCode != http.StatusForbidden {
				t.Errorf("%s: %s", do, got.Status)
			}
		}
	}
	if got := other.get(other.console + "/look/" + id); got.StatusCode != http.StatusNotFound {
		t.Errorf("another class's teacher got %s", got.Status)
	}
	if got := c.request(http.MethodPost, c.console+"?do=delete", "", "Sec-Fetch-Site", "cross-site"); got.StatusCode != http.StatusForbidden {
		t.Errorf("another site's form got %s", got.Status)
	}
	_, response, err := websocket.Dial(t.Context(), c.site+c.console+"/live", &websocket.DialOptions{HTTPClient: c.client, HTTPHeader: http.Header{"Origin": {"https://other.example"}}}) //nolint:bodyclose // Dial owns the body.
	if err == nil || response.StatusCode != http.StatusForbidden {
		t.Errorf("another site's socket got %v", err)
	}
	if after := c.results(); !slices.Equal(before, after) {
		t.Errorf("the results went from %q to %q", before, after)
	}

	s := ada.on("sampler", "look-up")
	s.send("drill", "pods")
	s.await(`no action called "drill"`)
	has(t, s.enter("kubectl get configmaps; cat notes.txt"), "flag", "!bens", "!private")
	has(t, ada.get("/lessons/sampler").body+ada.get("/class").body, "!Ben", "!"+id)
	has(t, ada.get("/continue/"+id+"/sampler/look-up").body, "!bens")
}

func TestCreatingAClassTakesTheKey(t *testing.T) {
	s := newLabServer(t)
	s.options.TeacherKey = "open sesame"
	v := newVisitor(t, listen(t, s))
	has(t, v.get("/teach").body, `name="key"`, "!sesame")
	for _, key := range []string{"", "open", "OPEN+SESAME"} {
		has(t, v.post("/teach", "lesson=sampler&key="+key).body, "That is not the teacher key.")
	}
	has(t, v.post("/teach", "key=open+sesame").body, "Choose at least one lesson.")
	c := v.teach("lesson=sampler&key=+open+sesame+")

	elsewhere := newVisitor(t, c.site)
	link := find(t, c.get(c.console).body, `/teach/\w+/link/\w+`)
	if got := elsewhere.get(link); got.Request.URL.Path != c.console || !strings.Contains(got.body, c.code) {
		t.Errorf("the teacher's link led to %s", got.Request.URL)
	}
}

func TestTheProjectorGivesAnAddressThatTheRoomCanReach(t *testing.T) {
	s := newLabServer(t)
	c := newVisitor(t, listen(t, s)).teach("lesson=sampler")
	has(t, c.get(c.console+"/projector").body, "Only this machine can join.", "oplab --addr :8080", `!class="qr"`)
	s.options.Addr = tcpAddr("192.0.2.7:9000")
	has(t, c.get(c.console+"/projector").body, "192.0.2.7:9000<wbr>/join", `data-address="http://192.0.2.7:9000/join?code=`+strings.ReplaceAll(c.code, " ", ""))
	s.options.Addr = tcpAddr("0.0.0.0:9000")
	has(t, c.get(c.console+"/projector").body, "!0.0.0.0", "!127.0.0.1")
	s.public = &url.URL{Scheme: "https", Host: "lab.example"}
	has(t, c.get(c.console+"/projector").body, "https://lab.example<wbr>/join")
}

func TestTheTeacherSetsThePace(t *testing.T) {
	c := samplerClass(t)
	ada := c.admits("Ada")
	has(t, ada.get("/lessons/kite-lab").body, "Pick a lesson", "Sampler", "!Fly a kite")
	c.order("do=lessons&lesson=kite-lab&lesson=sampler")
	s := ada.on("kite-lab", "no-terminal-yet")
	s.await("There are no kites")

	c.order("do=hold&step=sampler/look-up")
	s.await("load /lessons/sampler/look-up")
	has(t, ada.get("/lessons/sampler/repair").body, "Find the colour")
	s = ada.connectTo("sampler", "look-up")
	s.send(play.Open, "repair")
	s.await("keeping the class on this step")

	c.order("do=pause&on=true")
	s.await("Paused. Eyes up.")
	s.start("kubectl create configmap sneaked")
	s.await("Your teacher has paused the class.")
	c.order("do=roam")
	s.await("Go at your own pace")
	has(t, s.enter("kubectl get configmaps"), "flag", "!sneaked")

	c.order("do=lock&on=true")
	has(t, newVisitor(t, c.site).join(c.code, "Late").body, "locked this class")
	c.order("do=rename&nickname=Lovelace&member=" + c.idOf("Ada"))
	has(t, ada.join(c.code, "Ada").body, "<b>Lovelace</b>")
	c.order("do=remove&member=" + c.idOf("Lovelace"))
	s.await("load /join?left")
	has(t, ada.join(c.code, "Ada").body, "locked this class")
	has(t, ada.get("/lessons/sampler").body, "Find the colour", "!class-bar")

	for form, want := range map[string]string{
		"do=hold&step=_exam/1": "no step called", "do=hold": "no step called", "do=run": "No vote is open.", "do=lessons": "at least one lesson",
		"do=drill&fault=x": "Choose a fault.", "do=hint": "Nobody is there", "do=remove&member=x": "not in the class", "do=fly": "no action called",
	} {
		has(t, c.post(c.console, form).body, want)
	}
}

func TestAVoteHidesItsAnswerUntilItIsRun(t *testing.T) {
	c := samplerClass(t)
	c.order("do=hold&step=sampler/guess")
	ada, projector := c.admits("Ada").on("sampler", "guess"), c.dial(c.console+"/projector/live")
	for do, want := range map[string]string{play.Commit: "find out together", play.Solve: "find out together", play.Choose: "not one of the answers"} {
		ada.send(do, "x")
		ada.await(want)
	}
	ada.send(play.Choose, "gone")
	has(t, projector.await("1 of 1 have voted"), "!What happens", `!"right"`, "!Ada")
	if got := c.results()[1]; got != "Ada|1|0|0||0" {
		t.Errorf("a vote that has not been run gives the row %s", got)
	}
	c.order("do=vote-again")
	has(t, projector.await("was 1"), "0 of 1 have voted")
	ada.send(play.Choose, "there")
	projector.await("1 of 1 have voted")
	c.order("do=run")
	has(t, projector.await("What happens"), "So it is.", "kubectl get configmap flag")
	if got := c.results()[1]; got != "Ada|1|1|0||0" {
		t.Errorf("the row is %s", got)
	}
}

func TestTheConsoleGroupsThoseWhoAreStuck(t *testing.T) {
	c := samplerClass(t)
	console := c.dial(c.console + "/live")
	var sockets []socket
	for _, nickname := range []string{"Ada", "Ben", "Cy"} {
		s := c.admits(nickname).on("sampler", "look-up")
		s.enter("kubectl get kites")
		sockets = append(sockets, s)
	}
	sockets[0].enter("kubectl get kites")
	sockets[1].enter("kubectl get kites -A")
	has(t, console.await("2 are stuck"), "Ada and Ben", "resource type &#34;kites&#34;")
	has(t, c.get(c.console+"/projector").body, "2 are stuck", "!Ada")
	c.order("do=names&on=true")
	has(t, c.get(c.console+"/projector").body, "Ada and Ben")

	trouble := url.QueryEscape(html.UnescapeString(find(t, c.get(c.console).body, `name="error" value="([^"]+)"`)))
	has(t, c.order("do=hint&text=Try+<b>flag&error="+trouble), "Sent to 2 learners.")
	sockets[1].await("Try &lt;b&gt;flag")

	look := c.dial(c.console + "/look/" + c.idOf("Cy") + "/live")
	has(t, sockets[2].await("looking at your board"), "!Try &lt;b")
	look.await("What colour is it?")
	must(t, look.CloseNow())
	has(t, sockets[2].await(`id="class-bar"`), "!looking at your board")
}

func TestTheClassSitsOneExam(t *testing.T) {
	c := samplerClass(t)
	ada, ben := c.admits("Ada"), c.admits("Ben")
	has(t, ada.post("/exam", "").body, "Pick a lesson")
	lobby := ada.dial("/class/live?pace=0")
	c.order("do=exam")
	lobby.await("load /exam")
	has(t, ada.get("/lessons/sampler").body, "Start the exam")
	has(t, c.post(c.console, "do=pause&on=true").body, "cannot be paused")

	for _, v := range []visitor{ada, ben} {
		has(t, v.post("/exam", "").body, "Two ConfigMaps", "data-deadline")
		v.connectTo(play.ExamID, "1").enter("kubectl create configmap a")
	}
	ada.get("/exam/2")
	s := ada.connectTo(play.ExamID, "2")
	s.reply("word", "marmalade")
	s.send(play.HandIn, "")
	s.await("load /exam/report")
	has(t, ada.post("/exam", "").body, "You scored 75%")
	c.order("do=roam")
	if got := c.results()[1:]; !slices.Equal(got, []string{"Ada|0|0|0|75|0", "Ben|0|0|0|25|0"}) {
		t.Errorf("the rows are %q", got)
	}
}

func TestANicknameStaysTextInASpreadsheet(t *testing.T) {
	c := samplerClass(t)
	cells := map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-2": "'-2", "@A1": "'@A1", "\t=3": "'=3", "007": "'007", "a;=4": "a;'=4", "＝5": "'＝5",
		`Zoë, "Z"`: `Zoë, "Z"`, "Jo-Ann": "Jo-Ann", "two\nlines": "two lines",
	}
	for nickname := range cells {
		c.admits(nickname)
	}
	rows := c.results()
	for _, cell := range cells {
		if !slices.Contains(rows, cell+"|0|0|0||0") {
			t.Errorf("no row starts with %s in %q", cell, rows)
		}
	}
}

func TestWhatALearnerDoesAfterLeavingIsTheirOwn(t *testing.T) {
	c := samplerClass(t)
	ada, ben := c.admits("Ada"), c.admits("Ben")
	solve := func(step string) {
		s := ada.on("sampler", step)
		s.send(play.Solve, "")
		s.await("Step done.")
	}
	solve("match")
	has(t, ada.post("/class/leave", "").body, "Fly a kite")
	solve("repair")
	ben.post("/progress/erase", "")
	if got := c.results()[1:]; !slices.Equal(got, []string{"Ada|0|0|0||1"}) {
		t.Errorf("the rows are %q", got)
	}
}

func TestAClassEndsWhenItIsDeletedOrExpires(t *testing.T) {
	data := t.TempDir()
	first := labServerIn(t, data)
	v := newVisitor(t, listen(t, first))
	deleted, expired, kept := v.teach("lesson=sampler&days=never"), v.teach("lesson=sampler"), v.teach("lesson=sampler")
	if left := time.Until(first.classes.ByCode(kept.code).State().Expires).Round(time.Hour); left != 7*24*time.Hour {
		t.Errorf("a class lasts %v by default", left)
	}
	s := deleted.admits("Ada").on("sampler", "match")
	s.await("Match them")
	deleted.order("do=delete")
	s.await("load /join?left")
	ben := expired.admits("Ben")
	must(t, first.classes.ByCode(expired.code).Change(func(s *class.State) error { s.Expires = time.Now(); return nil }))
	first.Close()

	v.site = listen(t, labServerIn(t, data))
	ben.site = v.site
	for _, c := range []teacher{deleted, expired} {
		has(t, v.get(c.console).body, "has not ended")
		has(t, v.join(c.code, "Cy").body, "No class has that code.")
	}
	has(t, v.get(kept.console).body, kept.code)
	has(t, ben.get("/").body, "Fly a kite")
	tamper(t, data, `CREATE TABLE proof (n CHECK (n = 0)); INSERT INTO proof SELECT count(*) FROM members`)
}
