package store

import (
	"sync"
	"time"

	"oplab/web/internal/secrets"

	"k8s.io/utils/lru"
)

// visitors remembers who has opened a lesson, until the visit is written to the database.
type visitors struct {
	// addresses holds the network address of each learner.
	addresses *lru.Cache
	// recent has a key for each learner whose visit is not yet in the database.
	recent sync.Map
}

// NoteAddress records that a learner is visiting, and from which network address. It does no I/O.
func (q *quota) NoteAddress(learner, address string) {
	q.visitors.addresses.Add(learner, address)
	q.visitors.recent.Store(learner, nil)
}

// ensureLearner adds a learner who has stored nothing before. For a newcomer, it returns the digest of the learner's
// network address.
func (q *quota) ensureLearner(t *transaction, learner string) (address string, err error) {
	var arrived int64
	known := false
	query := stmt(`SELECT arrived, address FROM learners WHERE learner = $1`, learner)
	if err := t.read(query, func() { known = true }, &arrived, &address); err != nil {
		return "", err
	}
	if known {
		if arrived <= newcomersSince() {
			address = ""
		}
		return address, nil
	}
	now := time.Now().UnixMilli()
	seen := int64(0)
	noted, isVisiting := q.visitors.addresses.Get(learner)
	if isVisiting {
		address = noted.(string)
		seen = now
	}
	address = secrets.Digest("address " + address)
	return address, t.write(stmt(`INSERT INTO learners VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		learner, now, seen, address))
}

// recordVisits writes the recent visits to the database, so that a learner who only reads does not expire.
func (q *quota) recordVisits() (err error) {
	now := time.Now()
	q.visitors.recent.Range(func(learner, _ any) bool {
		// Progress is kept for whole days, so an hour is precise enough.
		err = q.write(stmt(`UPDATE learners SET seen = $2 WHERE learner = $1 AND seen < $3`,
			learner, now.UnixMilli(), now.Add(-time.Hour).UnixMilli()))
		if err == nil {
			q.visitors.recent.Delete(learner)
		}
		return err == nil
	})
	return err
}
