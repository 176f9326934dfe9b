package replica

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"oplab/web/internal/store"
)

const (
	// unusedAfter is how often keys of which nothing is in memory are given up.
	unusedAfter = time.Minute
	// drainFor is how long the requests for a key that is moving have to end.
	drainFor = 2 * time.Second
	// savesAtOnce is how many keys are saved side by side when many must go.
	savesAtOnce = 8
)

// UnsavedError means that a key stays with its holder, which cannot save it. Its text is the [store.Cause].
type UnsavedError string

func (e UnsavedError) Error() string { return string(e) }

// drop ends the requests for a key, saves it, and removes it from memory. If that fails, the key stays in use here.
// The caller must hold the key's gate.
func (r *Replica) drop(key string) error {
	l := r.leaseOf(key)
	if l == nil {
		return nil
	}
	l.move()
	for deadline := time.Now().Add(drainFor); l.users.Load() > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.renew()
			return ErrUnreachable
		}
	}
	if err := r.tenant.Leave(key); err != nil {
		l.renew()
		l.unsaved = UnsavedError(store.Cause(err))
		return l.unsaved
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.leases, key)
	return nil
}

// handOver saves a key and passes it to an heir. It returns nil if nothing of the key is left here.
func (r *Replica) handOver(key, heir string) error {
	defer r.gates.lock(key)()
	if l := r.leaseOf(key); l != nil {
		if r.store.Lost(key) || !r.tenant.IsMovable(key) {
			return ErrUnreachable
		}
		if l.unsaved != nil && r.store.Unreachable() {
			return l.unsaved // Another try would only interrupt the learner.
		}
	}
	if err := r.drop(key); err != nil {
		return err
	}
	_ = r.store.Pass(key, heir) // If this replica is cut off from the database, the heir moves the lease.
	return nil
}

func (r *Replica) releaseUnused() {
	for _, key := range r.Keys() {
		if err := r.releaseIfUnused(key); err != nil {
			slog.Error("a lease could not be given up", "error", err)
			return
		}
	}
	if r.isSteady() {
		if err := r.store.RemoveDead(); err != nil {
			slog.Error("the replicas that have ended could not be removed", "error", err)
		}
	}
}

func (r *Replica) releaseIfUnused(key string) error {
	defer r.gates.lock(key)()
	if l := r.leaseOf(key); l == nil || l.users.Load() > 0 || r.tenant.Has(key) || r.store.Unreachable() {
		return nil
	}
	return r.release(key)
}

// release saves a key and frees it. The caller must hold the key's gate.
func (r *Replica) release(key string) error {
	if err := r.drop(key); err != nil {
		return err
	}
	return r.store.Pass(key, "")
}

// recoverLost saves and drops what this replica has of the keys that others have taken.
func (r *Replica) recoverLost(ctx context.Context) {
	err := r.forEachKey(func(key string) error {
		if !r.store.Lost(key) {
			return nil
		}
		return r.recover(ctx, key)
	})
	if err != nil {
		slog.Error("work that another replica has taken over is not yet saved", "error", err)
	}
}

func (r *Replica) recover(ctx context.Context, key string) error {
	defer r.gates.lock(key)()
	if !r.store.Lost(key) {
		return nil
	}
	// A lost key cannot be saved, so this works only if there is nothing to save. The new holder is then not disturbed.
	if err := r.release(key); !errors.As(err, new(UnsavedError)) {
		return err
	}
	holder, err := r.acquire(ctx, key, r.store.Reclaim)
	if err == nil && holder.ID != r.self.ID {
		if err = r.askFor(ctx, key, holder); err == nil {
			_, err = r.store.Reclaim(key)
		}
	}
	if err != nil {
		return err
	}
	return r.release(key)
}

// forEachKey calls do for every key, even after an error, and returns the first error.
func (r *Replica) forEachKey(do func(key string) error) error {
	var group errgroup.Group
	group.SetLimit(savesAtOnce)
	for _, key := range r.Keys() {
		group.Go(func() error { return do(key) })
	}
	return group.Wait()
}
