package session

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/internal/terminal/shellhook"
	"oplab/lessons"
	"oplab/sim/shell"
	"oplab/web/internal/controls"
	"oplab/web/internal/notify"
	"oplab/web/internal/terminals"
)

// sleepers are shells in which every line waits for ever, as a watch of a quiet cluster does.
type sleepers struct {
	console.Shell
	files *memfs.FS
}

func (s sleepers) Files() memfs.Files  { return s.files }
func (s sleepers) Open() console.Shell { return s }
func (sleepers) Exited() bool          { return false }
func (sleepers) Bytes() int            { return 0 }
func (sleepers) Dir() string           { return memfs.Home }
func (sleepers) Run(ctx context.Context, _ console.Line) (int, error) {
	<-ctx.Done()
	return 130, nil
}

// fixture is a playground on the fake clock of synctest, with one page open.
type fixture struct {
	*Session
	lab   *Lab
	t     *testing.T
	leave func()
}

var playground = sync.OnceValues(func() (*play.Lesson, error) {
	course, err := lessons.Builtin()
	if err != nil {
		return nil, err
	}
	var described play.Course
	course.Describe(&described)
	return described.Playground, nil
})

func inPlayground(t *testing.T, test func(fixture)) {
	lesson, err := playground()
	if err != nil {
		t.Fatal(err)
	}
	run, err := lesson.Begin(0)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		s := New(run, Config{
			Lesson:    lesson,
			NewShells: func(_ *Lab, files *memfs.FS) console.Environment { return sleepers{files: files} },
		})
		defer s.Discard()
		leave, _ := s.Watch(notify.New())
		test(fixture{s, s.Lab(""), t, leave})
	})
}

func (f fixture) do(action string) {
	f.t.Helper()
	intent := play.Intent{Do: action}
	f.Show(func(screen play.Screen, _ controls.State) { intent.Step = screen.Step.ID.Value })
	if err := f.Do(intent); err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) activity() (activity int64) {
	f.lab.Cluster().Inspect(func(c observe.Cluster) { activity = c.Activity() })
	return activity
}

// sleep waits as the command does.
func (f fixture) sleep(ctx context.Context, d time.Duration) (err error) {
	for until := f.lab.Cluster().Now().Add(d); err == nil && f.lab.Cluster().Now().Before(until); {
		err = f.lab.Wait(ctx, f.activity(), until)
	}
	return err
}

func (f fixture) hasTimer() bool {
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.clock.timer != nil
}

func (f fixture) pods() (n int) {
	f.Show(func(screen play.Screen, _ controls.State) {
		n = len(object.List[corev1.Pod](screen.Cluster, "default"))
	})
	return n
}

// write sends requests as a line does, without letting the controllers run.
func (f fixture) write(line string) {
	f.t.Helper()
	f.lab.commandStarting(line)
	hooks := shellhook.Hooks{Wait: func(time.Time) error { return nil }}
	status, err := shell.New(f.lab.Cluster(), nil).RunWith(f.t.Context(), hooks, line, io.Discard, io.Discard)
	if status != 0 {
		f.t.Fatalf("%s: %d, %v", line, status, err)
	}
	f.lab.Wrote()
}

func TestWaitsFollowThePacedClock(t *testing.T) {
	inPlayground(t, func(f fixture) {
		for speed, want := range map[string]time.Duration{"1": time.Minute, "4": 15 * time.Second} {
			_ = f.Do(play.Intent{Do: controls.Speed, Item: speed})
			began := time.Now()
			if err := f.sleep(f.t.Context(), time.Minute); err != nil || time.Since(began) != want {
				t.Errorf("at speed %s, a minute took %v (%v)", speed, time.Since(began), err)
			}
		}
		if f.hasTimer() {
			t.Error("an idle lab has a timer")
		}
		before := f.lab.Cluster().Now()
		if time.Sleep(time.Hour); f.lab.Cluster().Now().Sub(before) < time.Hour {
			t.Error("nothing aged while the learner was idle")
		}
	})
}

