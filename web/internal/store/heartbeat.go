package store

import (
	"context"
	"strconv"
	"time"
)

const (
	// LeaseTime is how long a replica may send no heartbeat before another replica may take its leases. It is measured
	// by the database's clock.
	LeaseTime = 5 * time.Second
	// heartbeatTimeout is how long a heartbeat may take before the database counts as unreachable.
	heartbeatTimeout = 3 * time.Second
)

// ErrDeposed means that another replica has taken a lease from this replica.
var ErrDeposed error = plainError("another of the lab's servers is taking over")

// Replica is one of the servers that share a database. A caller that knows its Secret may send requests to Addr.
type Replica struct {
	ID, Addr, Secret string
	// Silent is true if its last heartbeat is older than [LeaseTime].
	Silent bool
}

// setIdleTimeout is an SQL expression. It makes PostgreSQL end the transaction if this process freezes during it, so
// that the transaction's locks cannot stop other replicas from taking over.
var setIdleTimeout = `set_config('idle_in_transaction_session_timeout', '` +
	strconv.FormatInt(LeaseTime.Milliseconds(), 10) + `', true)`

// Register records this process as a replica. After another replica has taken one of its leases, all its writes fail
// with [ErrDeposed] until it registers again. It then keeps its other leases, and Lost reports which leases were taken.
func (s *leaseStore) Register(r Replica) error {
	err := s.heartbeat.transact(func(t *transaction) error {
		// The replica's row stays locked from here on, so no more of its leases can be taken.
		upsert := stmt(`INSERT INTO replicas VALUES ($1, $2, $3, now())
			ON CONFLICT (id) DO UPDATE SET seen = now() RETURNING `+setIdleTimeout, r.ID, r.Addr, r.Secret)
		err := t.read(upsert, nil, new(string))
		if err != nil {
			return err
		}
		var key string
		kept := map[string]bool{}
		query := stmt(`SELECT key FROM leases WHERE replica = $1`, r.ID)
		if err := t.read(query, func() { kept[key] = true }, &key); err != nil {
			return err
		}
		s.claims.loseAllBut(kept)
		return t.write(stmt(`INSERT INTO writers VALUES ($1) ON CONFLICT DO NOTHING`, r.ID))
	})
	if err == nil {
		s.replica.Store(&r)
	}
	return err
}

// Heartbeat sends a heartbeat, which renews all of this replica's leases, and returns the other replicas. It returns
// [ErrDeposed] if the replica must register again.
func (s *leaseStore) Heartbeat() (peers []Replica, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), heartbeatTimeout)
	defer cancel()
	self := s.replica.Load().ID
	mayWrite := false
	var r Replica
	var isWriter bool
	query := stmt(`WITH renewed AS (UPDATE replicas SET seen = now() WHERE id = $1)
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

// RemoveDead removes the replicas that have sent no heartbeat for an hour, which frees their leases.
func (s *leaseStore) RemoveDead() error {
	return s.write(stmt(`DELETE FROM replicas WHERE seen < now() - interval '1 hour'`))
}

// Unregister removes this replica, which frees all of its leases.
func (s *leaseStore) Unregister() error {
	return s.read(stmt(`DELETE FROM replicas WHERE id = $1`, s.replica.Load().ID), nil)
}
