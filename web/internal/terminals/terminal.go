package terminals

import (
	"context"
	"errors"
	"path"
	"strings"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
)

// A terminal's width, in characters.
const (
	minColumns     = 20
	defaultColumns = 80
	maxColumns     = 500
)

// terminal is one tab. The manager's lock guards its fields, and the caller of a method must hold that lock unless the
// method says otherwise.
type terminal struct {
	manager *Manager
	id      int
	shell   console.Shell
	dir     string
	columns int
	screen  screen
	history history
	// shellBytes is the shell's memory when its last line ended.
	shellBytes int
	// countAtInterrupt is the history's count when the terminal last showed why it was interrupted.
	countAtInterrupt int

	// incomplete is the start of a command that continues in the next line.
	incomplete string
	// line is the text that is running, and cancel stops it. cancel is nil at a prompt.
	line   string
	cancel context.CancelFunc
	// typed is the input that the running line has not read yet. An empty entry stands for Ctrl-D.
	typed []string
	// editing is the file that the running line has open in the editor, or nil.
	editing *Editing
	// edits counts the terminal's requests for the editor.
	edits int
}

func newTerminal(m *Manager, id int) *terminal {
	return &terminal{manager: m, id: id, shell: m.shells.Open(), dir: memfs.Home, columns: defaultColumns}
}

func (t *terminal) resize(columns int) {
	if columns > 0 {
		t.columns = min(max(columns, minColumns), maxColumns)
	}
}

func (t *terminal) running() bool { return t.cancel != nil }

// free reports whether the terminal is ready for a new command.
func (t *terminal) free() bool { return !t.running() && t.incomplete == "" }

// prompt is empty while a line runs.
func (t *terminal) prompt() string {
	switch {
	case t.running():
		return ""
	case t.incomplete != "":
		return "> "
	case t.dir == memfs.Home:
		return "$ "
	}
	return asText(path.Base(t.dir)) + " $ "
}

// enter starts text as a command. If a line is already running, text becomes that line's input.
func (t *terminal) enter(text string) {
	t.screen.echo(t.prompt(), text+"\n")
	switch {
	case t.running():
		t.typed = append(t.typed, text+"\n")
	case t.incomplete != "" || strings.TrimSpace(text) != "":
		ctx, cancel := context.WithCancel(context.Background())
		line := t.incomplete + text
		columns := t.columns
		t.line = line
		t.incomplete = ""
		t.cancel = cancel
		t.manager.lines.Go(func() { t.run(ctx, line, columns) })
	}
}

// run runs a line to its end, and then returns the terminal to its prompt. The caller must not hold the lock.
func (t *terminal) run(ctx context.Context, text string, columns int) {
	m := t.manager
	m.beforeLine(text)
	stderr := &output{terminal: t}
	status, err := t.shell.Run(ctx, console.Line{
		Text:    text,
		Typed:   true,
		Columns: columns,
		Edit:    t.edit,
		Stdin:   input{terminal: t, ctx: ctx},
		Stdout:  &output{terminal: t},
		Stderr:  stderr,
	})
	failure := ""
	if status != 0 && ctx.Err() == nil {
		failure = string(stderr.tail)
	}
	m.afterWrite(failure)
	dir := t.shell.Dir()
	shellBytes := t.shell.Bytes()
	exited := err == nil && t.shell.Exited()

	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.publish()
	interrupted := ctx.Err() != nil
	t.cancel()
	t.cancel = nil
	t.line = ""
	t.dir = dir
	t.shellBytes = shellBytes
	if errors.Is(err, console.ErrIncomplete) && !interrupted {
		t.incomplete = text + "\n"
	} else {
		if help := helpWith(string(stderr.tail)); help != "" && m.lab != nil && m.lab.Helps() {
			t.screen.notice("Help: "+help, t.columns)
		}
		t.screen.finish()
		t.history.add(text)
		m.listFiles()
	}
	// Only a typed "exit" closes the tab. If a pasted script exits, the tab stays open, because the output says why.
	if exited && strings.HasPrefix(strings.TrimSpace(text), "exit") && m.find(t.id) != nil {
		m.closeTerminal(t)
	}
	t.runTypedAhead()
}

// runTypedAhead runs the input that the last line did not read as the next commands.
func (t *terminal) runTypedAhead() {
	for len(t.typed) > 0 && !t.running() {
		next := t.typed[0]
		t.typed = t.typed[1:]
		if text, isWholeLine := strings.CutSuffix(next, "\n"); isWholeLine {
			t.enter(text)
		}
	}
}

// unread counts the bytes that are waiting to run or to be read. Each entry counts as at least one byte.
func (t *terminal) unread() int {
	size := len(t.incomplete) + len(t.typed)
	for _, entry := range t.typed {
		size += len(entry)
	}
	return size
}

// stop cancels the running line, and discards the input that was waiting.
func (t *terminal) stop() {
	t.incomplete = ""
	t.typed = nil
	if t.running() {
		t.cancel()
	}
}

// interrupt handles Ctrl-C. text is what the learner had typed on the line.
func (t *terminal) interrupt(text string) {
	t.screen.echo(t.prompt(), text+"^C\n")
	t.stop()
}

// endInput handles Ctrl-D. As in any terminal, it ends the input only if text is empty. Otherwise it sends the text to
// the running line, without a newline.
func (t *terminal) endInput(text string) {
	if t.running() {
		t.screen.echo("", text)
		t.typed = append(t.typed, text)
	}
}

// showNotice shows a message from the lab, followed by an empty line.
func (t *terminal) showNotice(text string) {
	t.screen.notice(text, t.columns)
	t.screen.finish()
}

// edit implements [console.Line.Edit]. It waits until the page closes the file. The caller must not hold the lock.
func (t *terminal) edit(ctx context.Context, file console.Edit) error {
	m := t.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	t.edits++
	request := &Editing{Number: t.edits, Path: file.Path, Vim: file.Vim}
	t.editing = request
	m.listFiles()
	m.publish()
	err := m.await(ctx, func() bool { return t.editing != request })
	if t.editing == request {
		t.editing = nil
	}
	return err
}
