package web

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/webtest"
)

// samplerClass starts a server, and creates a class with one lesson.
func samplerClass(t *testing.T) webtest.Teacher {
	return webtest.Visit(t, newLabServer(t)).CreateClass("lesson=sampler")
}

func TestACodeWorksAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	plain := strings.ReplaceAll(c.Code, " ", "")
	fullWidth := strings.Map(func(r rune) rune { return r - '!' + '！' }, plain)
	padded := " " + strings.ReplaceAll(c.Code, " ", "-") + "\u00a0"
	for i, typed := range []string{c.Code, strings.ToLower(c.Code), plain, padded, fullWidth} {
		has(t, webtest.NewVisitor(t, c.Site).Join(typed, fmt.Sprint("Ada ", i)).Text, "You are in")
	}
	v := webtest.NewVisitor(t, c.Site)
	for nickname, want := range map[string]string{
		" \u200b ":              "Type a nickname.",
		strings.Repeat("é", 25): "24 characters at most",
		"ADA  0":                "is called ADA 0 already",
	} {
		has(t, v.Join(c.Code, nickname).Text, want, `value="`+c.Code+`"`)
	}
	has(t, v.Join("AAA 111", "Bo").Text, "No class has that code.", `value="Bo"`)
	has(t, v.Join(c.Code, "<i>Bo</i>").Text, "&lt;i&gt;Bo")
	has(t, c.Get(c.Console).Text, "&lt;i&gt;Bo", "!<i>Bo")
}

func TestALearnerCanDoNothingOfTheTeachers(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	ada, ben := c.Admit("Ada"), c.Admit("Ben")
	other := webtest.NewVisitor(t, c.Site).CreateClass("lesson=sampler")
	ben.OpenStep("sampler", "look-up").Enter("kubectl create configmap bens; echo private > notes.txt")
	id := c.MemberID("Ben")
	before := c.Results()

	const teacherCookie = "oplab-teach"
	site, err := url.Parse(c.Site + "/")
	must(t, err)
	has(t, fmt.Sprint(c.Client.Jar.Cookies(site.JoinPath(c.Console))), teacherCookie+"=")
	paths := []string{
		"", "/live", "/results.csv", "/projector", "/projector/live", "/look/" + id, "/look/" + id + "/live",
		"/link/" + strings.ReplaceAll(c.Code, " ", ""),
	}
	const actions = "hold roam exam vote-again run pause lock names lessons hint drill rename remove delete"
	for _, v := range []webtest.Visitor{ada, other.Visitor, webtest.NewVisitor(t, c.Site)} {
		jar := v.Client.Jar
		for _, cookie := range append(jar.Cookies(site), jar.Cookies(site.JoinPath(other.Console))...) {
			got := v.Get(c.Console, "Cookie", teacherCookie+"="+cookie.Value)
			if got.StatusCode != http.StatusForbidden {
				t.Errorf("the cookie %s got %s", cookie.Name, got.Status)
			}
		}
		for _, path := range paths {
			got := v.Get(c.Console + path)
			if got.StatusCode != http.StatusForbidden || strings.Contains(got.Text, "Ben") {
				t.Errorf("%s: %s", path, got.Status)
			}
		}
		for do := range strings.FieldsSeq(actions) {
			got := v.Post(c.Console, "do="+do+"&on=true&step=sampler/guess&fault=pods&nickname=x&member="+id)
			if got.StatusCode != http.StatusForbidden {
				t.Errorf("%s: %s", do, got.Status)
			}
		}
	}
	if got := other.Get(other.Console + "/look/" + id); got.StatusCode != http.StatusNotFound {
		t.Errorf("another class's teacher got %s", got.Status)
	}
	forged := c.Request(http.MethodPost, c.Console+"?do=delete", "", "Sec-Fetch-Site", "cross-site")
	if forged.StatusCode != http.StatusForbidden {
		t.Errorf("another site's form got %s", forged.Status)
	}
	otherSite := http.Header{"Origin": {"https://other.example"}}
	options := &websocket.DialOptions{HTTPClient: c.Client, HTTPHeader: otherSite}
	//nolint:bodyclose // Dial owns the body.
	_, response, err := websocket.Dial(t.Context(), c.Site+c.Console+"/live", options)
	if err == nil || response.StatusCode != http.StatusForbidden {
		t.Errorf("another site's socket got %v", err)
	}
	if after := c.Results(); !slices.Equal(before, after) {
		t.Errorf("the results went from %q to %q", before, after)
	}

	s := ada.OpenStep("sampler", "look-up")
	s.Send("drill", "pods")
	s.Await(`no action called "drill"`)
	has(t, s.Enter("kubectl get configmaps; cat notes.txt"), "flag", "!bens", "!private")
	has(t, ada.Get("/lessons/sampler").Text+ada.Get("/class").Text, "!Ben", "!"+id)
	has(t, ada.Get("/continue/"+id+"/sampler/look-up").Text, "!bens")
}

