package desk

import (
	"context"
	"slices"
)

// Update is what a page lacks of a desk. static/js/lab/protocol.js has the same type.
type Update struct {
	// Terminals lists them all.
	Terminals []TerminalUpdate `json:"terminals"`
	// Front is the terminal to bring into view, or zero.
	Front int `json:"front,omitempty"`
	// Workspace is set whenever the files or the cluster may have changed.
	Workspace *Workspace `json:"workspace,omitempty"`
}

// TerminalUpdate is one terminal's state, and what it has shown since the last update.
type TerminalUpdate struct {
	ID     int    `json:"id"`
	Prompt string `json:"prompt"`
	// Running is the start of the line that runs, or empty.
	Running string `json:"running,omitempty"`
	Text    string `json:"text,omitempty"`
	// Afresh says that Text replaces what the page has.
	Afresh  bool     `json:"afresh,omitempty"`
	History []string `json:"history,omitempty"`
	// Whole says that History replaces what the page has.
	Whole   bool     `json:"whole,omitempty"`
	Editing *Editing `json:"editing,omitempty"`
}

// Editing is a line's request for the editor, which it waits on.
type Editing struct {
	// Number tells a request from the one before: kubectl edit opens the same file again after an error.
	Number int    `json:"number"`
	Path   string `json:"path"`
	Vim    bool   `json:"vim"`
}

// Workspace is what the editor needs.
type Workspace struct {
	Files []File `json:"files"`
	// Open lists the step's own files.
	Open []string `json:"open"`
	Help bool     `json:"help"`
}

// maxTitle is how many characters of a running line name its tab.
const maxTitle = 80

// Follower is one page's place in a desk. One that falls behind is never waited for.
type Follower struct {
	desk *Desk
	// seen is the desk's changed channel as of the last update.
	seen           chan struct{}
	front, settled int
	places         map[int]place
}

type place struct{ screen, history int }

// Follow starts from nothing, so the first update has everything.
func (d *Desk) Follow() *Follower { return &Follower{desk: d, settled: -1} }

// Next waits until something has changed.
func (f *Follower) Next(ctx context.Context) (Update, error) {
	d := f.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.await(ctx, func() bool { return f.seen != d.changed }); err != nil {
		return Update{}, err
	}

	var next Update
	places := map[int]place{}
	for _, t := range d.terminals {
		had, known := f.places[t.id]
		if !known {
			had.screen = -1
		}
		next.Terminals = append(next.Terminals, t.since(had))
		places[t.id] = place{t.screen.end(), t.history.count}
	}
	if f.front != d.front {
		next.Front = d.front
	}
	// A closed desk has no step, and must not change the editor of a page that is about to connect again.
	if f.settled != d.settled && !d.closed {
		next.Workspace = d.workspace()
	}
	f.seen, f.front, f.settled, f.places = d.changed, d.front, d.settled, places
	return next, nil
}

func (t *terminal) since(had place) TerminalUpdate {
	next := TerminalUpdate{ID: t.id, Prompt: t.prompt(), History: t.history.since(had.history), Whole: had.screen < 0, Editing: t.editing}
	next.Text, next.Afresh = t.screen.since(had.screen)
	title := []rune(t.line[:min(len(t.line), 4*maxTitle)])
	next.Running = string(title[:min(len(title), maxTitle)])
	return next
}

func (d *Desk) workspace() *Workspace {
	w := &Workspace{Files: append([]File{}, d.files...), Open: []string{}}
	if d.lab == nil {
		return w
	}
	w.Help = d.lab.Helps()
	for _, listed := range d.lab.Files {
		if name := inHome(listed.Value); slices.ContainsFunc(d.files, func(f File) bool { return f.Path == name }) {
			w.Open = append(w.Open, name)
		}
	}
	return w
}
