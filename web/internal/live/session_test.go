package live

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/limits/allowance"
)

// metronome is a run with a tick due each second, and a natural stop at every third.
type metronome struct {
	play.Run
	ticks, left int
}

func (m *metronome) Next() (time.Duration, bool) { return time.Second, m.left > 0 }
func (m *metronome) Idle(time.Duration)          {}
func (m *metronome) Do(play.Intent) error        { return nil }
func (m *metronome) Screen() play.Screen         { return play.Screen{} }
func (m *metronome) Tick() bool {
	m.ticks, m.left = m.ticks+1, m.left-1
	return m.ticks%3 == 0
}

func TestTheClockControls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := &metronome{left: 100}
		s := NewSession(run)
		ticksIn := func(what string, d time.Duration, want int) {
			t.Helper()
			s.mu.Lock()
			before := run.ticks
			s.mu.Unlock()
			time.Sleep(d)
			synctest.Wait()
			s.mu.Lock()
			defer s.mu.Unlock()
			if got := run.ticks - before; got != want {
				t.Errorf("%s: %d ticks in %v, want %d", what, got, d, want)
			}
		}
		do := func(do, item string) {
			if err := s.Do(play.Intent{Do: do, Item: item}); err != nil {
				t.Fatal(err)
			}
		}

		ticksIn("with no page open", time.Minute, 0)
		stop, _ := s.Watch(NewBell()) // It never reads, like a browser that has stalled.
		ticksIn("at normal speed", 4*time.Second, 4)
		do(Pause, "")
		ticksIn("paused", time.Minute, 0)
		do(Step, "")
		ticksIn("one step", time.Minute, 2)
		do(Speed, "4")
		do(Resume, "")
		ticksIn("at four times the speed", 2*time.Second, 8)
		do(Speed, "0.5")
		ticksIn("at half speed", 4*time.Second, 2)

		ticksIn("before an intent", time.Second, 0)
		do(play.Hint, "")
		ticksIn("after it, with no delay added", time.Second, 1)

		ticksIn("to the end", time.Hour, 100-17)
		if stop(); s.timer != nil {
			t.Error("a cluster at rest has a timer")
		}
	})
}

// slowRun takes 10 ms over each intent.
type slowRun struct{ metronome }

func (*slowRun) Do(play.Intent) error {
	time.Sleep(10 * time.Millisecond)
	return nil
}

func (r *slowRun) Accept(intent play.Intent) (func(), error) { return nil, r.Do(intent) }

func TestALearnerWhoNeverStopsIsSlowedOnlyWhileThereIsACrowd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := newTurns()
		s := NewSession(&slowRun{})
		s.turns, s.allowance = shared, allowance.New(shared.crowded)
		perSecond := func() (count int) {
			for start := time.Now(); time.Since(start) < 1000*time.Second; count++ {
				_ = s.Do(play.Intent{Do: play.Hint})
			}
			return count / 1000
		}
		var leave []func()
		for range crowd {
			other := NewSession(&metronome{})
			other.turns = shared
			stop, _ := other.Watch(NewBell())
			leave = append(leave, stop)
		}
		if got := perSecond(); got > 11 {
			t.Errorf("in a crowd, %d intents a second", got)
		}
		leave[0]()
		leave[0]()
		if got := perSecond(); got < 99 || shared.pages.Load() != crowd-1 {
			t.Errorf("with %d pages open, %d intents a second", shared.pages.Load(), got)
		}
	})
}

func TestAClusterWaitsForItsLearnersAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSession(&metronome{left: 1})
		s.allowance = allowance.New(func() bool { return true })
		s.allowance.Spend(time.Now().Add(-time.Hour))
		stop, _ := s.Watch(NewBell())
		defer stop()
		if wait := time.Until(s.due); wait != s.allowance.Rest() || wait <= time.Second {
			t.Errorf("the tick is in %v, and the learner must rest for %v", wait, s.allowance.Rest())
		}
	})
}

func TestTabsAreLimited(t *testing.T) {
	s := NewSession(&metronome{})
	for i := range maxWatchers + 1 {
		if _, err := s.Watch(NewBell()); errors.Is(err, ErrTooManyTabs) != (i == maxWatchers) {
			t.Errorf("tab %d: %v", i+1, err)
		}
	}
}

// broken is a run whose cluster cannot be read.
type broken struct {
	metronome
	restarted bool
}

func (*broken) Do(play.Intent) error { panic("a bug") }
func (*broken) Screen() play.Screen  { return play.Screen{Step: &play.Step{}} }

func (b *broken) Restart() error {
	b.restarted = true
	return nil
}

func TestABugThatAlsoBreaksResetEndsOnlyTheStep(t *testing.T) {
	run := &broken{}
	if err := NewSession(run).Do(play.Intent{Do: play.Hint}); !errors.Is(err, errOurs) || !run.restarted {
		t.Errorf("the error is %v, and restarted is %v", err, run.restarted)
	}
}
