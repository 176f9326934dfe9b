package live

import (
	"context"
	"regexp"
	"strings"
	"time"

	"oplab/internal/console"
	"oplab/internal/memfs"
	"oplab/internal/play"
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

// lab joins a session to its terminals. Its fields are guarded by the session's lock,
// and its unexported methods are called with that held. They do nothing on a nil lab.
type lab struct {
	session *Session
	desk    *desk.Desk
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

func (s *Session) openLab(newDesk func(shell.World, *memfs.FS) console.Desk) {
	l := &lab{session: s, waiters: map[*waiter]bool{}}
	s.lab, l.desk = l, desk.New(newDesk(l, s.run.Home()), l.Starting, l.ended)
	l.follow()
}

// Desk returns the session's terminals and files, or nil if its lesson has no lab.
func (s *Session) Desk() *desk.Desk {
	if s.lab == nil {
		return nil
	}
	return s.lab.desk
}

// Cluster returns the cluster of a session that has a desk.
func (s *Session) Cluster() *sim.Cluster { return s.lab.Cluster() }

// follow keeps the desk in step with the run. No line outlives its cluster, or runs on in a step with no terminal.
func (l *lab) follow() {
	if l == nil {
		return
	}
	screen := l.session.run.Screen()
	step := screen.Step
	// Package play sits below the simulator, so its Run cannot name this method.
	cluster := l.session.run.(interface{ Cluster() *sim.Cluster }).Cluster()
	switch moved := l.cluster != nil && cluster != l.cluster; {
	case moved && screen.Sitting != nil && step != l.step:
		l.desk.Interrupt("Now on the cluster of task " + step.ID.Value + ".")
	case moved && screen.Timeline.Branched:
		l.desk.Interrupt("The cluster goes on from an earlier moment. Your files are not changed.")
	case moved:
		l.desk.Interrupt("The cluster has started again.")
	case step != l.step && step.Lab == nil:
		l.desk.Interrupt("")
	}
	if remarks, furnished := l.session.run.Furnished(); furnished || step != l.step {
		l.desk.Prepare(step.Lab, remarks)
	}
	if cluster != l.cluster || step != l.step && step.Lab == nil {
		if l.leave != nil {
			l.leave()
		}
		l.current, l.leave = context.WithCancel(context.Background())
	}
	l.step, l.cluster = step, cluster
}

// attended frees the workers from lines that nobody is coming back to.
func (l *lab) attended(present bool) {
	if l == nil {
		return
	}
	if l.abandon != nil {
		l.abandon.Stop()
		l.abandon = nil
	}
	if !present && l.desk.Busy() {
		l.abandon = time.AfterFunc(abandonAfter, func() { l.desk.Interrupt("") })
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
		l.session.trouble.meet(l.session.run.Screen(), play.Gist(warnings.ReplaceAllString(stderr, "")))
	})
}

var warnings = regexp.MustCompile(`(?m)^Warning: .*$`)