func TestCreatingAClassTakesTheKey(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, serverWith(t, Options{TeacherKey: "open sesame"}))
	has(t, v.Get("/teach").Text, `name="key"`, "!sesame")
	for _, key := range []string{"", "open", "OPEN+SESAME"} {
		has(t, v.Post("/teach", "lesson=sampler&key="+key).Text, "That is not the teacher key.")
	}
	has(t, v.Post("/teach", "key=open+sesame").Text, "Choose at least one lesson.")
	c := v.CreateClass("lesson=sampler&key=+open+sesame+")

	elsewhere := webtest.NewVisitor(t, c.Site)
	if got := elsewhere.Get(c.Link()); got.Request.URL.Path != c.Console || !strings.Contains(got.Text, c.Code) {
		t.Errorf("the teacher's link led to %s", got.Request.URL)
	}
}

func TestTheProjectorGivesAnAddressThatTheRoomCanReach(t *testing.T) {
	t.Parallel()
	projector := func(options Options) (page, code string) {
		c := webtest.Visit(t, serverWith(t, options)).CreateClass("lesson=sampler")
		return c.Get(c.Console + "/projector").Text, strings.ReplaceAll(c.Code, " ", "")
	}
	page, _ := projector(Options{})
	has(t, page, "Only this machine can join.", "oplab --addr :8080", `!class="qr"`)
	page, code := projector(Options{Addr: tcpAddr("192.0.2.7:9000")})
	has(t, page, "192.0.2.7:9000<wbr>/join", `data-address="http://192.0.2.7:9000/join?code=`+code)
	page, _ = projector(Options{Addr: tcpAddr("0.0.0.0:9000")})
	has(t, page, "!0.0.0.0", "!127.0.0.1")
	page, _ = projector(Options{Addr: tcpAddr("0.0.0.0:9000"), URL: "https://lab.example"})
	has(t, page, "https://lab.example<wbr>/join")
}

