package live

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"oplab/internal/lesson/play"
	"oplab/lessons"
	"oplab/web/internal/store"
)

func oneTurnForACrowd() *turns {
	shared := newTurns()
	shared.free = 1
	shared.countPages(crowd)
	return shared
}

func TestAQuietClusterAndAWaitingLearnerGoBeforeBusyClusters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const turn, busyClusters = 10 * time.Millisecond, 50
		shared, until := oneTurnForACrowd(), time.Now().Add(time.Minute)
		var all sync.WaitGroup
		turnsOf := make([]int, busyClusters)
		for i := range turnsOf {
			all.Go(func() {
				for mine := new(share); time.Now().Before(until); turnsOf[i]++ {
					end := shared.inOrder(mine)
					time.Sleep(turn)
					end()
				}
			})
		}
		time.Sleep(30 * time.Second)
		quiet := new(share)
		for name, take := range map[string]func() func(){"a quiet cluster": func() func() { return shared.inOrder(quiet) }, "a learner": func() func() { return shared.ahead(nil) }} {
			asked := time.Now()
			if take()(); time.Since(asked) > 2*turn {
				t.Errorf("%s waited %v", name, time.Since(asked))
			}
		}
		all.Wait()
		if slices.Max(turnsOf)-slices.Min(turnsOf) > 10 || shared.queueing.Late < shared.queueing.Turns*9/10 {
			t.Errorf("the busy clusters had %v turns, counted as %+v", turnsOf, shared.queueing)
		}
	})
}

func TestNewcomersCannotStarveABusyCluster(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const turn, newcomers = 10 * time.Millisecond, 5
		shared, until := oneTurnForACrowd(), time.Now().Add(time.Minute)
		var all sync.WaitGroup
		for range newcomers {
			all.Go(func() {
				for time.Now().Before(until) {
					end := shared.inOrder(new(share))
					time.Sleep(turn)
					end()
				}
			})
		}
		time.Sleep(time.Second)
		asked := time.Now()
		if shared.inOrder(&share{place: time.Hour})(); time.Since(asked) > 2*(newcomers+1)*turn {
			t.Errorf("it waited %v", time.Since(asked))
		}
		all.Wait()
	})
}

func TestNoTurnIsLostToAHurryOrAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared, began := oneTurnForACrowd(), time.Now()
		for range 20 { // The turn and the bell are both ready.
			shared.ahead(NewBell())()
		}
		stalled := shared.ahead(nil)
		if shared.ahead(NewBell())(); !time.Now().Equal(began) {
			t.Errorf("a frame in a hurry waited %v", time.Since(began))
		}
		shared.ahead(nil)()
		if stalled(); time.Since(began) != longestTurn || shared.free != 1 || len(shared.waiting) > 0 {
			t.Errorf("after %v, %d turns are free and %d wait", time.Since(began), shared.free, len(shared.waiting))
		}
	})
}

func TestALateTickPlaysWhatHasComeDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := &metronome{left: 100}
		s := NewSession(run)
		s.turns = oneTurnForACrowd()
		s.turns.free = 0
		stop, _ := s.Watch(NewBell())
		defer stop()
		time.Sleep(5500 * time.Millisecond)
		s.turns.change(func() { s.turns.free = 1 })
		synctest.Wait()
		s.Show(func(play.Screen, Clock) {
			if run.ticks != 5 {
				t.Errorf("got %d ticks, want 5", run.ticks)
			}
		})
	})
}

// liner is a run in which each Solve starts a line.
type liner struct {
	metronome
	did []string
}

func (l *liner) Accept(intent play.Intent) (start func(), _ error) {
	if l.did = append(l.did, intent.Do); intent.Do == play.Solve {
		start = func() { l.did = append(l.did, "line") }
	}
	return start, nil
}

func (*liner) Close() {}

func TestInACrowdALineRunsOnceAfterItsFrameAndBeforeAllElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := &liner{}
		s := NewSession(run)
		s.turns = oneTurnForACrowd()
		after := func(what string, do func(), want ...string) {
			t.Helper()
			do()
			synctest.Wait()
			s.Show(func(play.Screen, Clock) {
				if !slices.Equal(run.did, want) {
					t.Errorf("after %s: got %q, want %q", what, run.did, want)
				}
				run.did = nil
			})
		}
		solve, wait := func() { _ = s.Do(play.Intent{Do: play.Solve}) }, func() { time.Sleep(time.Second) }
		_ = s.Do(play.Intent{Do: Pause})
		after("an intent", solve, play.Solve)
		after("a moment, though paused", wait, "line")
		after("another", solve, play.Solve)
		after("a hint", func() { _ = s.Do(play.Intent{Do: play.Hint}) }, "line", play.Hint)
		after("a third", solve, play.Solve)
		after("closing", s.abandon, "line")
		after("their turns", wait)
	})
}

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

func TestALessonThatIsBeingDroppedHoldsUpOnlyItself(t *testing.T) {
	course, err := lessons.Builtin()
	saved, openErr := store.Open("", 1<<30)
	if err != nil || openErr != nil {
		t.Fatal(err, openErr)
	}
	defer func() { _ = saved.Close() }()
	var outline play.Course
	course.Describe(&outline)
	learners, all := NewLearners(Limits{Learners: 2, SessionBytes: 1 << 30}, saved), outline.Lessons()
	defer func() { _ = learners.Close() }()
	slow := stuck{closing: make(chan struct{}), letGo: make(chan struct{})}
	open := func(learner string, lesson *play.Lesson) *Session {
		session, err := learners.Session(Visitor{ID: learner}, lesson, func() (play.Run, error) {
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
		return session
	}
	first := open("ada", all[0])
	if err := first.Do(play.Intent{Do: play.Open, Item: all[0].Steps[1].ID.Value}); err != nil {
		t.Fatal(err)
	}
	if err := first.save(); err != nil {
		t.Fatal(err)
	}
	for _, lesson := range all[1 : 1+keptLessons] {
		open("ada", lesson)
	}
	<-slow.closing
	open("bob", all[0])

	again := make(chan *Session)
	go func() { again <- open("ada", all[0]) }()
	close(slow.letGo)
	second := <-again
	second.Show(func(screen play.Screen, _ Clock) {
		if second.Closed() || screen.Index != 1 {
			t.Errorf("it opened at step %d, closed: %v", screen.Index, second.Closed())
		}
	})
}
