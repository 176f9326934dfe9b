package page_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/lessons"
	"oplab/sim/shell"
	"oplab/web/internal/controls"
	"oplab/web/internal/page"
	"oplab/web/internal/protocol"
	"oplab/web/internal/session"
	"oplab/web/internal/terminals"
	"oplab/web/internal/views"
)

var course = sync.OnceValues(func() (*play.Course, error) {
	loaded, err := lessons.Builtin()
	if err != nil {
		return nil, err
	}
	described := &play.Course{}
	loaded.Describe(described)
	return described, nil
})

// begin returns a session that is never saved, and whose commands run in the test's own process.
func begin(t *testing.T, lessonID, stepID string) *session.Session {
	t.Helper()
	c, err := course()
	if err != nil {
		t.Fatal(err)
	}
	lesson := c.Lesson(lessonID)
	run, err := lesson.Begin(lesson.StepIndex(stepID))
	if err != nil {
		t.Fatal(err)
	}
	s := session.New(run, session.Config{
		Lesson:    lesson,
		NewShells: func(lab *session.Lab, files *memfs.FS) console.Environment { return shell.InProcess(lab, files) },
	})
	t.Cleanup(s.Discard)
	return s
}

// browser takes the place of a page's script and its socket.
type browser struct {
	*page.Page
	t       *testing.T
	updates chan protocol.Update
}

func open(t *testing.T, config page.Config) browser {
	t.Helper()
	p, err := page.Open(config)
	if err != nil {
		t.Fatal(err)
	}
	b := browser{p, t, make(chan protocol.Update)}
	var running sync.WaitGroup
	running.Go(func() {
		p.Run(t.Context(), func(ctx context.Context, update protocol.Update) error {
			select {
			case b.updates <- update:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	t.Cleanup(func() {
		running.Wait()
		p.Close()
	})
	return b
}

func (b browser) send(m protocol.Message) {
	b.t.Helper()
	if err := b.Handle(m); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) enter(command string) {
	b.t.Helper()
	b.send(protocol.Message{Terminals: &terminals.Intent{Do: "enter", Terminal: 1, Text: command}})
}

// await reads updates until all the texts have appeared in them, and returns all that it has read.
func (b browser) await(texts ...string) string {
	b.t.Helper()
	var seen strings.Builder
	timeout := time.After(time.Minute)
	for _, text := range texts {
		for !strings.Contains(seen.String(), text) {
			select {
			case update := <-b.updates:
				seen.WriteString(textOf(update))
			case <-timeout:
				b.t.Fatalf("no update had %q:\n%s", text, seen.String())
			}
		}
	}
	return seen.String()
}

func textOf(update protocol.Update) string {
	text := strings.Join(update.Fragments, "") + update.Say + update.Notice + update.URL + update.Load
	if update.Terminals != nil {
		for _, terminal := range update.Terminals.Terminals {
			text += terminal.Text
		}
	}
	return text
}

func TestALabIsPlayedWithNoSocketStoreOrWorker(t *testing.T) {
	const lessonID, stepID = "write-a-crd", "short-name"
	s := begin(t, lessonID, stepID)
	b := open(t, page.Config{Session: s})
	b.await("/lessons/" + lessonID + "/" + stepID)
	b.send(protocol.Message{Intent: play.Intent{Do: controls.Speed, Item: "4"}})

	b.enter("kubectl get nonsense")
	if seen := b.await(`doesn't have a resource type "nonsense"`); strings.Contains(seen, "Step done.") {
		t.Error("a wrong command finished the step")
	}
	lesson := s.Lesson()
	b.enter(lesson.Steps[lesson.StepIndex(stepID)].Solution.Value)
	b.await("configured", "Step done.")
	if !s.Place().Finished[stepID] {
		t.Error("the session does not count the step as finished")
	}

	b.send(protocol.Message{Intent: play.Intent{Do: play.Continue, Step: stepID}})
	b.await(views.StepURL(lesson, lesson.StepIndex(stepID)+1))
}

func TestAFrameHasOnlyTheFragmentsThatHaveChanged(t *testing.T) {
	b := open(t, page.Config{Session: begin(t, "tour", "self-heal")})
	first := <-b.updates
	b.send(protocol.Message{Intent: play.Intent{Do: controls.Pause}})
	if second := <-b.updates; len(second.Fragments) == 0 || len(second.Fragments) >= len(first.Fragments) {
		t.Errorf("the first frame has %d fragments, and the second %d", len(first.Fragments), len(second.Fragments))
	}
}

func TestAPageOfAClosedSessionLoadsAgain(t *testing.T) {
	s := begin(t, "tour", "self-heal")
	b := open(t, page.Config{Session: s, Notice: "Welcome back."})
	b.await("Welcome back.", "/lessons/tour/self-heal")
	if err := b.Handle(protocol.Message{Terminals: &terminals.Intent{}}); !errors.Is(err, terminals.ErrNoLab) {
		t.Errorf("typing in a lesson with no terminal gave %v", err)
	}
	s.Discard()
	for update := range b.updates {
		if update.IsLast() {
			if update.Load != "/lessons/tour" {
				t.Errorf("the page is sent to %q", update.Load)
			}
			return
		}
	}
}
