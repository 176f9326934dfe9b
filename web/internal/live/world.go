package live

import (
	"cmp"
	"context"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/limits/allowance"
	"oplab/internal/limits/budget"
	"oplab/sim"
)

// This file makes a lab the [shell.World] that its learner's lines run in.

// waiter is a line that waits for the cluster to change, or for its clock.
type waiter struct {
	seen  int64
	until time.Time
	woken chan struct{}
}

// Cluster implements [shell.World]. Ages and timestamps are read next, so the clock catches up first.
func (l *lab) Cluster() *sim.Cluster {
	l.session.mu.Lock()
	defer l.session.mu.Unlock()
	l.session.catchUp()
	return l.cluster
}

// Allowance is for the workers, which charge it for the learner's lines.
func (l *lab) Allowance() *allowance.Allowance { return l.session.allowance }

// Memory is charged for what the workers keep of the learner's lines.
func (l *lab) Memory() *budget.Account { return l.session.account }

// Turn is taken for each of the learner's writes, and for the controllers' reaction to them.
func (l *lab) Turn() (end func()) { return l.session.Turn(nil) }

// Wrote implements [shell.World].
func (l *lab) Wrote() { l.change(func() {}) }

// Wait implements [shell.World].
func (l *lab) Wait(ctx context.Context, seen int64, until time.Time) error {
	if !until.After(l.Cluster().Now()) {
		defer l.Turn()()
		l.change(l.react)
		return ctx.Err()
	}
	w := &waiter{seen, until, make(chan struct{})}
	l.change(func() { l.waiters[w] = true })
	select {
	case <-w.woken:
	case <-ctx.Done():
		l.change(func() { delete(l.waiters, w) })
	}
	return ctx.Err()
}

// change takes the session's lock, takes in what the lines have written, and publishes what do leads to.
func (l *lab) change(do func()) { l.changeBy("", do) }

// changeBy puts what has been written down to a client, unless that is empty.
func (l *lab) changeBy(client string, do func()) {
	s := l.session
	s.mu.Lock()
	defer s.mu.Unlock()
	wrote := l.hasNewFiles()
	defer func() { s.publish(wrote) }()
	defer s.survive(new(error))
	s.catchUp()
	l.files = l.workspace.Home().Changes()
	if l.workspace.RecordWrites(cmp.Or(client, l.line)) {
		l.line, wrote = "", true
		// The past stands still, so the client would wait for ever, and its write could not be seen.
		if client != "" && s.toPresent() {
			s.notice = "A connected tool has changed the cluster, so the board shows the present again."
		}
	}
	if wrote {
		s.noteWork()
	}
	do()
}

// react leaves a paused cluster alone, so that a learner can type a command and then step through what follows.
func (l *lab) react() {
	if !l.session.clock.Paused {
		defer l.session.allowance.Spend(time.Now())
		l.workspace.RunControllers()
	}
}

// wake releases the lines that have something new to look at.
func (l *lab) wake() {
	var activity int64
	l.cluster.Inspect(func(c observe.Cluster) { activity = c.Activity() })
	for w := range l.waiters {
		if w.seen != activity || !w.until.After(l.cluster.Now()) {
			delete(l.waiters, w)
			close(w.woken)
		}
	}
}

// setPace asks the run to stop for the first waiting line. Step ignores them: it would leap to a watch's distant timeout.
func (l *lab) setPace() {
	pace := play.Pace{Stepping: l.session.stepping}
	for w := range l.waiters {
		if !pace.Stepping && (pace.Alarm.IsZero() || w.until.Before(pace.Alarm)) {
			pace.Alarm = w.until
		}
	}
	if !pace.Alarm.Equal(l.alarm) {
		// A tick goes to whatever is next, so one that was set for the old alarm would come too soon.
		l.session.stopTimer()
	}
	l.alarm = pace.Alarm
	l.workspace.SetPace(pace)
}
