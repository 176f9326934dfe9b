package web

import (
	"database/sql"
	"html"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/store"
)

var hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)"`)

// formOf returns the hidden fields of one of the console's forms, as the console is drawn now.
func (c teacher) formOf(id string) string {
	c.t.Helper()
	fields := url.Values{}
	form := find(c.t, c.get(c.console).body, `(?s)<form id="`+id+`".*?</form>`)
	for _, field := range hiddenField.FindAllStringSubmatch(form, -1) {
		fields.Set(field[1], html.UnescapeString(field[2]))
	}
	return fields.Encode()
}

func TestTheRoomComesBackToItsVote(t *testing.T) {
	c := samplerClass(t)
	c.order("do=hold&step=sampler/guess")
	ada := c.admits("Ada")
	vote := func(option, answer string) {
		s := ada.on("sampler", "guess")
		s.send(play.Choose, option)
		s.await(answer)
		must(t, s.CloseNow())
	}
	awayAndBack := func() string {
		c.order(c.formOf("form-onward"))
		c.order(c.formOf("form-previous"))
		return c.get(c.console).body
	}
	vote("there", " checked")
	c.order("do=vote-again")
	vote("gone", " checked")
	has(t, awayAndBack(), "1 of 1 have voted", "was 1", "Run it", "!What happens")

	c.order("do=run")
	has(t, awayAndBack(), "1 of 1 have voted", "was 1", "!Run it", "What happens")
	s := ada.on("sampler", "guess")
	s.await(" checked") // Her vote has become her own choice. She may change that, and it is no vote.
	s.send(play.Choose, "there")
	s.send(play.Commit, "")
	s.await("So it is.")
	has(t, c.results()[1], "Ada|1|0|")
}

func TestMovingTheRoomKeepsALearnersWork(t *testing.T) {
	c := samplerClass(t)
	ada := c.admits("Ada")
	ada.on("sampler", "look-up").enter("kubectl create configmap mine")
	s := ada.on("sampler", "guess")
	s.send(play.Choose, "there")
	s.send(play.Commit, "")
	s.await("So it is.")

	// A vote hides the answer that she has seen, and she cannot bring it back until the vote is over.
	c.order("do=hold&step=sampler/guess")
	s.await("The class is voting")
	s.send(play.Undo, "")
	s.await("find out together")
	has(t, ada.get("/lessons/sampler/guess").body, "!So it is.")
	c.order("do=run")
	s.send(play.Undo, "")
	s.await("So it is.")

	c.order("do=hold&step=sampler/look-up")
	has(t, ada.on("sampler", "look-up").enter("kubectl get configmaps"), "mine")
}

func TestAConsoleFormThatIsSentTwiceActsOnce(t *testing.T) {
	c := samplerClass(t)
	c.admits("Ada").on("sampler", "match").await("Match them")
	twice := func(id, more string) string {
		t.Helper()
		form := c.formOf(id) + more
		c.order(form)
		if got := c.post(c.console, form); got.StatusCode != http.StatusConflict {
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
	c.order("do=exam")
	for _, form := range []string{hold, roam} {
		has(t, c.post(c.console, form).body, "nothing was done")
	}
	has(t, c.get(c.console).body, "The exam is set")
}

func TestRemovingAndDeletingAskFirst(t *testing.T) {
	c := samplerClass(t)
	c.admits("Ada")
	has(t, c.question("do=remove&member="+c.idOf("Ada")), "Remove Ada")
	has(t, c.question("do=delete"), "Delete the class")
	c.wantRows("Ada|0|0|0||0")
}

func TestTeachLeadsBackToTheBrowsersOwnClasses(t *testing.T) {
	c := samplerClass(t)
	second := c.teach("lesson=sampler")
	has(t, c.get("/teach").body, `href="`+c.console+`"`, c.code, second.code, "Create the class")
	second.order("do=delete")
	has(t, c.get("/teach").body, c.code, "!"+second.code)
	has(t, c.admits("Ada").get("/teach").body, "!Your classes")
}

func TestASlowSaveHoldsUpNobodyInAClass(t *testing.T) {
	data := t.TempDir()
	first := labServerIn(t, data)
	c := newVisitor(t, listen(t, first)).teach("lesson=sampler")
	doomed := newVisitor(t, c.site).teach("lesson=sampler")
	c.order("do=hold&step=sampler/guess")
	ada, ben := c.admits("Ada").on("sampler", "guess"), c.admits("Ben").on("sampler", "guess")
	console := c.dial(c.console + "/live")

	// Another program takes the database's lock, and keeps it until everything below has been answered.
	db, err := sql.Open("sqlite", filepath.Join(data, store.FileName)+"?_txlock=immediate&_pragma=busy_timeout(5000)")
	must(t, err)
	lock, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	deleted := make(chan error)
	go func() { deleted <- first.classes.Delete(first.classes.ByCode(doomed.code)) }()
	ada.send(play.Choose, "gone")
	ada.send(play.Choose, "there")
	ben.send(play.Choose, "there")
	console.await("<b>2</b>")
	c.admits("Cy")
	c.order("do=run")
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

	c.site = listen(t, labServerIn(t, data))
	c.wantRows("Ada|1|1|0||0", "Ben|1|1|0||0", "Cy|0|0|0||0")
}

func TestAFailedSaveOfAClassIsShownAndTriedAgain(t *testing.T) {
	data := t.TempDir()
	server := labServerIn(t, data)
	c := newVisitor(t, listen(t, server)).teach("lesson=sampler")
	c.order("do=hold&step=sampler/guess")
	ada, console := c.admits("Ada").on("sampler", "guess"), c.dial(c.console+"/live")
	must(t, server.classes.Flush())
	const refuseWrites = `CREATE TRIGGER full BEFORE INSERT ON members BEGIN SELECT raise(ABORT, 'no room'); END`
	tamper(t, data, refuseWrites)
	ada.send(play.Choose, "there")
	has(t, console.await("are not saved"), "keeps trying")
	ada.await("are not saved")

	tamper(t, data, `DROP TRIGGER full`)
	has(t, console.await(`id="save-warning"`), "!are not saved")
	tamper(t, data, `CREATE TABLE proof (n CHECK (n = 1));
		INSERT INTO proof SELECT count(*) FROM members WHERE state LIKE '%there%'`)

	tamper(t, data, refuseWrites)
	ada.send(play.Choose, "gone")
	console.await("are not saved")
	if server.classes.Close() == nil {
		t.Error("a vote was lost at shutdown, and no error says so")
	}
}
