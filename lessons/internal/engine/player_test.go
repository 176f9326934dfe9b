package engine

import (
	"encoding/json"
	"io"
	"testing"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/shellhook"
	"oplab/lessons/internal/save"
	"oplab/sim/shell"
)

// player uses a run as a page and a terminal would, but with no pauses.
type player struct {
	*Run
	t testing.TB
}

func openVariant(t testing.TB, l *Lesson, v *Variant) player {
	t.Helper()
	r, err := Open(l, v)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return player{r, t}
}

func open(t testing.TB, l *Lesson, step string) player {
	t.Helper()
	return openVariant(t, l, l.Draw(l.StepIndex(step)))
}

func loadAndOpen(t testing.TB, text string) player {
	t.Helper()
	l := loadLesson(t, text)
	return openVariant(t, l, l.Draw(0))
}

func tour(t testing.TB, step string) player { return open(t, builtin(t, "tour"), step) }

func openPlayground(t testing.TB) player { return open(t, builtin(t, play.PlaygroundID), "play") }

// resume decodes a save or a share, in a lesson that may have been edited.
func resume(t testing.TB, l *Lesson, saved json.Marshaler) player {
	t.Helper()
	data, err := json.Marshal(saved)
	if err != nil {
		t.Fatal(err)
	}
	document, err := save.Read(data)
	if err != nil {
		t.Fatal(err)
	}
	r, err := Resume(l, document)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return player{r, t}
}

// reopened returns the run as it would be after a restart of the server.
func (p player) reopened(l *Lesson) player { return resume(p.t, l, p.Save()) }

// try sends an intent. args are its Item and its To.
func (p player) try(do string, args ...string) error {
	args = append(args, "", "")
	return p.Do(play.Intent{Do: do, Step: p.stepID(), Item: args[0], To: args[1]})
}

// do is try for an intent that must succeed.
func (p player) do(do string, args ...string) player {
	p.t.Helper()
	if err := p.try(do, args...); err != nil {
		p.t.Fatalf("%s %v: %v", do, args, err)
	}
	return p
}

func (p player) settle()                  { p.step.pacer.settle(longestLine) }
func (p player) progress() *play.Progress { return p.step.progress }
func (p player) view() observe.View       { return p.step.cluster.view() }
func (p player) report() string           { return Driver{p.Run}.Report() }

func (p player) feedback() string {
	if p.progress().Feedback == nil {
		return ""
	}
	return p.progress().Feedback.Plain
}

// file returns one of the learner's files, or "" if it is missing.
func (p player) file(name string) string {
	data, _ := p.home.ReadFile(name)
	return string(data)
}

// write saves a file, as the editor does.
func (p player) write(name, text string) {
	p.t.Helper()
	if err := p.home.WriteFile(name, []byte(text)); err != nil {
		p.t.Fatal(err)
	}
	p.workspace.RecordWrites("")
}

func (p player) runInTerminal(line string, wait func(until time.Time) error) (status int, err error) {
	terminal := shell.New(p.workspace.Cluster(), nil)
	status, err = terminal.RunWith(p.t.Context(), shellhook.Hooks{Wait: wait}, line, io.Discard, io.Discard)
	p.workspace.RecordWrites(line)
	return status, err
}

// enter runs a line that must succeed, as a terminal does. No time passes, so the controllers do not react.
func (p player) enter(line string) {
	p.t.Helper()
	if status, err := p.runInTerminal(line, func(time.Time) error { return nil }); status != 0 {
		p.t.Fatalf("%s: %d, %v", line, status, err)
	}
}

// typeAndWait runs a line that may fail, as a terminal does, and then lets some time pass.
func (p player) typeAndWait(line string, wait time.Duration) {
	_, err := p.runInTerminal(line, func(until time.Time) error {
		p.workspace.RecordWrites(line)
		if at, busy := p.step.pacer.due(); busy && at.Before(until) {
			until = at
		}
		p.passTime(until)
		return nil
	})
	if err != nil {
		p.t.Fatal(err)
	}
	p.passTime(p.step.cluster.Now().Add(wait))
}

// passTime runs the cluster up to a time, as the ticks of an open page would.
func (p player) passTime(until time.Time) {
	pacer := p.step.pacer
	for at, busy := pacer.due(); busy && !at.After(until); at, busy = pacer.due() {
		pacer.work(until, tickBatch)
	}
	p.step.cluster.Step(until)
}
