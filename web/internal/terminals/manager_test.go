package terminals

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
)

// fakeShells replaces the worker processes. It has one command for each thing that a line can do to a terminal.
type fakeShells struct{ files *memfs.FS }

func (s fakeShells) Files() memfs.Files                                { return s.files }
func (s fakeShells) Open() console.Shell                               { return s }
func (fakeShells) Exited() bool                                        { return false }
func (fakeShells) Bytes() int                                          { return 0 }
func (fakeShells) Dir() string                                         { return memfs.Home }
func (fakeShells) Complete(context.Context, string) console.Completion { return console.Completion{} }

func (fakeShells) Run(ctx context.Context, line console.Line) (int, error) {
	var err error
	switch command, rest, _ := strings.Cut(line.Text, " "); {
	case strings.HasSuffix(line.Text, `\`):
		return 0, console.ErrIncomplete
	case command == "say":
		_, err = io.WriteString(line.Stdout, rest)
	case command == "complain":
		_, err = io.WriteString(line.Stderr, rest)
	case command == "flood":
		_, err = io.WriteString(line.Stdout, strings.Repeat("é line\n", maxScrollback)+"last\n")
	case command == "read":
		typed, _ := io.ReadAll(line.Stdin)
		_, err = fmt.Fprintf(line.Stdout, "got %q\n", typed)
	case command == "edit":
		err = line.Edit(ctx, console.Edit{Path: rest})
	case command == "hang":
		<-ctx.Done()
	}
	if err != nil {
		return 1, nil
	}
	return 0, nil
}

// page follows a Manager as a browser does.
type page struct {
	*Follower
	t       *testing.T
	last    Update
	screens map[int]string
}

// withPage runs a test with a new Manager in a lab, and a page that follows it.
func withPage(t *testing.T, test func(*page)) {
	synctest.Test(t, func(t *testing.T) {
		m := New(fakeShells{memfs.New()}, func(string) {}, func(string) {})
		defer m.Close()
		m.Prepare(&play.Lab{}, nil)
		test(openPage(t, m))
	})
}

func openPage(t *testing.T, m *Manager) *page {
	p := &page{Follower: m.Follow(), t: t, screens: map[int]string{}}
	p.catchUp()
	return p
}

func (p *page) catchUp() {
	synctest.Wait()
	p.last, _ = p.Next(p.t.Context())
	for _, terminal := range p.last.Terminals {
		if terminal.ReplacesText {
			delete(p.screens, terminal.ID)
		}
		p.screens[terminal.ID] += colours.ReplaceAllString(terminal.Text, "")
	}
}

func (p *page) do(action string, texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if err := p.manager.Do(Intent{Do: action, Terminal: p.selected, Text: text}); err != nil {
			p.t.Fatal(err)
		}
		p.catchUp()
	}
}

func (p *page) shows(want string) {
	p.t.Helper()
	if got := p.screens[p.selected]; got != want {
		p.t.Errorf("terminal %d shows %q, want %q", p.selected, got, want)
	}
}

func TestACommandGoesOnOverSeveralLines(t *testing.T) {
	withPage(t, func(p *page) {
		p.do("enter", "", `say a\`, "b")
		p.shows("$ \n$ say a\\\n> b\na\\\nb\n\n")
		if got := p.last.Terminals[0].History; !slices.Equal(got, []string{"say a\\\nb"}) {
			t.Errorf("the history is %q", got)
		}
		p.do("clear", "")
		p.do("enter", `say c\`)
		p.do("interrupt", "half")
		p.do("enter", "say d")
		p.shows("$ say c\\\n> half^C\n$ say d\nd\n\n")
	})
}

func TestWhatIsTypedGoesToTheRunningLine(t *testing.T) {
	withPage(t, func(p *page) {
		p.do("enter", "read", "one", "")
		p.do("end-input", "two", "")
		p.shows("$ read\none\n\ntwogot \"one\\n\\ntwo\"\n\n")
	})
}

func TestWhatALineDoesNotReadRunsNext(t *testing.T) {
	withPage(t, func(p *page) {
		p.do("enter", "edit /tmp/x", "say next")
		if editing := p.last.Terminals[0].Editing; editing == nil || editing.Path != "/tmp/x" {
			t.Fatalf("editing %+v", editing)
		}
		p.do("close-editor", "")
		p.shows("$ edit /tmp/x\nsay next\n$ say next\nnext\n\n")

		p.do("clear", "")
		p.do("enter", "hang", "say never")
		p.do("interrupt", "")
		p.shows("$ hang\nsay never\n^C\n")
	})
}

func TestAClickedCommandTakesAFreeTerminal(t *testing.T) {
	withPage(t, func(p *page) {
		p.do("run", "read", "say hello")
		p.shows("$ say hello\nhello\n\n")
		p.do("run", slices.Repeat([]string{"hang"}, maxTerminals-1)...)
		for _, action := range []string{"run", "open"} {
			if err := p.manager.Do(Intent{Do: action, Terminal: 1, Text: "say"}); !errors.Is(err, errTooManyTerminals) {
				t.Errorf("%s at the limit: %v", action, err)
			}
		}
		p.do("close", slices.Repeat([]string{""}, maxTerminals)...)
		p.shows("")
		if len(p.last.Terminals) != 1 || p.manager.Busy() {
			t.Errorf("after closing them all: %+v", p.last.Terminals)
		}
	})
}

func TestASlowPageGetsTheEndOfTheOutput(t *testing.T) {
	withPage(t, func(p *page) {
		slow := openPage(t, p.manager)
		p.do("enter", "flood", "flood")
		slow.catchUp()
		got := slow.screens[1]
		startsWithNotice := strings.HasPrefix(got, "│ Earlier output is not kept.\né line\n")
		if len(got) > maxScrollback+100 || !startsWithNotice || !strings.HasSuffix(got, "last\n\n") {
			t.Errorf("it has %d bytes, from %.50q", len(got), got)
		}
		if reloaded := openPage(t, p.manager); reloaded.screens[1] != got {
			t.Error("a new page shows something else")
		}
	})
}

func TestBadIntentsChangeNothing(t *testing.T) {
	withPage(t, func(p *page) {
		for want, intent := range map[string]Intent{
			"has been closed":  {Do: "enter", Terminal: 9, Text: "say"},
			"no action called": {Do: "explode", Terminal: 1},
			"more than 4 MiB":  {Do: "enter", Terminal: 1, Text: strings.Repeat("x", console.MaxScript+1)},
		} {
			if err := p.manager.Do(intent); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		p.manager.Prepare(nil, nil)
		if err := p.manager.Do(Intent{Do: "enter", Terminal: 1, Text: "say"}); !errors.Is(err, ErrNoLab) {
			t.Errorf("in a step with no lab: %v", err)
		}
		p.catchUp()
		p.shows("")
	})
}

func TestHelpFollowsTheUntouchedErrorUnlessItIsOff(t *testing.T) {
	const complaint = `error: the server doesn't have a resource type "snacks"`
	withPage(t, func(p *page) {
		p.do("enter", "complain "+complaint)
		_, after, _ := strings.Cut(p.screens[1], "\n")
		if !strings.HasPrefix(after, complaint+"\n│ Help: No kind here goes by the name snacks.") {
			t.Errorf("got %q", after)
		}
		p.do("clear", "")
		p.do("enter", "say "+complaint)
		p.manager.Prepare(&play.Lab{Help: new(false)}, nil)
		p.do("enter", "complain "+complaint)
		if strings.Contains(p.screens[1], "Help") {
			t.Errorf("got %q", p.screens[1])
		}
	})
}

func TestASaveDoesNotOverwriteWhatItHasNotSeen(t *testing.T) {
	withPage(t, func(p *page) {
		opened, _ := p.manager.Save("chart/a.yaml", []byte("given"), "")
		if _, err := p.manager.Save("chart/a.yaml", []byte("mine"), opened); err != nil {
			t.Fatal(err)
		}
		_, err := p.manager.Save("chart/a.yaml", []byte("stale"), opened)
		if data, _, _ := p.manager.Read("chart/a.yaml"); !errors.Is(err, ErrChanged) || string(data) != "mine" {
			t.Errorf("a stale save gave %v, and left %q", err, data)
		}
	})
}
