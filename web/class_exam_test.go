package web

import (
	"net/http"
	"strings"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/handlers/teacher"
	"oplab/web/internal/webtest"
)

// examClass returns a class whose exam is set. The exam gives 25% for each of the ConfigMaps a and b.
func examClass(t *testing.T) webtest.Teacher {
	c := samplerClass(t)
	c.Act("do=exam")
	return c
}

func TestAnExamOfTheLearnersOwnNeverCounts(t *testing.T) {
	t.Parallel()
	c := examClass(t)
	ada, ben := c.Admit("Ada"), c.Admit("Ben")
	ada.StartExam("a").HandIn()
	for nickname, v := range map[string]webtest.Visitor{"Ada": ada, "Ben": ben} {
		v.Post("/class/leave", "")
		s := v.StartExam("a", "b")
		v.Join(c.Code, nickname)
		s.HandIn()
	}
	has(t, ada.Post("/exam", "").Text, "your score is 25%")
	has(t, ben.Get("/exam").Text, "Start the exam")
	c.WantRows("Ada|0|0|0|25|0", "Ben|0|0|0||0")

	ben.StartExam()
	c.Act("do=roam")
	c.WantRows("Ada|0|0|0|25|0", "Ben|0|0|0|0|0")
}

func TestATimedExamOfTheLearnersOwnDoesNotCountEither(t *testing.T) {
	t.Parallel()
	c := examClass(t)
	ada := webtest.NewVisitor(t, c.Site)
	has(t, ada.Post("/exam", "clock=on").Text, "data-deadline")
	s := ada.Connect(play.ExamID, "1")
	s.Enter("kubectl create configmap a")
	s.HandIn()
	has(t, ada.Join(c.Code, "Ada").Text, "Start the exam")
	c.WantRows("Ada|0|0|0||0")
}

func TestLeavingInAnExamHandsItIn(t *testing.T) {
	t.Parallel()
	c := examClass(t)
	other := webtest.NewVisitor(t, c.Site).CreateClass("lesson=sampler")
	ada := c.Admit("Ada")
	ada.StartExam("a")
	has(t, ada.Join(other.Code, "Ada").Text, "Hand it in before you join another class.")
	has(t, ada.Get("/class").Text, "Your exam will be marked as it stands")
	ada.Post("/class/leave", "")
	c.WantRows("Ada|0|0|0|25|0")
	ada.Join(c.Code, "Ada")
	has(t, ada.Post("/exam", "").Text, "You scored 25%")
}

func TestAPrivateLinkCannotReplaceAClassExam(t *testing.T) {
	t.Parallel()
	c := examClass(t)
	ada := c.Admit("Ada")
	spare := webtest.NewVisitor(t, c.Site)
	phone := webtest.NewVisitor(t, c.Site)
	ada.StartExam("a")
	spare.StartExam("a", "b").HandIn()
	has(t, spare.Post(ada.PrivateLink(), "").Text, "Hand in the exam")
	has(t, ada.Post(spare.PrivateLink(), "").Text, "Hand in the exam")

	// A browser that has no exam of its own can continue this exam.
	phone.Post(ada.PrivateLink(), "")
	phone.Get("/exam/1")
	phone.Connect(play.ExamID, "1").HandIn()
	spare.StartExam("a", "b").HandIn()
	spare.Post(ada.PrivateLink(), "")
	spare.Post("/exam", "")
	c.WantRows("Ada|0|0|0|25|0")
}

func TestMergingTwoMembersKeepsBothScoresAndCopiesNeither(t *testing.T) {
	t.Parallel()
	c := examClass(t)
	ada, ben := c.Admit("Ada"), c.Admit("Ben")
	ada.StartExam("a", "b").HandIn()
	ada.Post(ben.PrivateLink(), "")
	has(t, ben.Get("/exam").Text, "Start the exam")
	c.WantRows("Ada|0|0|0|50|0", "Ben|0|0|0||0")
	ben.Post("/progress/erase", "")
	c.WantRows()
}

func TestErasingProgressGivesNoSecondTry(t *testing.T) {
	t.Parallel()
	c := examClass(t)
	ada := c.Admit("Ada")
	ada.StartExam().HandIn()
	ada.Post("/progress/erase", "")
	has(t, ada.Join(c.Code, "ada").Text, "has started this exam already")
	c.Act("do=roam")
	has(t, ada.Join(c.Code, "Ada").Text, "You are in")
}

