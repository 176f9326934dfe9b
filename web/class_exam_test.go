package web

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
)

// The exam of the test course gives 25% for each of the ConfigMaps a and b.

// startsExam starts an exam, creates ConfigMaps in its first task, and returns the open page.
func (v visitor) startsExam(configMaps ...string) socket {
	v.t.Helper()
	find(v.t, v.post("/exam", "").body, "Two ConfigMaps")
	s := v.connectTo(play.ExamID, "1")
	for _, name := range configMaps {
		s.enter("kubectl create configmap " + name)
	}
	return s
}

func (s socket) handIn() {
	s.t.Helper()
	s.send(play.HandIn, "")
	s.await("load /exam/report")
}

func (v visitor) privateLink() string {
	v.t.Helper()
	return find(v.t, v.post("/progress/link", "").body, `/progress/link/\w+`)
}

// wantRows compares the export with one row for each learner.
func (c teacher) wantRows(rows ...string) {
	c.t.Helper()
	if got := c.results()[1:]; !slices.Equal(got, rows) {
		c.t.Errorf("the rows are %q, want %q", got, rows)
	}
}

// question sends a form that must not be carried out yet, and returns what the teacher is asked.
func (c teacher) question(form string) string {
	c.t.Helper()
	got := c.post(c.console, form)
	if got.StatusCode != http.StatusPreconditionRequired {
		c.t.Fatalf("%s asked no question: %s %s", form, got.Status, got.body)
	}
	return got.body
}

func examClass(t *testing.T) teacher {
	c := samplerClass(t)
	c.order("do=exam")
	return c
}

func TestASittingOfTheLearnersOwnNeverCounts(t *testing.T) {
	c := examClass(t)
	ada, ben := c.admits("Ada"), c.admits("Ben")
	ada.startsExam("a").handIn()
	for nickname, v := range map[string]visitor{"Ada": ada, "Ben": ben} {
		v.post("/class/leave", "")
		s := v.startsExam("a", "b")
		v.join(c.code, nickname)
		s.handIn()
	}
	has(t, ada.post("/exam", "").body, "your score is 25%")
	has(t, ben.get("/exam").body, "Start the exam")
	c.wantRows("Ada|0|0|0|25|0", "Ben|0|0|0||0")

	ben.startsExam()
	c.order("do=roam")
	c.wantRows("Ada|0|0|0|25|0", "Ben|0|0|0|0|0")
}

func TestATimedSittingOfTheLearnersOwnDoesNotCountEither(t *testing.T) {
	c := examClass(t)
	ada := newVisitor(t, c.site)
	has(t, ada.post("/exam", "clock=on").body, "data-deadline")
	s := ada.connectTo(play.ExamID, "1")
	s.enter("kubectl create configmap a")
	s.handIn()
	has(t, ada.join(c.code, "Ada").body, "Start the exam")
	c.wantRows("Ada|0|0|0||0")
}

func TestLeavingInAnExamHandsItIn(t *testing.T) {
	c := examClass(t)
	other := newVisitor(t, c.site).teach("lesson=sampler")
	ada := c.admits("Ada")
	ada.startsExam("a")
	has(t, ada.join(other.code, "Ada").body, "Hand it in before you join another class.")
	has(t, ada.get("/class").body, "Your exam will be marked as it stands")
	ada.post("/class/leave", "")
	c.wantRows("Ada|0|0|0|25|0")
	ada.join(c.code, "Ada")
	has(t, ada.post("/exam", "").body, "You scored 25%")
}

func TestAPrivateLinkCannotReplaceAClassExam(t *testing.T) {
	c := examClass(t)
	ada, spare, phone := c.admits("Ada"), newVisitor(t, c.site), newVisitor(t, c.site)
	ada.startsExam("a")
	spare.startsExam("a", "b").handIn()
	has(t, spare.post(ada.privateLink(), "").body, "Hand in the exam")
	has(t, ada.post(spare.privateLink(), "").body, "Hand in the exam")

	// A browser that has no sitting can continue the exam.
	phone.post(ada.privateLink(), "")
	phone.get("/exam/1")
	phone.connectTo(play.ExamID, "1").handIn()
	spare.startsExam("a", "b").handIn()
	spare.post(ada.privateLink(), "")
	spare.post("/exam", "")
	c.wantRows("Ada|0|0|0|25|0")
}

func TestMergingTwoMembersKeepsBothScoresAndCopiesNeither(t *testing.T) {
	c := examClass(t)
	ada, ben := c.admits("Ada"), c.admits("Ben")
	ada.startsExam("a", "b").handIn()
	ada.post(ben.privateLink(), "")
	has(t, ben.get("/exam").body, "Start the exam")
	c.wantRows("Ada|0|0|0|50|0", "Ben|0|0|0||0")
	ben.post("/progress/erase", "")
	c.wantRows()
}

func TestErasingProgressGivesNoSecondTry(t *testing.T) {
	c := examClass(t)
	ada := c.admits("Ada")
	ada.startsExam().handIn()
	ada.post("/progress/erase", "")
	has(t, ada.join(c.code, "ada").body, "has started this exam already")
	c.order("do=roam")
	has(t, ada.join(c.code, "Ada").body, "You are in")
}

