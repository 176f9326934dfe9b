package store

// leaseStore records which replicas are alive, and which replica holds each key. It needs PostgreSQL.
type leaseStore struct{ *backend }

// A write to a class or a learner needs the lease on one of these keys. A replica may hold any other key too.
const (
	ClassesKey = "classes"
	// LearnerKey is followed by a learner's id.
	LearnerKey = "learner/"
)

// Holder returns the replica that holds a key. Its ID is empty if there is none.
func (s *leaseStore) Holder(key string) (holder Replica, err error) {
	query := stmt(`SELECT id, addr, secret, seen <= now() - $2::interval
		FROM leases JOIN replicas ON id = replica WHERE key = $1`, key, LeaseTime)
	err = s.read(query, nil, &holder.ID, &holder.Addr, &holder.Secret, &holder.Silent)
	return holder, err
}

// Claim gives a key to this replica if no replica holds it, and returns the key's holder. The caller must have no data
// for the key in memory.
func (s *leaseStore) Claim(key string) (Replica, error) {
	holder, err := s.claim(key, intact)
	if err != nil {
		s.claims.remove(key)
	}
	return holder, err
}

// Reclaim is like Claim, for a key that is lost. When this replica holds the key again, it can save what it has in
// memory, and those saves destroy nothing that another replica has written.
func (s *leaseStore) Reclaim(key string) (Replica, error) {
	holder, err := s.claim(key, regained)
	if err != nil {
		s.claims.set(key, lost)
	}
	return holder, err
}

func (s *leaseStore) claim(key string, status claimStatus) (Replica, error) {
	self := *s.replica.Load()
	for {
		holder, err := s.Holder(key)
		if err != nil || holder.ID != "" && holder.ID != self.ID {
			return holder, err
		}
		// The row is written even if this replica seems to hold the key already. The write waits for any transaction
		// that is passing the key to another replica.
		err = s.update(func(t *transaction) error {
			upsert := stmt(`INSERT INTO leases VALUES ($1, $2)
				ON CONFLICT (key) DO UPDATE SET replica = leases.replica RETURNING replica`, key, self.ID)
			err := t.read(upsert, nil, &holder.ID)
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

// Lost reports whether another replica has taken a key since this replica claimed it.
func (s *leaseStore) Lost(key string) bool { return s.claims.isLost(key) }

// TakeOver moves a key from a silent holder to this replica, which must then claim it.
// It does nothing if the holder has sent a heartbeat meanwhile.
func (s *leaseStore) TakeOver(holder Replica, key string) error {
	const silent = `(SELECT id FROM replicas WHERE id = $1 AND seen <= now() - $2::interval FOR NO KEY UPDATE)`
	return s.write(
		stmt(`DELETE FROM writers WHERE replica = `+silent, holder.ID, LeaseTime),
		stmt(`UPDATE leases SET replica = $4 WHERE key = $3 AND replica = `+silent,
			holder.ID, LeaseTime, key, s.replica.Load().ID),
	)
}

// HandOver gives a key to another replica, or frees the key if successor is empty. The caller must have no data for the
// key in memory. HandOver changes nothing in the database unless this replica holds the key.
func (s *leaseStore) HandOver(key, successor string) error {
	s.claims.remove(key)
	self := s.replica.Load().ID
	if successor == "" {
		return s.write(stmt(`DELETE FROM leases WHERE key = $1 AND replica = $2`, key, self))
	}
	return s.write(stmt(`UPDATE leases SET replica = $3 WHERE key = $1 AND replica = $2`, key, self, successor))
}
