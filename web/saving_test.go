package web

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"oplab/web/internal/secrets"
	"oplab/web/internal/webtest"
)

// breakWrites makes a database refuse every change to saved lessons, as a full disk does, until repair is called.
func breakWrites(t *testing.T, data string) (repair func()) {
	changes := []string{"INSERT", "UPDATE", "DELETE"}
	for _, change := range changes {
		const trigger = "CREATE TRIGGER no_%s BEFORE %[1]s ON lessons BEGIN SELECT raise(ABORT, 'no room'); END"
		execSQL(t, data, fmt.Sprintf(trigger, change))
	}
	return func() {
		for _, change := range changes {
			execSQL(t, data, "DROP TRIGGER no_"+change)
		}
	}
}

func TestWorkThatCannotBeSavedIsNotDropped(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	s := labServerIn(t, data)
	site := webtest.Listen(t, s)
	ada := webtest.NewVisitor(t, site).WithToken(fixtureToken)
	ben := webtest.NewVisitor(t, site)
	learner := secrets.Digest(fixtureToken)
	link := ben.OpenPlayground().Share()
	ada.OpenPlayground().Enter("true")
	must(t, s.app.Learners.Drop(learner)) // This saves a row, so that there is a deletion that can fail.

	repair := breakWrites(t, data)
	page := ada.OpenPlayground()
	page.Enter("kubectl create configmap mine; kept=yes")
	has(t, ada.Post(link, "replace=yes").Text, "Nothing has been removed")
	for name, err := range map[string]error{
		"a merge":       s.app.Learners.WithoutSessions(func() error { return nil }, learner),
		"Erase":         s.app.Learners.Erase(learner, func() error { return s.app.Store.Erase(learner) }),
		"a lease's end": s.app.Learners.Drop(learner),
	} {
		if err == nil {
			t.Errorf("%s did not fail", name)
		}
	}
	s.app.DropIdle(0)
	has(t, page.Enter("kubectl get configmaps; echo $kept"), "mine", "yes")

	// A new version of the lesson ends the session, and another session takes over its work.
	edited := describe(labCourse(t))
	edited.Playground = new(*edited.Playground)
	s.app.SetCourse(edited)
	has(t, ada.OpenPlayground().Enter("kubectl get configmaps"), "mine")

	repair()
	must(t, s.Shutdown())
	ada.Site = webtest.Listen(t, labServerIn(t, data))
	has(t, ada.OpenPlayground().Enter("kubectl get configmaps"), "mine")
}

func TestAFailedLastSaveIsReported(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	s := labServerIn(t, data)
	breakWrites(t, data)
	webtest.Visit(t, s).OpenPlayground().Enter("kubectl create configmap mine")
	if err := s.Shutdown(); err == nil || !strings.Contains(err.Error(), "1 learner could not be saved") {
		t.Errorf("the error is %v", err)
	}
}

func TestOneLearnersSlowWriteDelaysNobodyElse(t *testing.T) {
	t.Parallel()
	s := newLabServer(t)
	site := webtest.Listen(t, s)
	slow := webtest.NewVisitor(t, site).WithToken(fixtureToken)
	learner := secrets.Digest(fixtureToken)
	errSlow := errors.New("the database was slow")
	for name, write := range map[string]func(func() error) error{
		"Erase":   func(change func() error) error { return s.app.Learners.Erase(learner, change) },
		"a merge": func(change func() error) error { return s.app.Learners.WithoutSessions(change, learner) },
	} {
		slow.OpenPlayground().Enter("kubectl create configmap mine")
		err := write(func() error {
			other := webtest.NewVisitor(t, site)
			has(t, other.OpenPlayground().Enter("kubectl create configmap other"), "created")
			has(t, other.Get("/").Text, "Operator Lab")
			s.app.DropIdle(s.app.Idle)
			return errSlow
		})
		if !errors.Is(err, errSlow) {
			t.Errorf("%s: %v", name, err)
		}
	}
	has(t, slow.OpenPlayground().Enter("kubectl get configmaps"), "mine")
}

func TestASharedCopyAsksBeforeItReplacesWorkThatCameAfterItsPage(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, newLabServer(t))
	ada, ben := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	link := ada.OpenPlayground().Share()
	has(t, ben.Get(link).Text, "!It replaces")
	mine := ben.OpenPlayground()
	mine.Enter("kubectl create configmap mine")
	has(t, ben.Post(link, "").Text, "It replaces")
	has(t, mine.Enter("kubectl get configmaps"), "mine")
	ben.Post(link, "replace=yes")
	has(t, ben.OpenPlayground().Enter("kubectl get configmaps"), "!mine")
}
