package session

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/sim"
	"oplab/web/internal/terminals"
)

const (
	// abandonAfter is how long a learner's commands may go on waiting once their last page has closed.
	abandonAfter = 5 * time.Minute
	// maxJournalText is how many characters of a command go into the journal.
	maxJournalText = 120
)

// Lab joins one workspace of a session to its terminals. The session's lock guards its fields.
type Lab struct {
	session   *Session
	workspace workspace
	terminals *terminals.Manager

	// step and cluster are the ones that the terminals were last prepared for.
	step    *play.Step
	cluster *sim.Cluster
	// onCluster ends when the terminals leave that cluster.
	onCluster    context.Context
	leaveCluster context.CancelFunc

	// command is the latest one to have started, until it has changed the cluster.
	command string
	// fileChanges is the home folder's count of changes, as last seen.
	fileChanges int

	waiters map[*waiter]bool
	// alarm is the earliest time that a waiter wants the cluster's clock to reach.
	alarm        time.Time
	abandonTimer *time.Timer
}

// workspace adds the method that package play cannot declare, because that package sits below the simulator.
type workspace interface {
	play.Workspace
	Cluster() *sim.Cluster
}

func newLab(s *Session, w workspace, newShells func(*Lab, *memfs.FS) console.Environment) *Lab {
	l := &Lab{session: s, workspace: w, waiters: map[*waiter]bool{}, fileChanges: w.Home().Changes()}
	w.Home().SetGuard(s.quota.GrowFiles)
	l.terminals = terminals.New(newShells(l, w.Home()), l.commandStarting, l.commandEnded)
	return l
}

// Terminals returns the lab's terminals and files.
func (l *Lab) Terminals() *terminals.Manager { return l.terminals }

// commandStarting is called before each command runs. On a real cluster, the controllers would have reacted by now.
func (l *Lab) commandStarting(command string) {
	first, _, more := strings.Cut(strings.TrimSpace(command), "\n")
	if runes := []rune(first); more || len(runes) > maxJournalText {
		first = string(runes[:min(len(runes), maxJournalText)]) + " …"
	}
	defer l.Schedule()()
	l.update(func() {
		l.session.showPresent()
		l.runControllers()
		l.command = first
	})
}

var warningLine = regexp.MustCompile(`(?m)^Warning: .*$`)

// commandEnded is called after each command and each save in the editor. stderr is empty unless a command has failed.
func (l *Lab) commandEnded(stderr string) {
	l.update(func() {
		l.session.errors.record(l.session.run.Screen(), play.RootCause(warningLine.ReplaceAllString(stderr, "")))
	})
}

// update takes the session's lock, records what the commands have written, calls do, and publishes the result.
func (l *Lab) update(do func()) { l.updateFor("", do) }

// updateFor is update after a connected tool's request, which the journal describes as cause.
func (l *Lab) updateFor(cause string, do func()) {
	s := l.session
	s.mu.Lock()
	defer s.mu.Unlock()
	wrote := l.hasNewFiles()
	defer func() { s.publish(wrote) }()
	defer s.recoverRun(new(error))
	s.catchUp()
	l.fileChanges = l.workspace.Home().Changes()
	if l.workspace.RecordWrites(cmp.Or(cause, l.command)) {
		l.command = ""
		wrote = true
		// The past stands still, so the tool would wait for ever, and its write could not be seen.
		if cause != "" && s.showPresent() {
			s.notice = "A connected tool has changed the cluster, so the board shows the present again."
		}
	}
	if wrote {
		s.saver.recordWork()
	}
	do()
}

// The remaining methods of this file are called with the session's lock held.

// runControllers leaves a paused cluster alone, so that a learner can type a command and step through its effects.
func (l *Lab) runControllers() {
	if !l.session.clock.paused {
		defer l.session.allowance.Spend(time.Now())
		l.workspace.RunControllers()
	}
}

// sync brings the terminals up to date with the run. No command outlives its cluster, or runs in a step with no lab.
func (l *Lab) sync() {
	step, cluster := l.workspace.Step(), l.workspace.Cluster()
	closes := step != l.step && step.Lab == nil
	if l.cluster != nil && cluster != l.cluster {
		l.terminals.Interrupt(l.workspace.Replaced())
	} else if closes {
		l.terminals.Interrupt("")
	}
	if remarks, added := l.workspace.NewFiles(); added || step != l.step {
		l.terminals.Prepare(step.Lab, remarks)
		l.fileChanges = l.workspace.Home().Changes()
	}
	if cluster != l.cluster || closes {
		if l.leaveCluster != nil {
			l.leaveCluster()
		}
		l.onCluster, l.leaveCluster = context.WithCancel(context.Background())
		cluster.SetGuard(l.session.quota.GrowObjects)
		cluster.MarkTokens(l.session.labs.tokenMark)
	}
	l.step, l.cluster = step, cluster
}

func (l *Lab) hasNewFiles() bool { return l.workspace.Home().Changes() != l.fileChanges }

// setWatched arranges to stop the commands of a lab that has no page, so that they do not occupy the workers for ever.
func (l *Lab) setWatched(watched bool) {
	if l.abandonTimer != nil {
		l.abandonTimer.Stop()
		l.abandonTimer = nil
	}
	if !watched && l.terminals.Busy() {
		l.abandonTimer = time.AfterFunc(abandonAfter, func() { l.terminals.Interrupt("") })
	}
}
