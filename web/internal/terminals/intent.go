package terminals

import (
	"context"
	"fmt"
	"slices"

	"oplab/internal/terminal/console"
)

// Intent is something that the learner does to a terminal. static/js/lab/protocol.js lists the actions.
type Intent struct {
	Do       string `json:"do"`
	Terminal int    `json:"terminal"`
	Text     string `json:"text"`
	// Columns is the width of the page's terminals.
	Columns int `json:"columns"`
}

// Do carries out an intent. It never waits for a line to end. Its error is a sentence for the learner.
func (m *Manager) Do(intent Intent) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.publish()
	t := m.find(intent.Terminal)
	switch {
	case m.lab == nil:
		return ErrNoLab
	case t == nil:
		return errNoTerminal
	case len(intent.Text)+t.unread() > console.MaxScript:
		return errTooLong
	}
	for _, each := range m.terminals {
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
		return m.runInFreeTerminal(t, func(*terminal) string { return intent.Text })
	case "apply":
		return m.runInFreeTerminal(t, func(t *terminal) string { return applyLine(t.dir, intent.Text) })
	case "select":
		m.selected = t.id
	case "open":
		if m.openTerminal() == nil {
			return errTooManyTerminals
		}
	case "close":
		m.closeTerminal(t)
	default:
		return fmt.Errorf("There is no action called %.60q here.", intent.Do)
	}
	return nil
}

// Complete returns the completions of the last word of text, for the Tab key. It returns none while the terminal is
// running a line.
func (m *Manager) Complete(ctx context.Context, id int, text string) (console.Completion, error) {
	m.mu.Lock()
	t := m.find(id)
	ready := t != nil && !t.running() && m.lab != nil
	m.mu.Unlock()
	if t == nil {
		return console.Completion{}, errNoTerminal
	}
	if !ready {
		return console.Completion{}, nil
	}
	return t.shell.Complete(ctx, text), nil
}

// find returns the terminal with an id, or nil. The caller must hold the lock.
func (m *Manager) find(id int) *terminal {
	if i := slices.IndexFunc(m.terminals, func(t *terminal) bool { return t.id == id }); i >= 0 {
		return m.terminals[i]
	}
	return nil
}

// openTerminal opens a terminal and selects it. It returns nil at the limit. The caller must hold the lock.
func (m *Manager) openTerminal() *terminal {
	if len(m.terminals) == maxTerminals {
		return nil
	}
	m.lastID++
	t := newTerminal(m, m.lastID)
	m.terminals = append(m.terminals, t)
	m.selected = t.id
	return t
}

// closeTerminal removes a terminal, and opens a new one if it was the last. The caller must hold the lock.
func (m *Manager) closeTerminal(t *terminal) {
	t.stop()
	at := slices.Index(m.terminals, t)
	m.terminals = slices.Delete(m.terminals, at, at+1)
	if len(m.terminals) == 0 {
		m.openTerminal()
	} else if m.selected == t.id {
		m.selected = m.terminals[max(at-1, 0)].id
	}
}

// runInFreeTerminal runs a line that the learner has clicked on and not typed. If the preferred terminal is busy, it
// uses another one, so that the line does not become a running command's input. line returns the text for the
// terminal that was chosen. The caller must hold the lock.
func (m *Manager) runInFreeTerminal(preferred *terminal, line func(*terminal) string) error {
	t := m.freeTerminal(preferred)
	if t == nil {
		return errTooManyTerminals
	}
	m.selected = t.id
	t.resize(preferred.columns)
	t.enter(line(t))
	return nil
}

// freeTerminal opens a terminal if none is free. It returns nil at the limit. The caller must hold the lock.
func (m *Manager) freeTerminal(preferred *terminal) *terminal {
	if preferred.free() {
		return preferred
	}
	if i := slices.IndexFunc(m.terminals, (*terminal).free); i >= 0 {
		return m.terminals[i]
	}
	return m.openTerminal()
}
