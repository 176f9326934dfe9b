package session

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/limits/allowance"
	"oplab/web/internal/controls"
	"oplab/web/internal/notify"
	"oplab/web/internal/sched"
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
		s := New(run, Config{})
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
		stop, _ := s.Watch(notify.New()) // It never reads, like a browser that has stalled.
		ticksIn("at normal speed", 4*time.Second, 4)
		do(controls.Pause, "")
		ticksIn("paused", time.Minute, 0)
		do(controls.Step, "")
		ticksIn("one step", time.Minute, 2)
		do(controls.Speed, "4")
		do(controls.Resume, "")
		ticksIn("at four times the speed", 2*time.Second, 8)
		do(controls.Speed, "0.5")
		ticksIn("at half speed", 4*time.Second, 2)

		ticksIn("before an intent", time.Second, 0)
		do(play.Hint, "")
		ticksIn("after it, with no delay added", time.Second, 1)

		ticksIn("to the end", time.Hour, 100-17)
		if stop(); s.clock.timer != nil {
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
		shared := sched.New(1)
		s := New(&slowRun{}, Config{Scheduler: shared})
		perSecond := func() (count int) {
			for start := time.Now(); time.Since(start) < 1000*time.Second; count++ {
				_ = s.Do(play.Intent{Do: play.Hint})
			}
			return count / 1000
		}
		var leave []func()
		for range sched.Crowd {
			other := New(&metronome{}, Config{Scheduler: shared})
			stop, _ := other.Watch(notify.New())
			leave = append(leave, stop)
		}
		if got := perSecond(); got > 11 {
			t.Errorf("in a crowd, %d intents a second", got)
		}
		leave[0]()
		leave[0]()
		if got := perSecond(); got < 99 {
			t.Errorf("with one page fewer, %d intents a second", got)
		}
		if shared.AddPages(1); !shared.Crowded() {
			t.Error("a page that left twice was counted twice")
		}
	})
}

func TestAClusterWaitsForItsLearnersAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(&metronome{left: 1}, Config{})
		s.allowance = allowance.New(func() bool { return true })
		s.allowance.Spend(time.Now().Add(-time.Hour))
		stop, _ := s.Watch(notify.New())
		defer stop()
		if wait := time.Until(s.clock.due); wait != s.allowance.Delay() || wait <= time.Second {
			t.Errorf("the tick is in %v, and the learner must rest for %v", wait, s.allowance.Delay())
		}
	})
}

func TestTabsAreLimited(t *testing.T) {
	s := New(&metronome{}, Config{})
	for i := range maxPages + 1 {
		if _, err := s.Watch(notify.New()); errors.Is(err, ErrTooManyTabs) != (i == maxPages) {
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
	if err := New(run, Config{}).Do(play.Intent{Do: play.Hint}); !errors.Is(err, errPanic) || !run.restarted {
		t.Errorf("the error is %v, and restarted is %v", err, run.restarted)
	}
}
func TestALateTickPlaysWhatHasComeDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := &metronome{left: 100}
		crowded := oneSlotForACrowd()
		// Each of these holds the only slot for a tenth of a second, and all of them go before a tick.
		for range 55 {
			go crowded.Urgent(nil)
		}
		s := New(run, Config{Scheduler: crowded})
		stop, _ := s.Watch(notify.New())
		defer stop()
		time.Sleep(5500 * time.Millisecond)
		synctest.Wait()
		s.Show(func(play.Screen, controls.State) {
			if run.ticks != 5 {
				t.Errorf("got %d ticks, want 5", run.ticks)
			}
		})
	})
}

// lineRun is a run in which each Solve starts a line.
type lineRun struct {
	metronome
	did []string
}

func (l *lineRun) Accept(intent play.Intent) (start func(), _ error) {
	if l.did = append(l.did, intent.Do); intent.Do == play.Solve {
		start = func() { l.did = append(l.did, "line") }
	}
	return start, nil
}

func (*lineRun) Close() {}

func TestInACrowdALineRunsOnceAfterItsFrameAndBeforeAllElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := &lineRun{}
		s := New(run, Config{Scheduler: oneSlotForACrowd()})
		after := func(what string, do func(), want ...string) {
			t.Helper()
			do()
			synctest.Wait()
			s.Show(func(play.Screen, controls.State) {
				if !slices.Equal(run.did, want) {
					t.Errorf("after %s: got %q, want %q", what, run.did, want)
				}
				run.did = nil
			})
		}
		solve, wait := func() { _ = s.Do(play.Intent{Do: play.Solve}) }, func() { time.Sleep(time.Second) }
		_ = s.Do(play.Intent{Do: controls.Pause})
		after("an intent", solve, play.Solve)
		after("a moment, though paused", wait, "line")
		after("another", solve, play.Solve)
		after("a hint", func() { _ = s.Do(play.Intent{Do: play.Hint}) }, "line", play.Hint)
		after("a third", solve, play.Solve)
		after("closing", s.Discard, "line")
		after("their slots", wait)
	})
}

func oneSlotForACrowd() *sched.Scheduler {
	scheduler := sched.New(1)
	scheduler.AddPages(sched.Crowd)
	return scheduler
}