func TestAPausedClockHoldsWaitsAndControllersButNotCommands(t *testing.T) {
	inPlayground(t, func(f fixture) {
		f.do(controls.Pause)
		f.write("kubectl create deployment web --image=nginx")
		if err := f.lab.Wait(f.t.Context(), f.activity(), f.lab.Cluster().Now()); err != nil || f.pods() != 0 {
			t.Errorf("between two commands: %v, with %d pods", err, f.pods())
		}
		ctx, cancel := context.WithTimeout(f.t.Context(), time.Hour)
		defer cancel()
		if err := f.sleep(ctx, time.Second); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a sleep on a paused clock: %v", err)
		}
	})
}

func TestAWaitWithNoEndNeverMakesTheClockLeap(t *testing.T) {
	inPlayground(t, func(f fixture) {
		began := f.lab.Cluster().Now()
		ctx, cancel := context.WithCancel(f.t.Context())
		go func() { _ = f.sleep(ctx, 168*time.Hour) }()
		synctest.Wait()
		f.do(controls.Step)
		time.Sleep(time.Minute)
		f.do(controls.Resume)
		if cancel(); f.hasTimer() || f.lab.Cluster().Now().Sub(began) > time.Minute {
			t.Errorf("the clock has moved by %v, and has a timer: %v", f.lab.Cluster().Now().Sub(began), f.hasTimer())
		}
	})
}

func TestTheClusterDoesNotWaitForTheDial(t *testing.T) {
	inPlayground(t, func(f fixture) {
		const line = "kubectl create deployment web --image=nginx --replicas=12"
		f.write(line)
		if synctest.Wait(); f.pods() != 12 {
			t.Errorf("%d pods at once", f.pods())
		}
		f.Show(func(screen play.Screen, _ controls.State) {
			if screen.Playing == nil || screen.Cluster.Journal[0].Text != line {
				t.Errorf("playing %v, after %+v", screen.Playing, screen.Cluster.Journal[0])
			}
		})
		if time.Sleep(time.Minute); f.hasTimer() {
			t.Error("the burst is still being played")
		}
	})
}

func TestLinesEndWithTheirClusterOrTheirLearner(t *testing.T) {
	inPlayground(t, func(f fixture) {
		busyAfter := func(what string, act func(), want bool) {
			if !f.lab.Terminals().Busy() {
				_ = f.lab.Terminals().Do(terminals.Intent{Do: "enter", Terminal: 1, Text: "watch"})
			}
			act()
			if synctest.Wait(); f.lab.Terminals().Busy() != want {
				t.Errorf("after %s, busy is %v", what, !want)
			}
		}
		busyAfter("a reset", func() { f.do(play.Reset) }, false)
		busyAfter("a reload", func() {
			f.leave()
			f.leave, _ = f.Watch(notify.New())
			time.Sleep(2 * abandonAfter)
		}, true)
		busyAfter("leaving", func() {
			f.leave()
			time.Sleep(abandonAfter)
		}, false)
	})
}

func TestAConnectionExpires(t *testing.T) {
	inPlayground(t, func(f fixture) {
		first := f.Connect(time.Hour)
		if !first.Valid() {
			t.Fatal("a new connection does not open")
		}
		time.Sleep(repeatWindow)
		second := f.Connect(time.Hour)
		if first.Valid() || !second.Valid() {
			t.Error("a connection outlasts its successor")
		}
		time.Sleep(time.Hour)
		if synctest.Wait(); second.Valid() {
			t.Error("a connection outlasts its time")
		}
	})
}

func TestTheClockDoesNotLeapWhenWhatWasDueHasGone(t *testing.T) {
	inPlayground(t, func(f fixture) {
		f.write("kubectl create cronjob yearly --image=busybox --schedule=@yearly")
		time.Sleep(time.Minute)
		before := f.lab.Cluster().Now()
		f.do(play.Reset)
		f.write("kubectl create deployment web --image=nginx")
		time.Sleep(100 * time.Millisecond)
		f.do(play.Undo)
		if time.Sleep(time.Minute); f.lab.Cluster().Now().Sub(before) > 2*time.Minute {
			t.Errorf("%v passed", f.lab.Cluster().Now().Sub(before))
		}
	})
}
