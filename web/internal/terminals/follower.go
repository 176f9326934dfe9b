package terminals

import (
	"context"
	"slices"
	"unicode/utf8"

	"oplab/internal/lesson/play"
)

// Update brings a page up to date with a [Manager]. static/js/lab/protocol.js has the same type.
type Update struct {
	// Terminals has an entry for every open terminal, whether or not it has changed.
	Terminals []TerminalUpdate `json:"terminals"`
	// Front is the id of the terminal that the page should select, or zero if the selection has not changed.
	Front int `json:"front,omitempty"`
	// Workspace is set whenever the files or the cluster may have changed.
	Workspace *Workspace `json:"workspace,omitempty"`
}

// TerminalUpdate is one terminal's state, and what it has shown since the last update.
type TerminalUpdate struct {
	ID     int    `json:"id"`
	Prompt string `json:"prompt"`
	// Running is the beginning of the line that is running, or empty.
	Running string `json:"running,omitempty"`
	Text    string `json:"text,omitempty"`
	// ReplacesText is true if Text replaces the page's text. Otherwise the page appends it.
	ReplacesText bool     `json:"replacesText,omitempty"`
	History      []string `json:"history,omitempty"`
	// ReplacesHistory is true if History replaces the page's history. Otherwise the page appends it.
	ReplacesHistory bool     `json:"replacesHistory,omitempty"`
	Editing         *Editing `json:"editing,omitempty"`
}

// Editing is a running line's request to open a file in the editor. The line waits until the file is closed.
type Editing struct {
	// Number identifies the request. The path is not enough, because kubectl edit reopens a file after an error.
	Number int    `json:"number"`
	Path   string `json:"path"`
	Vim    bool   `json:"vim"`
}

// Workspace is what the editor needs to know about the step and the learner's files.
type Workspace struct {
	Files []File `json:"files"`
	// Open lists the step's own files, which the editor opens.
	Open []string `json:"open"`
	// Help is true if the editor may use the cluster's schemas and dry runs.
	Help bool `json:"help"`
}

// maxTitle is how many characters of a running line are sent as the title of its tab.
const maxTitle = 80

// Follower remembers what one page has been sent. The [Manager] never waits for a Follower: a slow page gets all the
// changes that it has missed in one update.
type Follower struct {
	manager *Manager
	// These are the manager's fields of the same names, as they were at the last update.
	changed          chan struct{}
	selected         int
	workspaceVersion int
	// sent is keyed by the id of each terminal.
	sent map[int]offsets
}

// offsets counts the bytes of a terminal's screen and the lines of its history that a page has been sent.
// screen is -1 if the page does not know the terminal yet.
type offsets struct{ screen, history int }

// Next waits until something has changed, and returns the changes. It returns an error only if ctx ends.
func (f *Follower) Next(ctx context.Context) (Update, error) {
	m := f.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.await(ctx, func() bool { return f.changed != m.changed }); err != nil {
		return Update{}, err
	}

	var next Update
	sent := map[int]offsets{}
	for _, t := range m.terminals {
		from, known := f.sent[t.id]
		if !known {
			from.screen = -1
		}
		next.Terminals = append(next.Terminals, t.updateSince(from))
		sent[t.id] = offsets{screen: t.screen.end(), history: t.history.count}
	}
	if f.selected != m.selected {
		next.Front = m.selected
	}
	// A closed manager has no step. It must not change the editor of a page that is about to connect again.
	if f.workspaceVersion != m.workspaceVersion && !m.closed {
		next.Workspace = newWorkspace(m.lab, m.files)
	}
	f.changed = m.changed
	f.selected = m.selected
	f.workspaceVersion = m.workspaceVersion
	f.sent = sent
	return next, nil
}

func (t *terminal) updateSince(from offsets) TerminalUpdate {
	next := TerminalUpdate{
		ID:              t.id,
		Prompt:          t.prompt(),
		History:         t.history.since(from.history),
		ReplacesHistory: from.screen < 0,
		Editing:         t.editing,
	}
	next.Text, next.ReplacesText = t.screen.since(from.screen)
	// A line can be very long, so decode only the bytes that the title could need.
	title := []rune(t.line[:min(len(t.line), utf8.UTFMax*maxTitle)])
	next.Running = string(title[:min(len(title), maxTitle)])
	return next
}

// newWorkspace describes files to the editor. lab may be nil. The slices are never nil, so that their JSON is a list.
func newWorkspace(lab *play.Lab, files []File) *Workspace {
	w := &Workspace{Files: append([]File{}, files...), Open: []string{}}
	if lab == nil {
		return w
	}
	w.Help = lab.Helps()
	for _, listed := range lab.Files {
		name := inHome(listed.Value)
		if slices.ContainsFunc(files, func(f File) bool { return f.Path == name }) {
			w.Open = append(w.Open, name)
		}
	}
	return w
}
