package store

import (
	"context"
	"strconv"
	"time"
)

const (
	// LeaseTime is how long a replica may be silent before another may take what it holds.
	// It goes by the database's clock.
	LeaseTime = 5 * time.Second
	// beatPatience is how long a heartbeat may take before the database counts as unreachable.
	beatPatience = 3 * time.Second
)

// ErrDeposed means that another replica has taken a lease from this one.
var ErrDeposed error = plainError("another of the lab's servers is taking over")

// Replica is one of the servers that share a database. Whoever has its Secret may call it at Addr.
type Replica struct {
	ID, Addr, Secret string
	// Silent is true if its last heartbeat is older than [LeaseTime].
	Silent bool
}

// limitIdling is an SQL expression. It has PostgreSQL end the transaction if this process freezes in it,
// so that its locks cannot keep other replicas from taking over.
var limitIdling = `set_config('idle_in_transaction_session_timeout', '` +
	strconv.FormatInt(LeaseTime.Milliseconds(), 10) + `', true)`

// Register makes this store a replica's. Once another replica has taken one of its leases, all its writes fail with
// [ErrDeposed] until it registers again. It then keeps the other leases, and [Store.Lost] says which ones are gone.
func (s *Store) Register(r Replica) error {
	err := s.heartbeat.transact(func(t *transaction) error {
		// The replica's row stays locked from here on, so no more of its leases can be taken.
		err := t.read(do(`INSERT INTO replicas VALUES ($1, $2, $3, now())
			ON CONFLICT (id) DO UPDATE SET seen = now() RETURNING `+limitIdling, r.ID, r.Addr, r.Secret), nil, new(string))
		if err != nil {
			return err
		}
		var key string
		kept := map[string]bool{}
		if err := t.read(do(`SELECT key FROM leases WHERE replica = $1`, r.ID), func() { kept[key] = true }, &key); err != nil {
			return err
		}
		s.claims.loseAllBut(kept)
		return t.write(do(`INSERT INTO writers VALUES ($1) ON CONFLICT DO NOTHING`, r.ID))
	})
	if err == nil {
		s.replica.Store(&r)
	}
	return err
}

// fence keeps this replica's leases from being taken until a transaction has ended, or fails if one has been.
func (s *Store) fence(t *transaction) error {
	self := s.replica.Load()
	if self == nil {
		return nil
	}
	mayWrite := false
	query := do(`SELECT `+limitIdling+` FROM writers WHERE replica = $1 FOR KEY SHARE`, self.ID)
	if err := t.read(query, func() { mayWrite = true }, new(string)); err != nil {
		return err
	}
	if !mayWrite {
		return ErrDeposed
	}
	return nil
}

// Beat renews all of this replica's leases, and returns the other replicas.
// It returns [ErrDeposed] if the replica must register again.
func (s *Store) Beat() (peers []Replica, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), beatPatience)
	defer cancel()
	self, mayWrite := s.replica.Load().ID, false
	var r Replica
	var isWriter bool
	query := do(`WITH renewed AS (UPDATE replicas SET seen = now() WHERE id = $1)
		SELECT id, addr, secret, seen <= now() - $2::interval, replica IS NOT NULL
		FROM replicas LEFT JOIN writers ON replica = id`, self, LeaseTime)
	failure := s.report(s.heartbeat.read(ctx, query, func() {
		if r.ID == self {
			mayWrite = isWriter
		} else {
			peers = append(peers, r)
		}
	}, &r.ID, &r.Addr, &r.Secret, &r.Silent, &isWriter))
	s.beatError.Store(&failure)
	if failure == nil && !mayWrite {
		return peers, ErrDeposed
	}
	return peers, failure
}

func (s *Store) lastBeatError() error {
	if err := s.beatError.Load(); err != nil {
		return *err
	}
	return nil
}

// Unreachable reports whether the last heartbeat got no answer. Until one does, reads and writes fail at once,
// so that nobody waits for a database that is not there.
func (s *Store) Unreachable() bool {
	err := s.lastBeatError()
	return err != nil && (knownCause(err) == errUnreachable || knownCause(err) == errSlow)
}

// RemoveDead frees what is held by replicas that have been silent for an hour.
func (s *Store) RemoveDead() error {
	return s.write(do(`DELETE FROM replicas WHERE seen < now() - interval '1 hour'`))
}

// Resign frees all that this replica holds.
func (s *Store) Resign() error {
	return s.read(do(`DELETE FROM replicas WHERE id = $1`, s.replica.Load().ID), nil)
}
