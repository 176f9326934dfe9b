package replica

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"oplab/web/internal/store"
)

const (
	beatEvery = store.LeaseTime / 5
	// maxBeatGap is the longest time between two heartbeats that does not count as an interruption.
	maxBeatGap = 3 * beatEvery
)

// contact is a replica's record of its own heartbeats.
type contact struct {
	// The heartbeats from since to last all reached the database, with no interruption. Both are zero after a failure.
	since, last time.Time
	// peers are the other replicas, as of the last heartbeat that worked.
	peers []store.Replica
}

// beat renews the leases. It waits for no key, so a slow save cannot make this replica seem dead.
func (r *Replica) beat() {
	peers, err := r.store.Beat()
	if errors.Is(err, store.ErrDeposed) {
		slog.Warn("this replica was silent for too long, and others have taken over some of its learners")
		err = r.store.Register(r.self)
	}
	if err != nil {
		slog.Error("the leases could not be renewed", "error", err)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		r.contact = contact{peers: r.contact.peers}
		return
	}
	now := time.Now()
	if now.Sub(r.contact.last) > maxBeatGap {
		r.contact.since = now
	}
	r.contact.last, r.contact.peers = now, peers
}

// isSteady reports whether this replica has reached the database for so long that any healthy replica must have too.
func (r *Replica) isSteady() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Since(r.contact.last) <= maxBeatGap && time.Since(r.contact.since) >= store.LeaseTime
}

func (r *Replica) peers() []store.Replica {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.contact.peers
}

// endCallsToDead ends the forwarded requests of replicas that answer neither the database nor this replica.
// Their pages then connect again.
func (r *Replica) endCallsToDead(ctx context.Context) {
	alive := map[string]bool{}
	for _, peer := range r.peers() {
		alive[peer.ID] = !peer.Silent
	}
	for _, peer := range r.called() {
		if alive[peer.ID] {
			continue
		}
		if answers, _ := r.probe(ctx, "", peer); !answers {
			r.endCalls(peer)
		}
	}
}
