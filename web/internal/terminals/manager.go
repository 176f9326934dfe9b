// Package terminals is the server's side of a lab: one learner's terminals, and the files in their editor.
//
// A [Manager] lives longer than any page, so a reload returns to the same tabs. The page edits a line itself, and
// sends the whole line in an [Intent]. Each page has a [Follower], which returns what has changed as an [Update].
package terminals

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/console"
)

// maxTerminals is how many terminals one Manager may have open.
const maxTerminals = 8

// Errors that a learner sees.
var (
	ErrNoLab            = errors.New("This step has no terminal.")
	errClosed           = errors.New("The server has just closed this lab. Reload the page.")
	errNoTerminal       = errors.New("That terminal has been closed.")
	errTooManyTerminals = fmt.Errorf("You have %d terminals, which is the limit. Close one first.", maxTerminals)
	errTooLong          = fmt.Errorf("That is more than %d MiB of text, which is the limit.", console.MaxScript>>20)
)

// Manager holds the terminals and the editor's files for one cluster. It is safe for concurrent use. It never holds
// its lock while it calls a [console.Shell], beforeLine or afterWrite.
type Manager struct {
	shells     console.Environment
	beforeLine func(line string)
	afterWrite func(stderr string)
	// lines counts the goroutines that are running a line.
	lines sync.WaitGroup
	// dryRunShell holds the editor's shell. A goroutine takes the shell from the channel to use it, and puts it back.
	dryRunShell chan console.Shell

	// mu guards the fields below, and the fields of every terminal.
	mu sync.Mutex
	// changed is closed and replaced whenever anything that mu guards changes.
	changed chan struct{}
	// lab is nil in a step with no terminal, and after Close.
	lab       *play.Lab
	closed    bool
	terminals []*terminal
	// lastID is the id of the terminal that was opened last.
	lastID int
	// selected is the id of the terminal that the page shows.
	selected int
	files    []File
	// workspaceVersion increases whenever the files or the cluster may have changed.
	workspaceVersion int
}

// New returns a Manager with one terminal. The Manager calls beforeLine just before each line runs. It calls
// afterWrite after each line and each save, because both may change the files. stderr is empty unless a line failed.
func New(shells console.Environment, beforeLine func(line string), afterWrite func(stderr string)) *Manager {
	m := &Manager{
		shells:      shells,
		beforeLine:  beforeLine,
		afterWrite:  afterWrite,
		dryRunShell: make(chan console.Shell, 1),
		changed:     make(chan struct{}),
	}
	m.dryRunShell <- shells.Open()
	m.openTerminal()
	return m
}

// Prepare sets the lab of the current step, which is nil if the step has no terminal. It shows the notices, which
// tell the learner what the lesson has done to their files, in the selected terminal.
func (m *Manager) Prepare(lab *play.Lab, notices []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.publish()
	defer m.listFiles()
	if m.closed {
		return
	}
	m.lab = lab
	for _, notice := range notices {
		m.find(m.selected).showNotice(notice)
	}
}

// Follow returns a Follower for a new page. Its first update has everything.
func (m *Manager) Follow() *Follower { return &Follower{manager: m, workspaceVersion: -1} }

// Bytes estimates the memory that the terminals hold.
func (m *Manager) Bytes() (total int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, t := range m.terminals {
		total += cap(t.screen.kept) + t.history.bytes + t.shellBytes + len(t.line) + t.unread()
	}
	return total
}

// Busy reports whether any line is running.
func (m *Manager) Busy() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.terminals, (*terminal).running)
}

// Interrupt cancels every running line, and does not wait for the lines to end. If reason is not empty, it is shown in
// each terminal that has been used since that terminal last showed a reason.
func (m *Manager) Interrupt(reason string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.publish()
	m.workspaceVersion++
	for _, t := range m.terminals {
		t.stop()
		if reason != "" && t.history.count > t.countAtInterrupt {
			t.countAtInterrupt = t.history.count
			t.showNotice(reason)
		}
	}
}

// Close cancels every running line, and waits for the lines to end.
func (m *Manager) Close() {
	m.mu.Lock()
	m.lab = nil
	m.closed = true
	m.mu.Unlock()
	m.Interrupt("")
	m.lines.Wait()
}

// publish wakes every goroutine that is in await. The caller must hold the lock.
func (m *Manager) publish() {
	close(m.changed)
	m.changed = make(chan struct{})
}

// await waits until done returns true or ctx ends, and returns ctx's error. The caller must hold the lock. await
// releases the lock while it waits, and holds it whenever it calls done.
func (m *Manager) await(ctx context.Context, done func() bool) error {
	for ctx.Err() == nil && !done() {
		changed := m.changed
		m.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		m.mu.Lock()
	}
	return ctx.Err()
}
