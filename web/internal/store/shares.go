package store

import (
	"crypto/rand"
	"fmt"
	"time"
)

// ShareLifetime is how long a shared cluster is kept.
const ShareLifetime = 30 * 24 * time.Hour

// maxShares is how many shared clusters one learner may have.
const maxShares = 100

// shareStore stores the clusters that learners have shared.
type shareStore struct {
	*backend
	quota *quota
}

// Share stores a state, and returns the code that opens it. If the learner has no room, the error is a [BudgetError].
func (s *shareStore) Share(learner string, state []byte) (code string, err error) {
	code = rand.Text()
	compressed := compress(state)
	now := time.Now()
	return code, s.quota.updateWithinBudget(learner, func(t *transaction, admit admitFunc) error {
		var count int
		query := stmt(`SELECT count(*) FROM shares WHERE learner = $1 AND expires > $2`, learner, now.UnixMilli())
		if err := t.read(query, nil, &count); err != nil {
			return err
		}
		if count >= maxShares {
			return BudgetError(fmt.Sprintf("you have %d shared clusters, which is the limit. "+
				"Delete one on the page \"Your progress\"", maxShares))
		}
		if err := admit(int64(len(compressed)), 0); err != nil {
			return err
		}
		return t.write(stmt(`INSERT INTO shares VALUES ($1, $2, $3, $4)`,
			Digest(code), learner, now.Add(ShareLifetime).UnixMilli(), compressed))
	})
}

// Shared returns the state that a code opens, or nil.
func (s *shareStore) Shared(code string) ([]byte, error) {
	query := stmt(`SELECT state FROM shares WHERE code = $1 AND expires > $2`, Digest(code), time.Now().UnixMilli())
	return s.readState(query)
}

// ShareInfo describes a shared cluster to the learner who shared it. The ID is not the code that opens the cluster.
type ShareInfo struct {
	ID   string
	Made time.Time
	Size int64
}

// Shares returns a learner's shares that have not expired, the latest first.
func (s *shareStore) Shares(learner string) (shares []ShareInfo, err error) {
	var share ShareInfo
	var expires int64
	query := stmt(`SELECT code, expires, length(state) FROM shares WHERE learner = $1 AND expires > $2
		ORDER BY expires DESC`, learner, time.Now().UnixMilli())
	err = s.read(query, func() {
		share.Made = time.UnixMilli(expires).Add(-ShareLifetime)
		shares = append(shares, share)
	}, &share.ID, &expires, &share.Size)
	return shares, err
}

// DeleteShare deletes one of a learner's shares. It does nothing if the learner has no share with that ID.
func (s *shareStore) DeleteShare(learner, id string) error {
	return s.erase(stmt(`DELETE FROM shares WHERE learner = $1 AND code = $2`, learner, id))
}