func TestEndingAnExamAsksFirstAndNamesWhoIsWorking(t *testing.T) {
	t.Parallel()
	c := examClass(t)
	ada, ben, cy := c.Admit("Ada"), c.Admit("Ben"), c.Admit("Cy")
	console := c.Dial(c.Console + "/live")
	ada.StartExam("a").HandIn()
	must(t, ben.StartExam("a", "b").CloseNow())
	console.Await("0 in the room")
	has(t, c.Get(c.Console).Text, "1 of 2 have handed in", "Still working: Ben.")

	for _, form := range []string{"do=roam", "do=hold&step=sampler/match", "do=delete"} {
		has(t, c.Question(form), "Still working: Ben.", "!Ada")
	}
	has(t, c.Question("do=remove&member="+c.MemberID("Ben")), "Ben is still working")
	has(t, c.Question("do=roam"), "Not started: Cy.")
	c.WantRows("Ada|0|0|0|25|0", "Ben|0|0|0||0", "Cy|0|0|0||0")

	// A confirmation does not cover a learner who started after the question was asked.
	asked := c.Post(c.Console, "do=roam").Header.Get(teacher.ConfirmHeader)
	cy.StartExam("a")
	has(t, c.Question("do=roam&confirmed="+asked), "Still working: Ben and Cy.")
	c.Act("do=roam")
	c.WantRows("Ada|0|0|0|25|0", "Ben|0|0|0|50|0", "Cy|0|0|0|25|0")
}

func TestEachExamHasItsOwnColumn(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := labServerIn(t, data)
	c := webtest.Visit(t, first).CreateClass("lesson=sampler")
	ada, ben := c.Admit("Ada"), c.Admit("Ben")
	c.Act("do=exam")
	ada.StartExam("a").HandIn()
	ben.StartExam("a", "b")
	c.Act("do=roam")
	c.Act("do=exam")
	ada.StartExam("a", "b")
	c.Act("do=hold&step=sampler/match")
	ada.OpenStep("sampler", "match").Await("Match them")
	first.Close()

	c.Site = webtest.Listen(t, labServerIn(t, data))
	has(t, c.Results()[0], "|Exam 1 (%)|Exam 2 (%)|")
	c.WantRows("Ada|0|0|0|25|50|0", "Ben|0|0|0|50||0")
	has(t, c.Get(c.Console).Text, "Ada</th><td>25%</td><td>50%</td>", "Ben</th><td>50%</td><td>Not started</td>")
}

func TestAClassWithOneScoreForEachLearnerOpensWhole(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := labServerIn(t, data)
	c := webtest.Visit(t, first).CreateClass("lesson=sampler")
	c.Admit("Ada")
	ben := c.Admit("Ben")
	first.Close()
	// This is how a class was saved while its second exam was set. Ada has taken only the first.
	execSQL(t, data, `
		UPDATE classes SET state = json_set(state, '$.pace',
			json('{"serial": 3, "mode": "exam", "seed": "7", "since": "2020-01-01T10:00:00Z"}'));
		UPDATE members SET state = json_set(state, '$.score', 75, '$.markedIn', 1) WHERE state ->> 'name' = 'Ada';
		UPDATE members SET state = json_set(state, '$.score', 0, '$.markedIn', 3) WHERE state ->> 'name' = 'Ben'`)

	for range 2 { // By the second time, the class has been saved in the present format.
		server := labServerIn(t, data)
		c.Site = webtest.Listen(t, server)
		ben.Site = c.Site
		c.WantRows("Ada|0|0|0|75||0", "Ben|0|0|0||0|0")
		has(t, c.Get(c.Console).Text, "1 of 1 have handed in")
		has(t, ben.Post("/exam", "").Text, "your score is 0%")
		c.Act("do=lock&on=true")
		c.Act("do=rename&nickname=Ada&member=" + c.MemberID("Ada"))
		server.Close()
	}
}

func TestATeacherCanEndAnExamAndExportWhileTheLabIsFull(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := labServerIn(t, data)
	c := webtest.Visit(t, first).CreateClass("lesson=sampler")
	c.Act("do=exam")
	c.Admit("Ada").StartExam("a")
	c.Admit("Ben").StartExam("a", "b")
	c.Admit("Cy").StartExam("a")
	first.Close()
	execSQL(t, data, `UPDATE lessons SET state = x'00'
		WHERE learner = (SELECT learner FROM members WHERE state ->> 'name' = 'Ben')`)

	c.Site = webtest.Listen(t, serverWith(t, Options{Data: data, MaxLearners: 1}))
	webtest.NewVisitor(t, c.Site).OpenStep("sampler", "match").Await("Match them")
	got := webtest.NewVisitor(t, c.Site).Get("/lessons/sampler/match")
	if got.StatusCode != http.StatusServiceUnavailable {
		t.Fatalf("the lab is not full: %s", got.Status)
	}
	c.WantRows("Ada|0|0|0||0", "Ben|0|0|0||0", "Cy|0|0|0||0")
	has(t, c.Act("do=roam"), "The exam has ended.", "The work of Ben could not be read")
	c.WantRows("Ada|0|0|0|25|0", "Ben|0|0|0|not marked|0", "Cy|0|0|0|25|0")
}

func TestAnExportHasTheScoresWhileTheDatabaseFails(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	c := webtest.Visit(t, labServerIn(t, data)).CreateClass("lesson=sampler")
	c.Act("do=exam")
	c.Admit("Ada").StartExam("a").HandIn()
	execSQL(t, data, `ALTER TABLE steps RENAME TO hidden`)
	if row := c.Results()[1]; !strings.HasPrefix(row, "Ada|0|0|could not be read|25|") {
		t.Errorf("the row is %s", row)
	}
	execSQL(t, data, `ALTER TABLE hidden RENAME TO steps`)
}
