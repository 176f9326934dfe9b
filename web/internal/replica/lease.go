package replica

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"oplab/web/internal/store"
)

const (
	// patience outlasts a dead replica's lease, even for a replica that has only just started.
	patience   = 3 * store.LeaseTime
	retryEvery = 100 * time.Millisecond
)

// ErrUnreachable means that a key's holder is alive, but did not answer or let go.
var ErrUnreachable = errors.New("Another of the lab's servers has your work, and does not answer. Try again in a moment.")

// lease is a key that this replica holds. Its key's gate guards it.
type lease struct {
	users atomic.Int64
	// here ends when the key is about to move.
	here context.Context
	move context.CancelFunc
	// unsaved is the error that last kept the key from moving.
	unsaved error
}

func (l *lease) renew() { l.here, l.move = context.WithCancel(context.Background()) }

// Hold keeps a key at this replica until Done is called. What runs for long must stop when Here ends.
type Hold struct {
	Here context.Context
	Done func()
}

// Claim holds a key if it is free or here already, and otherwise returns nil.
func (r *Replica) Claim(ctx context.Context, key string) (*Hold, error) {
	hold, _, err := r.hold(ctx, key)
	return hold, err
}

// Take brings a key here from wherever it is. If its holder cannot save it, the error is an [UnsavedError].
func (r *Replica) Take(ctx context.Context, key string) (*Hold, error) {
	return r.find(ctx, key, func(holder store.Replica) (bool, error) {
		err := r.askFor(ctx, key, holder)
		if errors.As(err, new(UnsavedError)) {
			return true, err
		}
		return false, nil // The database says whether the key has moved.
	})
}

// find holds a key here, or else returns a nil Hold once deal has reported that it has dealt with the holder.
func (r *Replica) find(ctx context.Context, key string, deal func(holder store.Replica) (bool, error)) (*Hold, error) {
	for deadline := time.Now().Add(patience); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(retryEvery) {
		hold, holder, err := r.hold(ctx, key)
		if errors.Is(err, store.ErrDeposed) {
			continue // The next heartbeat puts that right.
		}
		if hold != nil || err != nil {
			return hold, err
		}
		if dealt, err := deal(holder); dealt {
			return nil, err
		}
	}
	return nil, ErrUnreachable
}

// hold claims a key if it is free. It returns a nil Hold if another replica has it.
// It does not use the database for a key that is here.
func (r *Replica) hold(ctx context.Context, key string) (*Hold, store.Replica, error) {
	defer r.gates.lock(key)()
	l := r.leaseOf(key)
	if l != nil && r.store.Lost(key) {
		holder, err := r.store.Holder(key)
		if err == nil && (holder.ID == "" || holder.ID == r.self.ID) {
			err = store.ErrDeposed
		}
		return nil, holder, err
	}
	if l == nil {
		holder, err := r.acquire(ctx, key, r.store.Claim)
		if err != nil || holder.ID != r.self.ID {
			return nil, holder, err
		}
		if err := r.tenant.Arrive(key); err != nil {
			return nil, holder, errors.Join(err, r.store.Pass(key, ""))
		}
		l = &lease{}
		l.renew()
		r.mu.Lock()
		r.leases[key] = l
		r.mu.Unlock()
	}
	l.users.Add(1)
	return &Hold{l.here, func() { l.users.Add(-1) }}, store.Replica{}, nil
}

// acquire returns a key's holder after claim. It takes the key from a silent holder where the package's rules allow.
func (r *Replica) acquire(ctx context.Context, key string, claim func(string) (store.Replica, error)) (store.Replica, error) {
	holder, err := claim(key)
	if err != nil || !holder.Silent || !r.isSteady() {
		return holder, err
	}
	// A visitor who leaves meanwhile must not make the holder seem dead.
	ctx = context.WithoutCancel(ctx)
	if answers, _ := r.probe(ctx, key, holder); answers && r.askFor(ctx, key, holder) != nil {
		return holder, nil
	}
	if err := r.store.Depose(holder, key); err != nil {
		return holder, err
	}
	return claim(key)
}

func (r *Replica) leaseOf(key string) *lease {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.leases[key]
}

// Keys returns those that this replica holds.
func (r *Replica) Keys() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.leases))
}
