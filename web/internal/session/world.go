package session

import (
	"context"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/limits/allowance"
	"oplab/sim"
)

// This file makes a Lab the shell.World in which its learner's commands run.

// waiter is a command that waits for the cluster to change, or for the cluster's clock to reach a time.
type waiter struct {
	seen  int64
	until time.Time
	woken chan struct{}
}

// Cluster returns the lab's cluster. The caller is about to read ages and timestamps, so the clock catches up first.
func (l *Lab) Cluster() *sim.Cluster {
	l.session.mu.Lock()
	defer l.session.mu.Unlock()
	l.session.catchUp()
	return l.cluster
}

// Allowance is charged for the time that the learner's commands take.
func (l *Lab) Allowance() *allowance.Allowance { return l.session.allowance }

// Schedule waits for a slot before each of the learner's writes, and before the controllers react to them.
func (l *Lab) Schedule() (release func()) { return l.session.scheduler.Urgent(nil) }

// Wrote is called after a request that may have changed the cluster.
func (l *Lab) Wrote() { l.update(func() {}) }

// Wait returns when the cluster's activity differs from seen, its clock has reached until, or ctx has ended.
// An until that is not in the future marks the pause between two commands, in which the controllers run.
func (l *Lab) Wait(ctx context.Context, seen int64, until time.Time) error {
	if !until.After(l.Cluster().Now()) {
		defer l.Schedule()()
		l.update(l.runControllers)
		return ctx.Err()
	}
	w := &waiter{seen, until, make(chan struct{})}
	l.update(func() { l.waiters[w] = true })
	select {
	case <-w.woken:
	case <-ctx.Done():
		l.update(func() { delete(l.waiters, w) })
	}
	return ctx.Err()
}

// wakeWaiters releases the commands that have something new to look at. It is called with the session's lock held.
func (l *Lab) wakeWaiters() {
	var activity int64
	l.cluster.Inspect(func(c observe.Cluster) { activity = c.Activity() })
	for w := range l.waiters {
		if w.seen != activity || !w.until.After(l.cluster.Now()) {
			delete(l.waiters, w)
			close(w.woken)
		}
	}
}

// setPace asks the run to stop its clock for the first waiter, and reports whether that time has changed. Stepping
// ignores the waiters, or it would leap to a watch's distant timeout. It is called with the session's lock held.
func (l *Lab) setPace(stepping bool) (changed bool) {
	pace := play.Pace{Stepping: stepping}
	for w := range l.waiters {
		if !stepping && (pace.Alarm.IsZero() || w.until.Before(pace.Alarm)) {
			pace.Alarm = w.until
		}
	}
	changed = !pace.Alarm.Equal(l.alarm)
	l.alarm = pace.Alarm
	l.workspace.SetPace(pace)
	return changed
}
