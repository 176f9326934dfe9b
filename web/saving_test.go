package web

import (
	"errors"
	"strings"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

// breakWrites makes a database refuse every change to saved lessons, as a full disk does, until mend is called.
func breakWrites(t *testing.T, data string) (mend func()) {
	changes := []string{"INSERT", "UPDATE", "DELETE"}
	for _, change := range changes {
		tamper(t, data, "CREATE TRIGGER no_"+change+" BEFORE "+change+" ON lessons BEGIN SELECT raise(ABORT, 'no room'); END")
	}
	return func() {
		for _, change := range changes {
			tamper(t, data, "DROP TRIGGER no_"+change)
		}
	}
}

func TestWorkThatCannotBeSavedIsNotDropped(t *testing.T) {
	data := t.TempDir()
	s := labServerIn(t, data)
	site := listen(t, s)
	ada, ben := newVisitor(t, site).as(fixtureToken), newVisitor(t, site)
	learner := store.Digest(fixtureToken)
	shared := ben.inPlayground()
	shared.send(views.Share, "")
	link := find(t, shared.await(sharedRoot), sharedRoot+`\w+`)
	ada.inPlayground().enter("true")
	must(t, s.learners.Forget(learner)) // So there is a row, whose deletion can fail.

	mend := breakWrites(t, data)
	page := ada.inPlayground()
	page.enter("kubectl create configmap mine; kept=yes")
	has(t, ada.post(link, "replace=yes").body, "Nothing has been removed")
	for name, err := range map[string]error{
		"a merge":       s.learners.Away(func() error { return nil }, learner),
		"Erase":         s.learners.Erase(learner, func() error { return s.store.Erase(learner) }),
		"a lease's end": s.learners.Forget(learner),
	} {
		if err == nil {
			t.Errorf("%s did not fail", name)
		}
	}
	s.dropIdle(0)
	has(t, page.enter("kubectl get configmaps; echo $kept"), "mine", "yes")

	// A new version of the lesson ends the session, and another takes over its work.
	edited, err := labCourse()
	must(t, err)
	outline := &play.Course{}
	edited.Describe(outline)
	outline.Playground = new(*outline.Playground)
	s.course.Store(outline)
	s.learners.Follow(outline)
	has(t, ada.inPlayground().enter("kubectl get configmaps"), "mine")

	mend()
	must(t, s.Shutdown())
	ada.site = listen(t, labServerIn(t, data))
	has(t, ada.inPlayground().enter("kubectl get configmaps"), "mine")
}

func TestAFailedLastSaveIsReported(t *testing.T) {
	data := t.TempDir()
	s := labServerIn(t, data)
	breakWrites(t, data)
	newVisitor(t, listen(t, s)).inPlayground().enter("kubectl create configmap mine")
	if err := s.Shutdown(); err == nil || !strings.Contains(err.Error(), "1 learner could not be saved") {
		t.Errorf("the error is %v", err)
	}
}

func TestOneLearnersSlowWriteDelaysNobodyElse(t *testing.T) {
	s := newLabServer(t)
	site := listen(t, s)
	slow := newVisitor(t, site).as(fixtureToken)
	learner, errSlow := store.Digest(fixtureToken), errors.New("the database was slow")
	for name, write := range map[string]func(func() error) error{
		"Erase":   func(change func() error) error { return s.learners.Erase(learner, change) },
		"a merge": func(change func() error) error { return s.learners.Away(change, learner) },
	} {
		slow.inPlayground().enter("kubectl create configmap mine")
		err := write(func() error {
			other := newVisitor(t, site)
			has(t, other.inPlayground().enter("kubectl create configmap other"), "created")
			has(t, other.get("/").body, "Operator Lab")
			s.sweep()
			return errSlow
		})
		if !errors.Is(err, errSlow) {
			t.Errorf("%s: %v", name, err)
		}
	}
	has(t, slow.inPlayground().enter("kubectl get configmaps"), "mine")
}

func TestASharedCopyAsksBeforeItReplacesWorkThatCameAfterItsPage(t *testing.T) {
	site := listen(t, newLabServer(t))
	ada, ben := newVisitor(t, site), newVisitor(t, site)
	page := ada.inPlayground()
	page.send(views.Share, "")
	link := find(t, page.await(sharedRoot), sharedRoot+`\w+`)
	has(t, ben.get(link).body, "!It replaces")
	mine := ben.inPlayground()
	mine.enter("kubectl create configmap mine")
	has(t, ben.post(link, "").body, "It replaces")
	has(t, mine.enter("kubectl get configmaps"), "mine")
	ben.post(link, "replace=yes")
	has(t, ben.inPlayground().enter("kubectl get configmaps"), "!mine")
}
