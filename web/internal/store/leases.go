package store

// These are the keys whose leases guard writes. A replica may hold any other key too.
const (
	ClassesKey = "classes"
	// LearnerKey is followed by a learner's id.
	LearnerKey = "learner/"
)

// Holder returns the replica that holds a key. Its ID is empty if there is none.
func (s *Store) Holder(key string) (holder Replica, err error) {
	query := do(`SELECT id, addr, secret, seen <= now() - $2::interval
		FROM leases JOIN replicas ON id = replica WHERE key = $1`, key, LeaseTime)
	err = s.read(query, nil, &holder.ID, &holder.Addr, &holder.Secret, &holder.Silent)
	return holder, err
}

// Claim returns who holds a key, which becomes this replica's if nobody does.
// The caller must have nothing of the key in memory.
func (s *Store) Claim(key string) (Replica, error) {
	holder, err := s.claim(key, intact)
	if err != nil {
		s.claims.remove(key)
	}
	return holder, err
}

// Reclaim is Claim for a key that is [Store.Lost]. Once the key is this replica's, what is in memory can be saved,
// and those saves destroy nothing that another replica has written.
func (s *Store) Reclaim(key string) (Replica, error) {
	holder, err := s.claim(key, regained)
	if err != nil {
		s.claims.set(key, lost)
	}
	return holder, err
}

func (s *Store) claim(key string, status claimStatus) (Replica, error) {
	self := *s.replica.Load()
	for {
		holder, err := s.Holder(key)
		if err != nil || holder.ID != "" && holder.ID != self.ID {
			return holder, err
		}
		// A key that seems to be ours is written too. That waits for any transaction that is passing it on.
		err = s.update(func(t *transaction) error {
			err := t.read(do(`INSERT INTO leases VALUES ($1, $2)
				ON CONFLICT (key) DO UPDATE SET replica = leases.replica RETURNING replica`, key, self.ID), nil, &holder.ID)
			if err == nil && holder.ID == self.ID {
				s.claims.set(key, status)
			}
			return err
		})
		if err != nil || holder.ID == self.ID {
			return self, err
		}
	}
}

// Lost reports whether another replica has taken a key since this one claimed it.
func (s *Store) Lost(key string) bool { return s.claims.statusOf(key) != intact }

// Depose moves a key from a silent holder to this replica, which must then claim it.
// It does nothing if the holder has sent a heartbeat meanwhile.
func (s *Store) Depose(holder Replica, key string) error {
	const silent = `(SELECT id FROM replicas WHERE id = $1 AND seen <= now() - $2::interval FOR NO KEY UPDATE)`
	return s.write(
		do(`DELETE FROM writers WHERE replica = `+silent, holder.ID, LeaseTime),
		do(`UPDATE leases SET replica = $4 WHERE key = $3 AND replica = `+silent,
			holder.ID, LeaseTime, key, s.replica.Load().ID),
	)
}

// Pass gives a key of which nothing is in memory to another replica or, with no heir, to nobody.
// It changes nothing in the database unless this replica holds the key.
func (s *Store) Pass(key, heir string) error {
	s.claims.remove(key)
	self := s.replica.Load().ID
	if heir == "" {
		return s.write(do(`DELETE FROM leases WHERE key = $1 AND replica = $2`, key, self))
	}
	return s.write(do(`UPDATE leases SET replica = $3 WHERE key = $1 AND replica = $2`, key, self, heir))
}
