package session

import (
	"crypto/rand"
	"slices"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
)

// labs holds a [Lab] for each workspace of a session that has been on show. The session's lock guards it.
// The zero value is for a lesson with no terminal.
type labs struct {
	session   *Session
	newShells func(*Lab, *memfs.FS) console.Environment
	// tokenMark is in every ServiceAccount token that the labs' clusters issue.
	tokenMark string

	all []*Lab
	// shown is the lab that was on show last.
	shown *Lab
	// awaited is true while a command in any lab waits for its cluster.
	awaited bool
}

func newLabs(s *Session, newShells func(*Lab, *memfs.FS) console.Environment) labs {
	return labs{session: s, newShells: newShells, tokenMark: rand.Text()}
}

func (l *labs) named(name string) *Lab {
	if i := slices.IndexFunc(l.all, func(lab *Lab) bool { return lab.workspace.Name() == name }); i >= 0 {
		return l.all[i]
	}
	return nil
}

// sync gives the workspace on show its terminals, and brings every lab up to date with the run.
func (l *labs) sync() {
	if l.newShells == nil {
		return
	}
	if shown, exists := l.session.run.Workspace().(workspace); exists && !l.session.closing {
		l.show(shown)
	}
	l.awaited = false
	for _, lab := range l.all {
		lab.sync()
		lab.wakeWaiters()
		l.awaited = l.awaited || len(lab.waiters) > 0
	}
}

func (l *labs) show(w workspace) {
	if l.shown != nil && l.shown.workspace == w {
		return
	}
	l.shown = l.named(w.Name())
	if l.shown == nil {
		l.shown = newLab(l.session, w, l.newShells)
		l.all = append(l.all, l.shown)
	}
}

// setPace tells each workspace what its commands wait for, and reports whether any lab's alarm has changed.
func (l *labs) setPace(stepping bool) (changed bool) {
	for _, lab := range l.all {
		if lab.setPace(stepping) {
			changed = true
		}
	}
	return changed
}

func (l *labs) setWatched(watched bool) {
	for _, lab := range l.all {
		lab.setWatched(watched)
	}
}
