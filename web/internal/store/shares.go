package store

import (
	"crypto/rand"
	"fmt"
	"time"
)

// ShareLifetime is how long a shared cluster is kept.
const ShareLifetime = 30 * 24 * time.Hour

// maxShares is how many one learner may have.
const maxShares = 100

// Share stores a state, and returns the code that opens it. If the learner has no room, the error is a [BudgetError].
func (s *Store) Share(learner string, state []byte) (code string, err error) {
	code, packed, now := rand.Text(), pack(state), time.Now()
	return code, s.spend(learner, func(t *transaction, admit admission) error {
		var count int
		query := do(`SELECT count(*) FROM shares WHERE learner = $1 AND expires > $2`, learner, now.UnixMilli())
		if err := t.read(query, nil, &count); err != nil {
			return err
		}
		if count >= maxShares {
			return BudgetError(fmt.Sprintf("you have %d shared clusters, which is the limit. "+
				"Delete one on the page \"Your progress\"", maxShares))
		}
		if err := admit(int64(len(packed)), 0); err != nil {
			return err
		}
		return t.write(do(`INSERT INTO shares VALUES ($1, $2, $3, $4)`,
			Digest(code), learner, now.Add(ShareLifetime).UnixMilli(), packed))
	})
}

// Shared returns the state that a code opens, or nil.
func (s *Store) Shared(code string) ([]byte, error) {
	return s.unpack(do(`SELECT state FROM shares WHERE code = $1 AND expires > $2`, Digest(code), time.Now().UnixMilli()))
}

// ShareInfo describes a shared cluster to its maker. Its ID does not open it.
type ShareInfo struct {
	ID   string
	Made time.Time
	Size int64
}

// Shares returns those of a learner's that still work, the latest first.
func (s *Store) Shares(learner string) (shares []ShareInfo, err error) {
	var share ShareInfo
	var expires int64
	query := do(`SELECT code, expires, length(state) FROM shares WHERE learner = $1 AND expires > $2
		ORDER BY expires DESC`, learner, time.Now().UnixMilli())
	err = s.read(query, func() {
		share.Made = time.UnixMilli(expires).Add(-ShareLifetime)
		shares = append(shares, share)
	}, &share.ID, &expires, &share.Size)
	return shares, err
}

// DeleteShare ends one of a learner's shares. It does nothing if they have none with that ID.
func (s *Store) DeleteShare(learner, id string) error {
	return s.erase(do(`DELETE FROM shares WHERE learner = $1 AND code = $2`, learner, id))
}
