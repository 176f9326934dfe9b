package replica

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"oplab/web/internal/store"
)

const (
	// unusedAfter is how often keys of which nothing is in memory are given up.
	unusedAfter = time.Minute
	// drainFor is how long the requests for a key that is moving have to end.
	drainFor = 2 * time.Second
	// patience outlasts a dead replica's lease.
	patience, retryEvery = 2 * store.LeaseTime, 100 * time.Millisecond
)

// ErrUnreachable means that a key's holder is alive, but did not answer or let go.
var ErrUnreachable = errors.New("Another of the lab's servers has your work, and does not answer. Try again in a moment.")

// lease is a key that this replica holds. Its key's gate guards it.
type lease struct {
	users atomic.Int64
	// here ends when the key is about to move.
	here context.Context
	move context.CancelFunc
}

// Hold keeps a key at this replica until Done is called. What runs for long must stop when Here ends.
type Hold struct {
	Here context.Context
	Done func()
}

// hold claims a key if it is free. It returns a nil Hold if another replica has it.
func (r *Replica) hold(key string) (*Hold, store.Replica, error) {
	defer r.enter(key)()
	l := r.leaseOf(key)
	if l == nil {
		holder, err := r.store.Claim(key)
		if err != nil || holder.ID != r.self.Load().ID {
			return nil, holder, err
		}
		if err := r.tenant.Arrive(key); err != nil {
			return nil, holder, err
		}
		l = &lease{}
		l.here, l.move = context.WithCancel(context.Background())
		r.mu.Lock()
		r.leases[key] = l
		r.mu.Unlock()
	}
	l.users.Add(1)
	return &Hold{l.here, func() { l.users.Add(-1) }}, store.Replica{}, nil
}

func (r *Replica) enter(key string) (leave func()) {
	r.term.RLock()
	r.gates.LockKey(key)
	return func() {
		_ = r.gates.UnlockKey(key) // It has no errors.
		r.term.RUnlock()
	}
}

func (r *Replica) leaseOf(key string) *lease {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.leases[key]
}

// find holds a key here, or else returns a nil Hold once deal has reported that it has dealt with the holder.
func (r *Replica) find(ctx context.Context, key string, deal func(holder store.Replica) bool) (*Hold, error) {
	for deadline := time.Now().Add(patience); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(retryEvery) {
		hold, holder, err := r.hold(key)
		if !errors.Is(err, store.ErrDeposed) && (hold != nil || err != nil || deal(holder)) {
			return hold, err
		}
	}
	return nil, ErrUnreachable
}

// Claim holds a key if it is free or here already, and otherwise returns nil.
func (r *Replica) Claim(key string) (*Hold, error) {
	hold, _, err := r.hold(key)
	return hold, err
}

// Take brings a key here from wherever it is.
func (r *Replica) Take(ctx context.Context, key string) (*Hold, error) {
	return r.find(ctx, key, func(holder store.Replica) bool {
		r.askFor(ctx, key, holder)
		return false
	})
}

// release saves a key and passes it on. With no heir, it does so only if nothing needs the key.
func (r *Replica) release(key, heir string) error {
	defer r.enter(key)()
	if l := r.leaseOf(key); l != nil {
		if heir == "" && (l.users.Load() > 0 || r.tenant.Has(key)) {
			return nil
		}
		if l.move(); !l.drained(time.Now().Add(drainFor)) {
			l.here, l.move = context.WithCancel(context.Background())
			return ErrUnreachable
		}
		r.drop(key)
	}
	return r.store.Pass(key, heir)
}

func (l *lease) drained(deadline time.Time) bool {
	for l.users.Load() > 0 && time.Now().Before(deadline) {
		time.Sleep(5 * time.Millisecond)
	}
	return l.users.Load() == 0
}

func (r *Replica) drop(key string) {
	r.tenant.Leave(key)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.leases, key)
}

func (r *Replica) held() map[string]*lease {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.leases)
}

func (r *Replica) releaseUnused() {
	for key := range r.held() {
		if err := r.release(key, ""); err != nil {
			slog.Error("a lease could not be given up", "error", err)
			return
		}
	}
}

// dropAll is called with the term locked.
func (r *Replica) dropAll() {
	held, deadline := r.held(), time.Now().Add(drainFor)
	for _, l := range held {
		l.move()
	}
	for key, l := range held {
		l.drained(deadline)
		r.drop(key)
	}
}
