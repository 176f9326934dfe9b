package web

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/store"
	"oplab/web/internal/webtest"
)

func TestTheRoomComesBackToItsVote(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	c.Act("do=hold&step=sampler/guess")
	ada := c.Admit("Ada")
	vote := func(option, answer string) {
		s := ada.OpenStep("sampler", "guess")
		s.Send(play.Choose, option)
		s.Await(answer)
		must(t, s.CloseNow())
	}
	awayAndBack := func() string {
		c.Act(c.Form("form-onward"))
		c.Act(c.Form("form-previous"))
		return c.Get(c.Console).Text
	}
	vote("there", " checked")
	c.Act("do=vote-again")
	vote("gone", " checked")
	has(t, awayAndBack(), "1 of 1 have voted", "was 1", "Run it", "!What happens")

	c.Act("do=run")
	has(t, awayAndBack(), "1 of 1 have voted", "was 1", "!Run it", "What happens")
	s := ada.OpenStep("sampler", "guess")
	s.Await(" checked") // Her vote has become her own choice. She may change that choice, and the vote stays as it was.
	s.Send(play.Choose, "there")
	s.Send(play.Commit, "")
	s.Await("So it is.")
	has(t, c.Results()[1], "Ada|1|0|")
}

func TestMovingTheRoomKeepsALearnersWork(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	ada := c.Admit("Ada")
	ada.OpenStep("sampler", "look-up").Enter("kubectl create configmap mine")
	s := ada.OpenStep("sampler", "guess")
	s.Send(play.Choose, "there")
	s.Send(play.Commit, "")
	s.Await("So it is.")

	// A vote hides the answer that she has seen, and she cannot bring it back until the vote is over.
	c.Act("do=hold&step=sampler/guess")
	s.Await("The class is voting")
	s.Send(play.Undo, "")
	s.Await("find out together")
	has(t, ada.Get("/lessons/sampler/guess").Text, "!So it is.")
	c.Act("do=run")
	s.Send(play.Undo, "")
	s.Await("So it is.")

	c.Act("do=hold&step=sampler/look-up")
	has(t, ada.OpenStep("sampler", "look-up").Enter("kubectl get configmaps"), "mine")
}

func TestAConsoleFormThatIsSentTwiceActsOnce(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	c.Admit("Ada").OpenStep("sampler", "match").Await("Match them")
	twice := func(id, more string) string {
		t.Helper()
		form := c.Form(id) + more
		c.Act(form)
		if got := c.Post(c.Console, form); got.StatusCode != http.StatusConflict {
			t.Errorf("%s got %s the second time", form, got.Status)
		}
		return form
	}
	twice("hint-all", "&text=Look")
	hold := twice("step-picker", "&step=sampler/steer")
	twice("form-onward", "")
	twice("form-vote-again", "")
	twice("form-previous", "")
	roam := twice("form-roam", "")

	// The forms of a tab that is out of date cannot end an exam.
	c.Act("do=exam")
	for _, form := range []string{hold, roam} {
		has(t, c.Post(c.Console, form).Text, "nothing was done")
	}
	has(t, c.Get(c.Console).Text, "The exam is set")
}

func TestRemovingAndDeletingAskFirst(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	c.Admit("Ada")
	has(t, c.Question("do=remove&member="+c.MemberID("Ada")), "Remove Ada")
	has(t, c.Question("do=delete"), "Delete the class")
	c.WantRows("Ada|0|0|0||0")
}

func TestTeachLeadsBackToTheBrowsersOwnClasses(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	second := c.CreateClass("lesson=sampler")
	has(t, c.Get("/teach").Text, `href="`+c.Console+`"`, c.Code, second.Code, "Create the class")
	second.Act("do=delete")
	has(t, c.Get("/teach").Text, c.Code, "!"+second.Code)
	has(t, c.Admit("Ada").Get("/teach").Text, "!Your classes")
}

func TestASlowSaveHoldsUpNobodyInAClass(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := labServerIn(t, data)
	c := webtest.Visit(t, first).CreateClass("lesson=sampler")
	toDelete := webtest.NewVisitor(t, c.Site).CreateClass("lesson=sampler")
	c.Act("do=hold&step=sampler/guess")
	ada := c.Admit("Ada").OpenStep("sampler", "guess")
	ben := c.Admit("Ben").OpenStep("sampler", "guess")
	console := c.Dial(c.Console + "/live")

	// Another program takes the database's lock, and keeps it until everything below has been answered.
	db, err := sql.Open("sqlite", filepath.Join(data, store.FileName)+"?_txlock=immediate&_pragma=busy_timeout(5000)")
	must(t, err)
	lock, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	deleted := make(chan error)
	go func() { deleted <- first.app.Classes.Delete(first.app.Classes.ByCode(toDelete.Code)) }()
	ada.Send(play.Choose, "gone")
	ada.Send(play.Choose, "there")
	ben.Send(play.Choose, "there")
	console.Await("<b>2</b>")
	c.Admit("Cy")
	c.Act("do=run")
	select {
	case err := <-deleted:
		t.Errorf("the class waited until another class's write had ended: %v", err)
		must(t, lock.Rollback())
	default:
		must(t, lock.Rollback())
		must(t, <-deleted)
	}
	must(t, db.Close())
	first.Close()

	c.Site = webtest.Listen(t, labServerIn(t, data))
	c.WantRows("Ada|1|1|0||0", "Ben|1|1|0||0", "Cy|0|0|0||0")
}

func TestAFailedSaveOfAClassIsShownAndTriedAgain(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	server := labServerIn(t, data)
	c := webtest.Visit(t, server).CreateClass("lesson=sampler")
	c.Act("do=hold&step=sampler/guess")
	ada := c.Admit("Ada").OpenStep("sampler", "guess")
	console := c.Dial(c.Console + "/live")
	must(t, server.app.Classes.Flush())
	const refuseWrites = `CREATE TRIGGER full BEFORE INSERT ON members BEGIN SELECT raise(ABORT, 'no room'); END`
	execSQL(t, data, refuseWrites)
	ada.Send(play.Choose, "there")
	has(t, console.Await("are not saved"), "keeps trying")
	ada.Await("are not saved")

	execSQL(t, data, `DROP TRIGGER full`)
	has(t, console.Await(`id="save-warning"`), "!are not saved")
	execSQL(t, data, `CREATE TABLE proof (n CHECK (n = 1));
		INSERT INTO proof SELECT count(*) FROM members WHERE state LIKE '%there%'`)

	execSQL(t, data, refuseWrites)
	ada.Send(play.Choose, "gone")
	console.Await("are not saved")
	if server.app.Classes.Close() == nil {
		t.Error("a vote was lost at shutdown, and no error says so")
	}
}
