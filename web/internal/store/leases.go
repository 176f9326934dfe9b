package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"
)

// LeaseTime is how long a replica may be silent before another may take what it holds. It goes by the database's clock.
const LeaseTime = 5 * time.Second

// ErrDeposed means that this replica was silent for too long, and has lost its leases.
var ErrDeposed = errors.New("another replica has taken over")

// Replica is one of the servers that share a database. Whoever has its Secret may call it at Addr.
type Replica struct{ ID, Addr, Secret string }

// Register makes this store a replica's. From then on, its writes fail once that replica has been deposed.
func (s *Store) Register(r Replica) error {
	err := s.read(do(`WITH gone AS (DELETE FROM replicas WHERE seen < now() - interval '1 hour')
		INSERT INTO replicas VALUES ($1, $2, $3, now())`, r.ID, r.Addr, r.Secret), nil)
	if err == nil {
		s.replica.Store(&r.ID)
	}
	return err
}

// fence keeps this replica from being deposed until a transaction has ended, or fails if it has been.
func (s *Store) fence(ctx context.Context, tx *sql.Tx) error {
	id := s.replica.Load()
	if id == nil {
		return nil
	}
	err := tx.QueryRowContext(ctx, `SELECT 1 FROM replicas WHERE id = $1 FOR KEY SHARE`, *id).Scan(new(int))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrDeposed
	}
	return err
}

// Beat renews all of this replica's leases, and returns the ids of the replicas that are alive.
func (s *Store) Beat() (alive []string, err error) {
	self, id := *s.replica.Load(), ""
	err = s.read(do(`WITH renewed AS (UPDATE replicas SET seen = now() WHERE id = $1 RETURNING id)
		SELECT id FROM renewed UNION SELECT id FROM replicas WHERE id <> $1 AND seen > now() - $2::interval`, self, LeaseTime),
		func() { alive = append(alive, id) }, &id)
	if err == nil && !slices.Contains(alive, self) {
		err = ErrDeposed
	}
	return alive, err
}

// Claim returns who holds a key. It becomes this replica's if nobody does, or if its holder has fallen silent and is hereby deposed.
func (s *Store) Claim(key string) (holder Replica, err error) {
	self := *s.replica.Load()
	for err == nil {
		err = s.read(do(`SELECT id, addr, secret FROM leases JOIN replicas ON id = replica
			WHERE key = $1 AND (id = $2 OR seen > now() - $3::interval)`, key, self, LeaseTime), nil, &holder.ID, &holder.Addr, &holder.Secret)
		if err != nil || holder.ID != "" {
			break
		}
		err = s.write(
			do(`DELETE FROM replicas WHERE id = (SELECT replica FROM leases WHERE key = $1) AND id <> $2 AND seen <= now() - $3::interval`, key, self, LeaseTime),
			do(`INSERT INTO leases VALUES ($1, $2) ON CONFLICT DO NOTHING`, key, self))
	}
	return holder, err
}

// Pass gives a key that this replica holds to another, or with no heir, to nobody.
func (s *Store) Pass(key, heir string) error {
	self := *s.replica.Load()
	if heir == "" {
		return s.write(do(`DELETE FROM leases WHERE key = $1 AND replica = $2`, key, self))
	}
	return s.write(do(`UPDATE leases SET replica = $3 WHERE key = $1 AND replica = $2`, key, self, heir))
}

// Resign frees all that this replica holds.
func (s *Store) Resign() error {
	return s.read(do(`DELETE FROM replicas WHERE id = $1`, *s.replica.Load()), nil)
}
