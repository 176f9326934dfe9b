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
	// findTimeout is longer than a dead replica's lease, even for a replica that has only just started.
	findTimeout   = 3 * store.LeaseTime
	retryInterval = 100 * time.Millisecond
)

// ErrUnreachable means that a key's holder is alive, but did not answer or did not release the key.
var ErrUnreachable = errors.New("Another of the lab's servers has your work, and does not answer. " +
	"Try again in a moment.")

// lease is the state of a key that this replica holds. The key's lock in Replica.keyLocks guards it.
type lease struct {
	users atomic.Int64
	// here is canceled when the key is about to move to another replica.
	here       context.Context
	cancelHere context.CancelFunc
	// unsaved is the error that last kept the key from moving.
	unsaved error
}

func (l *lease) renew() { l.here, l.cancelHere = context.WithCancel(context.Background()) }

// Hold keeps a key at this replica until Done is called. Long-running work must stop when Here is canceled.
type Hold struct {
	Here context.Context
	Done func()
}

// Claim returns a Hold if a key is free or this replica holds it already. Otherwise it returns nil.
func (r *Replica) Claim(ctx context.Context, key string) (*Hold, error) {
	hold, _, err := r.hold(ctx, key)
	return hold, err
}

// Take moves a key to this replica. If the key's holder cannot save it, the error is an [UnsavedError].
func (r *Replica) Take(ctx context.Context, key string) (*Hold, error) {
	return r.find(ctx, key, func(holder store.Replica) (bool, error) {
		err := r.client.requestHandOver(ctx, key, holder)
		if errors.As(err, new(UnsavedError)) {
			return true, err
		}
		return false, nil // The database says whether the key has moved.
	})
}

// find tries until this replica holds a key. While another replica holds the key, find calls onHolder with that
// replica. If onHolder returns true, find stops and returns a nil Hold.
func (r *Replica) find(
	ctx context.Context,
	key string,
	onHolder func(holder store.Replica) (bool, error),
) (*Hold, error) {
	deadline := time.Now().Add(findTimeout)
	for ; ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(retryInterval) {
		hold, holder, err := r.hold(ctx, key)
		if errors.Is(err, store.ErrDeposed) {
			continue // The next heartbeat registers this replica again.
		}
		if hold != nil || err != nil {
			return hold, err
		}
		if done, err := onHolder(holder); done {
			return nil, err
		}
	}
	return nil, ErrUnreachable
}

// hold claims a key if it is free. If another replica holds the key, hold returns a nil Hold and that replica. It does
// not use the database for a key that this replica holds already.
func (r *Replica) hold(ctx context.Context, key string) (*Hold, store.Replica, error) {
	defer r.keyLocks.lock(key)()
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
			return nil, holder, errors.Join(err, r.store.HandOver(key, ""))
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

// acquire calls claim and returns the key's holder. It takes the key from a silent holder if the rules in the package
// comment allow that.
func (r *Replica) acquire(
	ctx context.Context,
	key string,
	claim func(string) (store.Replica, error),
) (store.Replica, error) {
	holder, err := claim(key)
	if err != nil || !holder.Silent || !r.isStable() {
		return holder, err
	}
	// A visitor who disconnects during the probe must not make the holder seem dead.
	ctx = context.WithoutCancel(ctx)
	if answers, _ := r.client.probe(ctx, key, holder); answers && r.client.requestHandOver(ctx, key, holder) != nil {
		return holder, nil
	}
	if err := r.store.TakeOver(holder, key); err != nil {
		return holder, err
	}
	return claim(key)
}

func (r *Replica) leaseOf(key string) *lease {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.leases[key]
}

// Keys returns the keys that this replica holds.
func (r *Replica) Keys() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.leases))
}
