package learners

import (
	"testing"

	"oplab/internal/lesson/play"
	"oplab/lessons"
	"oplab/web/internal/controls"
	"oplab/web/internal/session"
	"oplab/web/internal/store"
)

// stuck is a run that does not close until it is let go.
type stuck struct {
	play.Run
	closing, letGo chan struct{}
}

func (s stuck) Close() {
	close(s.closing)
	<-s.letGo
	s.Run.Close()
}

func TestALessonThatIsBeingDroppedDelaysOnlyItself(t *testing.T) {
	course, err := lessons.Builtin()
	saved, openErr := store.Open("", 1<<30)
	if err != nil || openErr != nil {
		t.Fatal(err, openErr)
	}
	defer func() { _ = saved.Close() }()
	var outline play.Course
	course.Describe(&outline)
	learners, all := New(Limits{Learners: 2, SessionBytes: 1 << 30}, saved), outline.Lessons()
	defer func() { _ = learners.Close() }()
	slow := stuck{closing: make(chan struct{}), letGo: make(chan struct{})}
	open := func(learner string, lesson *play.Lesson) *session.Session {
		s, err := learners.Open(Visitor{ID: learner}, lesson, func() (play.Run, error) {
			run, err := lesson.Begin(0)
			if slow.Run == nil {
				slow.Run = run
				return slow, err
			}
			return run, err
		})
		if err != nil {
			t.Error(err)
		}
		return s
	}
	first := open("ada", all[0])
	if err := first.Do(play.Intent{Do: play.Open, Item: all[0].Steps[1].ID.Value}); err != nil {
		t.Fatal(err)
	}
	if err := first.Save(); err != nil {
		t.Fatal(err)
	}
	for _, lesson := range all[1 : 1+keptLessons] {
		open("ada", lesson)
	}
	<-slow.closing
	open("bob", all[0])

	again := make(chan *session.Session)
	go func() { again <- open("ada", all[0]) }()
	close(slow.letGo)
	second := <-again
	second.Show(func(screen play.Screen, _ controls.State) {
		if second.Closed() || screen.Index != 1 {
			t.Errorf("it opened at step %d, closed: %v", screen.Index, second.Closed())
		}
	})
}
