// Package desk is the server's side of a lab: one learner's terminals and files. It outlives
// any page, so a reload comes back to the same tabs. The page edits a line and sends it whole.
package desk

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/console"
)

// maxTerminals is how many tabs a desk may have.
const maxTerminals = 8

// Errors that a learner sees.
var (
	ErrNoLab            = errors.New("This step has no terminal.")
	errClosed           = errors.New("The server has just closed this lab. Reload the page.")
	errNoTerminal       = errors.New("That terminal has been closed.")
	errTooManyTerminals = fmt.Errorf("You have %d terminals, which is the limit. Close one first.", maxTerminals)
	errTooLong          = fmt.Errorf("That is more than %d MiB of text, which is the limit.", console.MaxScript>>20)
)

// Desk is safe for concurrent use. It never calls a shell, starting or wrote with its lock held.
type Desk struct {
	shells   console.Environment
	starting func(line string)
	wrote    func(stderr string)
	lines    sync.WaitGroup
	// checker is the editor's shell. Whoever has taken it from the channel may use it.
	checker chan console.Shell

	mu sync.Mutex
	// changed is closed, and replaced, whenever anything below changes.
	changed chan struct{}
	// lab is nil in a step with no terminal, and once the desk is closed.
	lab       *play.Lab
	closed    bool
	terminals []*terminal
	// opened counts the terminals that there have been, and front is the id of the one in view.
	opened, front int
	files         []File
	// settled counts the times that the files or the cluster may have changed.
	settled int
}

// New returns a desk with one terminal. It calls starting just before each line runs,
// and wrote after each line or save, which may have changed the files. stderr is empty unless a line has failed.
func New(shells console.Environment, starting func(line string), wrote func(stderr string)) *Desk {
	d := &Desk{shells: shells, starting: starting, wrote: wrote, changed: make(chan struct{}), checker: make(chan console.Shell, 1)}
	d.checker <- shells.Open()
	d.open()
	return d
}

// Intent is something that the learner does to a terminal. static/js/lab/protocol.js lists the actions.
type Intent struct {
	Do       string `json:"do"`
	Terminal int    `json:"terminal"`
	Text     string `json:"text"`
	// Columns is the width of the page's terminals.
	Columns int `json:"columns"`
}

// Do carries out an intent, and never waits for a line. Its error is a sentence for the learner.
func (d *Desk) Do(intent Intent) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.publish()
	t := d.find(intent.Terminal)
	switch {
	case d.lab == nil:
		return ErrNoLab
	case t == nil:
		return errNoTerminal
	case len(intent.Text)+t.unread() > console.MaxScript:
		return errTooLong
	}
	for _, each := range d.terminals {
		each.resize(intent.Columns)
	}

	switch intent.Do {
	case "enter":
		t.enter(intent.Text)
	case "end-input":
		t.endInput(intent.Text)
	case "interrupt":
		t.interrupt(intent.Text)
	case "clear":
		t.screen.clear()
	case "close-editor":
		t.editing = nil
	case "run":
		return d.runWhenFree(t, func(*terminal) string { return intent.Text })
	case "apply":
		return d.runWhenFree(t, func(t *terminal) string { return applyLine(t.dir, intent.Text) })
	case "select":
		d.front = t.id
	case "open":
		if d.open() == nil {
			return errTooManyTerminals
		}
	case "close":
		d.discard(t)
	default:
		return fmt.Errorf("There is no action called %.60q here.", intent.Do)
	}
	return nil
}

func (d *Desk) find(id int) *terminal {
	if i := slices.IndexFunc(d.terminals, func(t *terminal) bool { return t.id == id }); i >= 0 {
		return d.terminals[i]
	}
	return nil
}

// open returns nil at the limit.
func (d *Desk) open() *terminal {
	if len(d.terminals) == maxTerminals {
		return nil
	}
	d.opened++
	t := newTerminal(d, d.opened)
	d.terminals, d.front = append(d.terminals, t), t.id
	return t
}

// discard leaves at least one terminal.
func (d *Desk) discard(t *terminal) {
	t.stop()
	at := slices.Index(d.terminals, t)
	if d.terminals = slices.Delete(d.terminals, at, at+1); len(d.terminals) == 0 {
		d.open()
	} else if d.front == t.id {
		d.front = d.terminals[max(at-1, 0)].id
	}
}

// runWhenFree runs a line that was not typed. It takes another terminal rather than feed a running command.
func (d *Desk) runWhenFree(preferred *terminal, line func(*terminal) string) error {
	candidates := append([]*terminal{preferred}, d.terminals...)
	var t *terminal
	if i := slices.IndexFunc(candidates, (*terminal).free); i >= 0 {
		t = candidates[i]
	} else if t = d.open(); t == nil {
		return errTooManyTerminals
	}
	d.front = t.id
	t.resize(preferred.columns)
	t.enter(line(t))
	return nil
}

func (d *Desk) publish() {
	close(d.changed)
	d.changed = make(chan struct{})
}

// Bytes estimates the memory that the terminals hold.
func (d *Desk) Bytes() (total int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range d.terminals {
		total += cap(t.screen.kept) + t.history.bytes + t.shellBytes + len(t.line) + t.unread()
	}
	return total
}

// Busy reports whether any line is running.
func (d *Desk) Busy() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.ContainsFunc(d.terminals, func(t *terminal) bool { return t.cancel != nil })
}

// Interrupt stops every line, without waiting for it. A terminal that has been used since the last time shows the reason, if there is one.
func (d *Desk) Interrupt(reason string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.publish()
	d.settled++
	for _, t := range d.terminals {
		if t.stop(); reason != "" && t.history.count > t.told {
			t.told = t.history.count
			t.screen.remark(reason, t.columns)
			t.screen.finish()
		}
	}
}

// Close stops every line, and waits for them to end.
func (d *Desk) Close() {
	d.mu.Lock()
	d.lab, d.closed = nil, true
	d.mu.Unlock()
	d.Interrupt("")
	d.lines.Wait()
}
