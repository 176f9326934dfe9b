package live

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/sim"
	"oplab/sim/shell"
	"oplab/web/internal/desk"
)

const (
	// abandonAfter is how long a learner's lines may go on waiting once their last page has closed.
	abandonAfter = 5 * time.Minute
	// maxNarrated is how many characters of a typed line go into the journal.
	maxNarrated = 120
)

// deskMaker returns the shells for a workspace.
type deskMaker func(shell.World, *memfs.FS) console.Environment

// lab joins one workspace of a session to its terminals. Its fields are guarded by the session's lock,
// and its unexported methods are called with that held.
type lab struct {
	session   *Session
	workspace workspace
	desk      *desk.Desk
	// step and cluster are those that the desk was last prepared for.
	step    *play.Step
	cluster *sim.Cluster
	// current ends when the terminal leaves that cluster.
	current context.Context
	leave   context.CancelFunc
	// line is the latest to have started, until it has changed the cluster.
	line string
	// files is the home's count of changes, as last seen.
	files   int
	waiters map[*waiter]bool
	alarm   time.Time
	abandon *time.Timer
}

// workspace adds the method that package play cannot name, because it sits below the simulator.
type workspace interface {
	play.Workspace
	Cluster() *sim.Cluster
}

// Lab is the terminals, files and cluster of one workspace.
type Lab interface {
	Desk() *desk.Desk
	Cluster() *sim.Cluster
}

func (l *lab) Desk() *desk.Desk { return l.desk }

func (s *Session) openLabs(newDesk deskMaker) {
	s.newDesk = newDesk
	s.followLabs()
}

// Lab returns the one whose workspace has a name, or nil. Only the tasks of an exam have names.
func (s *Session) Lab(name string) Lab {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.labNamed(name); l != nil && s.run.Workspace() != nil {
		return l
	}
	return nil
}

func (s *Session) labNamed(name string) *lab {
	if i := slices.IndexFunc(s.labs, func(l *lab) bool { return l.workspace.Name() == name }); i >= 0 {
		return s.labs[i]
	}
	return nil
}

// Desk returns the terminals and files that are on show, or nil if the lesson has no lab.
func (s *Session) Desk() *desk.Desk {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lab == nil {
		return nil
	}
	return s.lab.desk
}

// followLabs gives the workspace on show its terminals, and keeps every desk in step with the run.
func (s *Session) followLabs() {
	if s.newDesk == nil {
		return
	}
	if shown, exists := s.run.Workspace().(workspace); exists && !s.ending && (s.lab == nil || s.lab.workspace != shown) {
		if s.lab = s.labNamed(shown.Name()); s.lab == nil {
			s.lab = s.newLab(shown)
			s.labs = append(s.labs, s.lab)
		}
	}
	s.clock.Awaited = false
	for _, l := range s.labs {
		l.follow()
		l.wake()
		s.clock.Awaited = s.clock.Awaited || len(l.waiters) > 0
	}
}

func (s *Session) newLab(w workspace) *lab {
	l := &lab{session: s, workspace: w, waiters: map[*waiter]bool{}, files: w.Home().Changes()}
	w.Home().SetGuard(s.guardFiles)
	l.desk = desk.New(s.newDesk(l, w.Home()), l.Starting, l.ended)
	return l
}

// follow keeps the desk in step with the run. No line outlives its cluster, or runs on in a step with no terminal.
func (l *lab) follow() {
	step, cluster := l.workspace.Step(), l.workspace.Cluster()
	closes := step != l.step && step.Lab == nil
	if l.cluster != nil && cluster != l.cluster {
		l.desk.Interrupt(l.workspace.Replaced())
	} else if closes {
		l.desk.Interrupt("")
	}
	if remarks, furnished := l.workspace.NewFiles(); furnished || step != l.step {
		l.desk.Prepare(step.Lab, remarks)
		l.files = l.workspace.Home().Changes()
	}
	if cluster != l.cluster || closes {
		if l.leave != nil {
			l.leave()
		}
		l.current, l.leave = context.WithCancel(context.Background())
		cluster.SetGuard(l.session.guardObjects)
		cluster.MarkTokens(l.session.tokenMark)
	}
	l.step, l.cluster = step, cluster
}

func (l *lab) hasNewFiles() bool { return l.workspace.Home().Changes() != l.files }

// attended frees the workers from lines that nobody is coming back to.
func (s *Session) attended(present bool) {
	for _, l := range s.labs {
		if l.abandon != nil {
			l.abandon.Stop()
			l.abandon = nil
		}
		if !present && l.desk.Busy() {
			l.abandon = time.AfterFunc(abandonAfter, func() { l.desk.Interrupt("") })
		}
	}
}

// Starting is told of each line before it runs. On a real cluster, the controllers would have reacted by now.
func (l *lab) Starting(line string) {
	first, _, more := strings.Cut(strings.TrimSpace(line), "\n")
	if runes := []rune(first); more || len(runes) > maxNarrated {
		first = string(runes[:min(len(runes), maxNarrated)]) + " …"
	}
	defer l.Turn()()
	l.change(func() {
		l.session.toPresent()
		l.react()
		l.line = first
	})
}

// ended is told of each line and save, with the errors of a line that has failed.
func (l *lab) ended(stderr string) {
	l.change(func() {
		l.session.trouble.meet(l.session.run.Screen(), play.RootCause(warnings.ReplaceAllString(stderr, "")))
	})
}

var warnings = regexp.MustCompile(`(?m)^Warning: .*$`)