func TestEndingAnExamAsksFirstAndNamesWhoIsWorking(t *testing.T) {
	c := examClass(t)
	ada, ben, cy := c.admits("Ada"), c.admits("Ben"), c.admits("Cy")
	console := c.dial(c.console + "/live")
	ada.startsExam("a").handIn()
	must(t, ben.startsExam("a", "b").CloseNow())
	console.await("0 in the room")
	has(t, c.get(c.console).body, "1 of 2 have handed in", "Still working: Ben.")

	for _, form := range []string{"do=roam", "do=hold&step=sampler/match", "do=delete"} {
		has(t, c.question(form), "Still working: Ben.", "!Ada")
	}
	has(t, c.question("do=remove&member="+c.idOf("Ben")), "Ben is still working")
	has(t, c.question("do=roam"), "Not started: Cy.")
	c.wantRows("Ada|0|0|0|25|0", "Ben|0|0|0||0", "Cy|0|0|0||0")

	// A yes does not cover a learner who started after the question.
	asked := c.post(c.console, "do=roam").Header.Get(confirmHeader)
	cy.startsExam("a")
	has(t, c.question("do=roam&confirmed="+asked), "Still working: Ben and Cy.")
	c.order("do=roam")
	c.wantRows("Ada|0|0|0|25|0", "Ben|0|0|0|50|0", "Cy|0|0|0|25|0")
}

func TestEachExamHasItsOwnColumn(t *testing.T) {
	data := t.TempDir()
	first := labServerIn(t, data)
	c := newVisitor(t, listen(t, first)).teach("lesson=sampler")
	ada, ben := c.admits("Ada"), c.admits("Ben")
	c.order("do=exam")
	ada.startsExam("a").handIn()
	ben.startsExam("a", "b")
	c.order("do=roam")
	c.order("do=exam")
	ada.startsExam("a", "b")
	c.order("do=hold&step=sampler/match")
	ada.on("sampler", "match").await("Match them")
	first.Close()

	c.site = listen(t, labServerIn(t, data))
	has(t, c.results()[0], "|Exam 1 (%)|Exam 2 (%)|")
	c.wantRows("Ada|0|0|0|25|50|0", "Ben|0|0|0|50||0")
	has(t, c.get(c.console).body, "Ada</th><td>25%</td><td>50%</td>", "Ben</th><td>50%</td><td>Not started</td>")
}

func TestAClassWithOneScoreForEachLearnerOpensWhole(t *testing.T) {
	data := t.TempDir()
	first := labServerIn(t, data)
	c := newVisitor(t, listen(t, first)).teach("lesson=sampler")
	c.admits("Ada")
	ben := c.admits("Ben")
	first.Close()
	// This is how a class was saved while its second exam was set. Ada has taken only the first.
	tamper(t, data, `
		UPDATE classes SET state = json_set(state, '$.pace',
			json('{"serial": 3, "mode": "exam", "seed": "7", "since": "2020-01-01T10:00:00Z"}'));
		UPDATE members SET state = json_set(state, '$.score', 75, '$.markedIn', 1) WHERE state ->> 'name' = 'Ada';
		UPDATE members SET state = json_set(state, '$.score', 0, '$.markedIn', 3) WHERE state ->> 'name' = 'Ben'`)

	for range 2 { // The second time, it has been saved in the present form.
		server := labServerIn(t, data)
		c.site = listen(t, server)
		ben.site = c.site
		c.wantRows("Ada|0|0|0|75||0", "Ben|0|0|0||0|0")
		has(t, c.get(c.console).body, "1 of 1 have handed in")
		has(t, ben.post("/exam", "").body, "your score is 0%")
		c.order("do=lock&on=true")
		c.order("do=rename&nickname=Ada&member=" + c.idOf("Ada"))
		server.Close()
	}
}

func TestATeacherCanEndAnExamAndExportWhileTheLabIsFull(t *testing.T) {
	data := t.TempDir()
	first := labServerIn(t, data)
	c := newVisitor(t, listen(t, first)).teach("lesson=sampler")
	c.order("do=exam")
	c.admits("Ada").startsExam("a")
	c.admits("Ben").startsExam("a", "b")
	c.admits("Cy").startsExam("a")
	first.Close()
	tamper(t, data, `UPDATE lessons SET state = x'00'
		WHERE learner = (SELECT learner FROM members WHERE state ->> 'name' = 'Ben')`)

	second := labServerIn(t, data)
	second.learners = live.NewLearners(live.Limits{Learners: 1, SessionBytes: 1 << 30}, second.store)
	c.site = listen(t, second)
	newVisitor(t, c.site).on("sampler", "match").await("Match them")
	if got := newVisitor(t, c.site).get("/lessons/sampler/match"); got.StatusCode != http.StatusServiceUnavailable {
		t.Fatalf("the lab is not full: %s", got.Status)
	}
	c.wantRows("Ada|0|0|0||0", "Ben|0|0|0||0", "Cy|0|0|0||0")
	has(t, c.order("do=roam"), "The exam has ended.", "The work of Ben could not be read")
	c.wantRows("Ada|0|0|0|25|0", "Ben|0|0|0|not marked|0", "Cy|0|0|0|25|0")
}

func TestAnExportHasTheScoresWhileTheDatabaseFails(t *testing.T) {
	data := t.TempDir()
	c := newVisitor(t, listen(t, labServerIn(t, data))).teach("lesson=sampler")
	c.order("do=exam")
	c.admits("Ada").startsExam("a").handIn()
	tamper(t, data, `ALTER TABLE steps RENAME TO hidden`)
	if row := c.results()[1]; !strings.HasPrefix(row, "Ada|0|0|could not be read|25|") {
		t.Errorf("the row is %s", row)
	}
	tamper(t, data, `ALTER TABLE hidden RENAME TO steps`)
}