func TestTheTeacherSetsThePace(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	ada := c.Admit("Ada")
	has(t, ada.Get("/lessons/kite-lab").Text, "Pick a lesson", "Sampler", "!Fly a kite")
	c.Act("do=lessons&lesson=kite-lab&lesson=sampler")
	s := ada.OpenStep("kite-lab", "no-terminal-yet")
	s.Await("There are no kites")

	c.Act("do=hold&step=sampler/look-up")
	s.Await("load /lessons/sampler/look-up")
	has(t, ada.Get("/lessons/sampler/repair").Text, "Find the colour")
	s = ada.Connect("sampler", "look-up")
	s.Send(play.Open, "repair")
	s.Await("keeping the class on this step")

	c.Act("do=pause&on=true")
	s.Await("Paused. Eyes up.")
	s.Start("kubectl create configmap sneaked")
	s.Await("Your teacher has paused the class.")
	c.Act("do=roam")
	s.Await("Go at your own pace")
	has(t, s.Enter("kubectl get configmaps"), "flag", "!sneaked")

	c.Act("do=lock&on=true")
	has(t, webtest.NewVisitor(t, c.Site).Join(c.Code, "Late").Text, "locked this class")
	c.Act("do=rename&nickname=Lovelace&member=" + c.MemberID("Ada"))
	has(t, ada.Join(c.Code, "Ada").Text, "<b>Lovelace</b>")
	c.Act("do=remove&member=" + c.MemberID("Lovelace"))
	s.Await("load /join?left")
	has(t, ada.Join(c.Code, "Ada").Text, "locked this class")
	has(t, ada.Get("/lessons/sampler").Text, "Find the colour", "!class-bar")

	for form, want := range map[string]string{
		"do=hold&step=_exam/1": "no step called",
		"do=hold":              "no step called",
		"do=run":               "No vote is open.",
		"do=lessons":           "at least one lesson",
		"do=drill&fault=x":     "Choose a fault.",
		"do=hint":              "Nobody is there",
		"do=remove&member=x":   "not in the class",
		"do=fly":               "no action called",
	} {
		has(t, c.Post(c.Console, form).Text, want)
	}
}

func TestAVoteHidesItsAnswerUntilItIsRun(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	c.Act("do=hold&step=sampler/guess")
	ada := c.Admit("Ada").OpenStep("sampler", "guess")
	projector := c.Dial(c.Console + "/projector/live")
	for do, want := range map[string]string{
		play.Commit: "find out together",
		play.Solve:  "find out together",
		play.Choose: "not one of the answers",
	} {
		ada.Send(do, "x")
		ada.Await(want)
	}
	ada.Send(play.Choose, "gone")
	has(t, projector.Await("1 of 1 have voted"), "!What happens", `!"right"`, "!Ada")
	if got := c.Results()[1]; got != "Ada|1|0|0||0" {
		t.Errorf("a vote that has not been run gives the row %s", got)
	}
	c.Act("do=vote-again")
	has(t, projector.Await("was 1"), "0 of 1 have voted")
	ada.Send(play.Choose, "there")
	projector.Await("1 of 1 have voted")
	c.Act("do=run")
	has(t, projector.Await("What happens"), "So it is.", "kubectl get configmap flag")
	if got := c.Results()[1]; got != "Ada|1|1|0||0" {
		t.Errorf("the row is %s", got)
	}
}

func TestTheConsoleGroupsThoseWhoAreStuck(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	console := c.Dial(c.Console + "/live")
	var sockets []webtest.Socket
	for _, nickname := range []string{"Ada", "Ben", "Cy"} {
		s := c.Admit(nickname).OpenStep("sampler", "look-up")
		s.Enter("kubectl get kites")
		sockets = append(sockets, s)
	}
	sockets[0].Enter("kubectl get kites")
	sockets[1].Enter("kubectl get kites -A")
	has(t, console.Await("2 are stuck"), "Ada and Ben", "resource type &#34;kites&#34;")
	has(t, c.Get(c.Console+"/projector").Text, "2 are stuck", "!Ada")
	c.Act("do=names&on=true")
	has(t, c.Get(c.Console+"/projector").Text, "Ada and Ben")

	repeatedError := html.UnescapeString(find(t, c.Get(c.Console).Text, `name="error" value="([^"]+)"`))
	has(t, c.Act("do=hint&text=Try+<b>flag&error="+url.QueryEscape(repeatedError)), "Sent to 2 learners.")
	sockets[1].Await("Try &lt;b&gt;flag")

	look := c.Dial(c.Console + "/look/" + c.MemberID("Cy") + "/live")
	has(t, sockets[2].Await("looking at your board"), "!Try &lt;b")
	look.Await("What colour is it?")
	must(t, look.CloseNow())
	has(t, sockets[2].Await(`id="class-bar"`), "!looking at your board")
}

