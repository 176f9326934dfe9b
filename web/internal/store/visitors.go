package store

import (
	"sync"
	"time"

	"k8s.io/utils/lru"
)

// visitors remembers who has opened a lesson, until that is written down.
type visitors struct {
	// addresses holds the network address of each learner.
	addresses *lru.Cache
	// recent has a key for each learner whose visit is not yet in the database.
	recent sync.Map
}

// NoteAddress says that a learner is visiting, and from which network address. It does no I/O.
func (s *Store) NoteAddress(learner, address string) {
	s.visitors.addresses.Add(learner, address)
	s.visitors.recent.Store(learner, nil)
}

// enrol adds a learner who has stored nothing before. If they are a newcomer, it returns the digest of their address.
func (s *Store) enrol(t *transaction, learner string) (address string, err error) {
	var arrived int64
	known := false
	query := do(`SELECT arrived, address FROM learners WHERE learner = $1`, learner)
	if err := t.read(query, func() { known = true }, &arrived, &address); err != nil {
		return "", err
	}
	if known {
		if arrived <= newcomersSince() {
			address = ""
		}
		return address, nil
	}
	now, seen := time.Now().UnixMilli(), int64(0)
	noted, isVisiting := s.visitors.addresses.Get(learner)
	if isVisiting {
		address, seen = noted.(string), now
	}
	address = Digest("address " + address)
	return address, t.write(do(`INSERT INTO learners VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		learner, now, seen, address))
}

// recordVisits writes down the visits that have been noted, so that a learner who only reads does not expire.
func (s *Store) recordVisits() (err error) {
	now := time.Now()
	s.visitors.recent.Range(func(learner, _ any) bool {
		// Progress is kept for whole days, so an hour is precise enough.
		err = s.write(do(`UPDATE learners SET seen = $2 WHERE learner = $1 AND seen < $3`,
			learner, now.UnixMilli(), now.Add(-time.Hour).UnixMilli()))
		if err == nil {
			s.visitors.recent.Delete(learner)
		}
		return err == nil
	})
	return err
}
