package host

import (
	"context"
	"sync"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/terminal/shellhook"
	"oplab/sim"
	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/link"
)

// World is a learner's cluster and whatever moves its clock. Package shell states the contract.
type World interface {
	Cluster() *sim.Cluster
	Wait(ctx context.Context, seen int64, until time.Time) error
	Wrote()
}

// Activity returns a number that grows whenever something happens in a cluster.
func Activity(cluster *sim.Cluster) (activity int64) {
	cluster.Inspect(func(c observe.Cluster) { activity = c.Activity() })
	return activity
}

func (l *Line) wait(ctx context.Context, r link.Request) link.Reply {
	reply := link.Failed(l.World.Wait(ctx, r.Seen, r.Until))
	cluster := l.World.Cluster()
	reply.Activity = Activity(cluster)
	reply.Now = cluster.Now()
	return reply
}

// follow waits for more activity on behalf of a stream. A zero until means that the stream has no deadline.
func (l *Line) follow(ctx context.Context, seen int64, until time.Time) error {
	if !until.IsZero() {
		return l.World.Wait(ctx, seen, until)
	}
	if instant, ok := l.World.(*Instant); ok && instant.hooks.Wait == nil {
		return instant.waitInRealTime(ctx, seen)
	}
	return l.World.Wait(ctx, seen, l.World.Cluster().Now().Add(command.Forever))
}

// Instant is a world in which a command that waits moves the clock itself.
type Instant struct {
	cluster *sim.Cluster
	hooks   shellhook.Hooks

	// waitMu lets one command wait at a time.
	waitMu sync.Mutex
	// mu guards changed, which is closed and replaced when a command may have changed the cluster.
	mu      sync.Mutex
	changed chan struct{}
}

// NewInstant returns a world for a cluster. If hooks.Wait is set, the world calls it instead of moving the clock.
func NewInstant(cluster *sim.Cluster, hooks shellhook.Hooks) *Instant {
	return &Instant{cluster: cluster, hooks: hooks, changed: make(chan struct{})}
}

// Cluster implements [World].
func (w *Instant) Cluster() *sim.Cluster { return w.cluster }

// Wait implements [World].
func (w *Instant) Wait(ctx context.Context, seen int64, until time.Time) error {
	w.waitMu.Lock()
	defer w.waitMu.Unlock()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case seen != Activity(w.cluster) && until.After(w.cluster.Now()):
		return nil
	case w.hooks.Wait != nil:
		return w.hooks.Wait(until)
	}
	w.cluster.Step(until)
	w.cluster.Advance(0)
	w.Wrote()
	if w.hooks.Waiting != nil {
		w.hooks.Waiting(w.cluster.Now(), until)
	}
	return nil
}

// Wrote implements [World].
func (w *Instant) Wrote() {
	w.mu.Lock()
	defer w.mu.Unlock()
	close(w.changed)
	w.changed = make(chan struct{})
}

// waitInRealTime is for a command with no deadline, which would otherwise move the clock forward without end.
func (w *Instant) waitInRealTime(ctx context.Context, seen int64) error {
	w.mu.Lock()
	changed := w.changed
	w.mu.Unlock()
	if seen != Activity(w.cluster) {
		return nil
	}
	var due <-chan time.Time
	next, busy := w.cluster.Next()
	if busy {
		due = time.After(next.Sub(w.cluster.Now()))
	}
	select {
	case <-due:
		return w.Wait(ctx, seen, next)
	case <-changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
