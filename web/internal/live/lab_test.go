package live

import (
	"context"
	"errors"
	"io"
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
	"oplab/web/internal/desk"
	"oplab/web/internal/store"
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

// bench is a playground on the fake clock of synctest, with one page open.
type bench struct {
	*Session
	t     *testing.T
	leave func()
}

func inPlayground(t *testing.T, test func(bench)) {
	course, err := lessons.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	var outline play.Course
	course.Describe(&outline)
	run, err := outline.Playground.Begin(0)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		s := NewSession(run)
		s.openLabs(func(_ shell.World, files *memfs.FS) console.Environment { return sleepers{files: files} })
		defer s.abandon()
		leave, _ := s.Watch(NewBell())
		test(bench{s, t, leave})
	})
}

func (b bench) do(action string) {
	b.t.Helper()
	intent := play.Intent{Do: action}
	b.Show(func(screen play.Screen, _ Clock) { intent.Step = screen.Step.ID.Value })
	if err := b.Do(intent); err != nil {
		b.t.Fatal(err)
	}
}

func (b bench) activity() (activity int64) {
	b.lab.Cluster().Inspect(func(c observe.Cluster) { activity = c.Activity() })
	return activity
}

// sleep waits as the command does.
func (b bench) sleep(ctx context.Context, d time.Duration) (err error) {
	for until := b.lab.Cluster().Now().Add(d); err == nil && b.lab.Cluster().Now().Before(until); {
		err = b.lab.Wait(ctx, b.activity(), until)
	}
	return err
}

func (b bench) hasTimer() bool {
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.timer != nil
}

func (b bench) pods() (n int) {
	b.Show(func(screen play.Screen, _ Clock) { n = len(object.List[corev1.Pod](screen.Cluster, "default")) })
	return n
}

// write sends requests as a line does, with no turn for the controllers.
func (b bench) write(line string) {
	b.t.Helper()
	b.lab.Starting(line)
	hooks := shellhook.Hooks{Wait: func(time.Time) error { return nil }}
	if status, err := shell.New(b.lab.Cluster(), nil).RunWith(b.t.Context(), hooks, line, io.Discard, io.Discard); status != 0 {
		b.t.Fatalf("%s: %d, %v", line, status, err)
	}
	b.lab.Wrote()
}

func TestWaitsFollowThePacedClock(t *testing.T) {
	inPlayground(t, func(b bench) {
		for speed, want := range map[string]time.Duration{"1": time.Minute, "4": 15 * time.Second} {
			_ = b.Do(play.Intent{Do: Speed, Item: speed})
			began := time.Now()
			if err := b.sleep(b.t.Context(), time.Minute); err != nil || time.Since(began) != want {
				t.Errorf("at speed %s, a minute took %v (%v)", speed, time.Since(began), err)
			}
		}
		if b.hasTimer() {
			t.Error("an idle lab has a timer")
		}
		before := b.lab.Cluster().Now()
		if time.Sleep(time.Hour); b.lab.Cluster().Now().Sub(before) < time.Hour {
			t.Error("nothing aged while the learner was idle")
		}
	})
}

func TestAPausedClockHoldsWaitsAndControllersButNotCommands(t *testing.T) {
	inPlayground(t, func(b bench) {
		b.do(Pause)
		b.write("kubectl create deployment web --image=nginx")
		if err := b.lab.Wait(b.t.Context(), b.activity(), b.lab.Cluster().Now()); err != nil || b.pods() != 0 {
			t.Errorf("between two commands: %v, with %d pods", err, b.pods())
		}
		ctx, cancel := context.WithTimeout(b.t.Context(), time.Hour)
		defer cancel()
		if err := b.sleep(ctx, time.Second); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a sleep on a paused clock: %v", err)
		}
	})
}

func TestAWaitWithNoEndNeverMakesTheClockLeap(t *testing.T) {
	inPlayground(t, func(b bench) {
		began := b.lab.Cluster().Now()
		ctx, cancel := context.WithCancel(b.t.Context())
		go func() { _ = b.sleep(ctx, 168*time.Hour) }()
		synctest.Wait()
		b.do(Step)
		time.Sleep(time.Minute)
		b.do(Resume)
		if cancel(); b.hasTimer() || b.lab.Cluster().Now().Sub(began) > time.Minute {
			t.Errorf("the clock has moved by %v, and has a timer: %v", b.lab.Cluster().Now().Sub(began), b.hasTimer())
		}
	})
}

func TestTheClusterDoesNotWaitForTheDial(t *testing.T) {
	inPlayground(t, func(b bench) {
		const line = "kubectl create deployment web --image=nginx --replicas=12"
		b.write(line)
		if synctest.Wait(); b.pods() != 12 {
			t.Errorf("%d pods at once", b.pods())
		}
		b.Show(func(screen play.Screen, _ Clock) {
			if screen.Playing == nil || screen.Cluster.Journal[0].Text != line {
				t.Errorf("playing %v, after %+v", screen.Playing, screen.Cluster.Journal[0])
			}
		})
		if time.Sleep(time.Minute); b.hasTimer() {
			t.Error("the burst is still being played")
		}
	})
}

func TestLinesEndWithTheirClusterOrTheirLearner(t *testing.T) {
	inPlayground(t, func(b bench) {
		busyAfter := func(what string, act func(), want bool) {
			if !b.Desk().Busy() {
				_ = b.Desk().Do(desk.Intent{Do: "enter", Terminal: 1, Text: "watch"})
			}
			act()
			if synctest.Wait(); b.Desk().Busy() != want {
				t.Errorf("after %s, busy is %v", what, !want)
			}
		}
		busyAfter("a reset", func() { b.do(play.Reset) }, false)
		busyAfter("a reload", func() {
			b.leave()
			b.leave, _ = b.Watch(NewBell())
			time.Sleep(2 * abandonAfter)
		}, true)
		busyAfter("leaving", func() {
			b.leave()
			time.Sleep(abandonAfter)
		}, false)
	})
}

func TestAConnectionExpires(t *testing.T) {
	learners := NewLearners(Limits{Learners: 1, SessionBytes: 1 << 30}, nil)
	defer learners.workers.Close()
	course, err := lessons.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	var outline play.Course
	course.Describe(&outline)
	session, err := learners.Session(Visitor{ID: "ada"}, outline.Playground, func() (play.Run, error) { return outline.Playground.Begin(0) })
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = learners.Close() }()
	lasting, _ := learners.Connect(session)
	if learners.Connection(store.Digest(lasting)) == nil {
		t.Fatal("a new connection does not open")
	}
	learners.connectionLifetime = 0
	brief, _ := learners.Connect(session)
	if learners.Connection(store.Digest(brief)) != nil || learners.Connection(store.Digest(lasting)) != nil {
		t.Error("a connection outlasts its time, or its successor")
	}
}

func TestTheClockDoesNotLeapWhenWhatWasDueHasGone(t *testing.T) {
	inPlayground(t, func(b bench) {
		b.write("kubectl create cronjob yearly --image=busybox --schedule=@yearly")
		time.Sleep(time.Minute)
		before := b.lab.Cluster().Now()
		b.do(play.Reset)
		b.write("kubectl create deployment web --image=nginx")
		time.Sleep(100 * time.Millisecond)
		b.do(play.Undo)
		if time.Sleep(time.Minute); b.lab.Cluster().Now().Sub(before) > 2*time.Minute {
			t.Errorf("%v passed", b.lab.Cluster().Now().Sub(before))
		}
	})
}
