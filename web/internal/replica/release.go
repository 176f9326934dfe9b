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
	// releaseInterval is how often a replica releases the keys for which it has nothing in memory.
	releaseInterval = time.Minute
	// drainTimeout is how long to wait for the requests that use a key to end, before the key moves.
	drainTimeout = 2 * time.Second
	// maxConcurrentSaves is how many keys are saved at the same time when many keys must be released.
	maxConcurrentSaves = 8
)

// UnsavedError means that a key stays with its holder, which cannot save it. Its text is the [store.Cause].
type UnsavedError string

func (e UnsavedError) Error() string { return string(e) }

// drop ends the requests for a key, saves the key, and removes it from memory. If that fails, the key stays in use at
// this replica. The caller must hold the key's lock.
func (r *Replica) drop(key string) error {
	l := r.leaseOf(key)
	if l == nil {
		return nil
	}
	l.cancelHere()
	for deadline := time.Now().Add(drainTimeout); l.users.Load() > 0; time.Sleep(5 * time.Millisecond) {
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

// handOver saves a key and passes it to a successor. It returns nil if this replica has no data left for the key.
func (r *Replica) handOver(key, successor string) error {
	defer r.keyLocks.lock(key)()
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
	_ = r.store.HandOver(key, successor) // If this replica cannot reach the database, the successor moves the lease.
	return nil
}

func (r *Replica) releaseUnused() {
	for _, key := range r.Keys() {
		if err := r.releaseIfUnused(key); err != nil {
			slog.Error("a lease could not be given up", "error", err)
			return
		}
	}
	if r.isStable() {
		if err := r.store.RemoveDead(); err != nil {
			slog.Error("the replicas that have ended could not be removed", "error", err)
		}
	}
}

func (r *Replica) releaseIfUnused(key string) error {
	defer r.keyLocks.lock(key)()
	if l := r.leaseOf(key); l == nil || l.users.Load() > 0 || r.tenant.Has(key) || r.store.Unreachable() {
		return nil
	}
	return r.release(key)
}

// release saves a key and frees it. The caller must hold the key's lock.
func (r *Replica) release(key string) error {
	if err := r.drop(key); err != nil {
		return err
	}
	return r.store.HandOver(key, "")
}

// recoverLost saves and drops this replica's data for the keys that other replicas have taken.
func (r *Replica) recoverLost(ctx context.Context) {
	err := r.forEachKey(func(key string) error {
		if !r.store.Lost(key) {
			return nil
		}
		return r.recoverKey(ctx, key)
	})
	if err != nil {
		slog.Error("work that another replica has taken over is not yet saved", "error", err)
	}
}

func (r *Replica) recoverKey(ctx context.Context, key string) error {
	defer r.keyLocks.lock(key)()
	if !r.store.Lost(key) {
		return nil
	}
	// A lost key cannot be saved, so release succeeds only if there is nothing to save. In that case there is no need
	// to interrupt the new holder.
	if err := r.release(key); !errors.As(err, new(UnsavedError)) {
		return err
	}
	holder, err := r.acquire(ctx, key, r.store.Reclaim)
	if err == nil && holder.ID != r.self.ID {
		err = r.client.requestHandOver(ctx, key, holder)
		if err == nil {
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
	group.SetLimit(maxConcurrentSaves)
	for _, key := range r.Keys() {
		group.Go(func() error { return do(key) })
	}
	return group.Wait()
}
