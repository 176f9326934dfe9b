package desk

import (
	"context"
	"errors"
	"path"
	"strings"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
)

// A terminal's width, in characters.
const minColumns, defaultColumns, maxColumns = 20, 80, 500

// terminal is one tab. The desk's lock guards it.
type terminal struct {
	desk    *Desk
	id      int
	shell   console.Shell
	dir     string
	columns int
	screen  screen
	history history
	// shellBytes is what the shell held when its last line ended.
	shellBytes int
	// told is the history's count when the terminal last showed why it was interrupted.
	told int

	// begun is the start of a command that goes on in the next line.
	begun string
	// line is what is running, and cancel stops it. cancel is nil at a prompt.
	line   string
	cancel context.CancelFunc
	// typed is what has been entered since, and not yet read. An empty entry is Ctrl-D.
	typed []string
	// editing is the file that the line has open in the editor, or nil.
	editing *Editing
	edits   int
}

func newTerminal(d *Desk, id int) *terminal {
	return &terminal{desk: d, id: id, shell: d.shells.Open(), dir: memfs.Home, columns: defaultColumns}
}

func (t *terminal) resize(columns int) {
	if columns > 0 {
		t.columns = min(max(columns, minColumns), maxColumns)
	}
}

func (t *terminal) free() bool { return t.cancel == nil && t.begun == "" }

// prompt is empty while a line runs.
func (t *terminal) prompt() string {
	switch {
	case t.cancel != nil:
		return ""
	case t.begun != "":
		return "> "
	case t.dir == memfs.Home:
		return "$ "
	}
	return asText(path.Base(t.dir)) + " $ "
}

// enter runs text, or gives it to the line that is running.
func (t *terminal) enter(text string) {
	t.screen.echo(t.prompt(), text+"\n")
	switch {
	case t.cancel != nil:
		t.typed = append(t.typed, text+"\n")
	case t.begun != "" || strings.TrimSpace(text) != "":
		ctx, cancel := context.WithCancel(context.Background())
		t.line, t.begun, t.cancel = t.begun+text, "", cancel
		line, columns := t.line, t.columns
		t.desk.lines.Go(func() { t.run(ctx, line, columns) })
	}
}

// run is called without the lock.
func (t *terminal) run(ctx context.Context, text string, columns int) {
	t.desk.starting(text)
	stderr := &output{terminal: t}
	status, err := t.shell.Run(ctx, console.Line{
		Text: text, Typed: true, Columns: columns, Edit: t.edit,
		Stdin: input{ctx, t}, Stdout: &output{terminal: t}, Stderr: stderr,
	})
	failure := ""
	if status != 0 && ctx.Err() == nil {
		failure = string(stderr.latest)
	}
	t.desk.wrote(failure)
	dir, shellBytes := t.shell.Dir(), t.shell.Bytes()
	exited := err == nil && t.shell.Exited()

	d := t.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.publish()
	interrupted := ctx.Err() != nil
	t.cancel()
	t.dir, t.shellBytes, t.line, t.cancel = dir, shellBytes, "", nil
	if errors.Is(err, console.ErrIncomplete) && !interrupted {
		t.begun = text + "\n"
	} else {
		if help := helpWith(string(stderr.latest)); help != "" && d.lab != nil && d.lab.Helps() {
			t.screen.remark("Help: "+help, t.columns)
		}
		t.screen.finish()
		t.history.add(text)
		d.listFiles()
	}
	// A pasted script that exits leaves the tab open, since its output says why.
	if exited && strings.HasPrefix(strings.TrimSpace(text), "exit") && d.find(t.id) != nil {
		d.discard(t)
	}
	t.runTypedAhead()
}

// stop ends the running line, and drops what was waiting to run.
func (t *terminal) stop() {
	if t.begun, t.typed = "", nil; t.cancel != nil {
		t.cancel()
	}
}

// interrupt is Ctrl-C. The text is what had been typed on the line.
func (t *terminal) interrupt(text string) {
	t.screen.echo(t.prompt(), text+"^C\n")
	t.stop()
}

// edit is [console.Line.Edit]. It is called without the lock.
func (t *terminal) edit(ctx context.Context, file console.Edit) error {
	d := t.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	t.edits++
	request := &Editing{t.edits, file.Path, file.Vim}
	t.editing = request
	d.listFiles()
	d.publish()
	err := d.await(ctx, func() bool { return t.editing != request })
	if t.editing == request {
		t.editing = nil
	}
	return err
}

// Complete says how the last word of text could go on in a terminal that is at its prompt.
func (d *Desk) Complete(ctx context.Context, id int, text string) (console.Completion, error) {
	d.mu.Lock()
	t := d.find(id)
	ready := t != nil && t.cancel == nil && d.lab != nil
	d.mu.Unlock()
	if t == nil {
		return console.Completion{}, errNoTerminal
	}
	if !ready {
		return console.Completion{}, nil
	}
	return t.shell.Complete(ctx, text), nil
}

// await is called with the lock, and lets go of it until done is true or ctx ends.
func (d *Desk) await(ctx context.Context, done func() bool) error {
	for ctx.Err() == nil && !done() {
		changed := d.changed
		d.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		d.mu.Lock()
	}
	return ctx.Err()
}