func TestTheClassTakesOneExam(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	ada, ben := c.Admit("Ada"), c.Admit("Ben")
	has(t, ada.Post("/exam", "").Text, "Pick a lesson")
	lobby := ada.Dial("/class/live?pace=0")
	c.Act("do=exam")
	lobby.Await("load /exam")
	has(t, ada.Get("/lessons/sampler").Text, "Start the exam")
	has(t, c.Post(c.Console, "do=pause&on=true").Text, "cannot be paused")

	for _, v := range []webtest.Visitor{ada, ben} {
		has(t, v.Post("/exam", "").Text, "Two ConfigMaps", "data-deadline")
		v.Connect(play.ExamID, "1").Enter("kubectl create configmap a")
	}
	ada.Get("/exam/2")
	s := ada.Connect(play.ExamID, "2")
	s.Reply("word", "marmalade")
	s.HandIn()
	has(t, ada.Post("/exam", "").Text, "You scored 75%")
	c.Act("do=roam")
	c.WantRows("Ada|0|0|0|75|0", "Ben|0|0|0|25|0")
}

func TestANicknameStaysTextInASpreadsheet(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	cells := map[string]string{
		"=1+1":       "'=1+1",
		"+1":         "'+1",
		"-2":         "'-2",
		"@A1":        "'@A1",
		"\t=3":       "'=3",
		"007":        "'007",
		"a;=4":       "a;'=4",
		"＝5":         "'＝5",
		`Zoë, "Z"`:   `Zoë, "Z"`,
		"Jo-Ann":     "Jo-Ann",
		"two\nlines": "two lines",
	}
	for nickname := range cells {
		c.Admit(nickname)
	}
	rows := c.Results()
	for _, cell := range cells {
		if !slices.Contains(rows, cell+"|0|0|0||0") {
			t.Errorf("no row starts with %s in %q", cell, rows)
		}
	}
}

func TestWhatALearnerDoesAfterLeavingIsTheirOwn(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	ada, ben := c.Admit("Ada"), c.Admit("Ben")
	solve := func(step string) {
		s := ada.OpenStep("sampler", step)
		s.Send(play.Solve, "")
		s.Await("Step done.")
	}
	solve("match")
	has(t, ada.Post("/class/leave", "").Text, "Fly a kite")
	solve("repair")
	ben.Post("/progress/erase", "")
	c.WantRows("Ada|0|0|0||1")
}

func TestAClassEndsWhenItIsDeletedOrExpires(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := labServerIn(t, data)
	v := webtest.Visit(t, first)
	deleted := v.CreateClass("lesson=sampler&days=never")
	expired := v.CreateClass("lesson=sampler")
	kept := v.CreateClass("lesson=sampler")
	left := time.Until(first.app.Classes.ByCode(kept.Code).State().Expires).Round(time.Hour)
	if left != 7*24*time.Hour {
		t.Errorf("a class lasts %v by default", left)
	}
	s := deleted.Admit("Ada").OpenStep("sampler", "match")
	s.Await("Match them")
	deleted.Act("do=delete")
	s.Await("load /join?left")
	ben := expired.Admit("Ben")
	must(t, first.app.Classes.ByCode(expired.Code).Change(func(state *classroom.State) error {
		state.Expires = time.Now()
		return nil
	}))
	first.Close()

	v.Site = webtest.Listen(t, labServerIn(t, data))
	ben.Site = v.Site
	for _, c := range []webtest.Teacher{deleted, expired} {
		has(t, v.Get(c.Console).Text, "has not ended")
		has(t, v.Join(c.Code, "Cy").Text, "No class has that code.")
	}
	has(t, v.Get(kept.Console).Text, kept.Code)
	has(t, ben.Get("/").Text, "Fly a kite")
	execSQL(t, data, `CREATE TABLE proof (n CHECK (n = 0)); INSERT INTO proof SELECT count(*) FROM members`)
}
