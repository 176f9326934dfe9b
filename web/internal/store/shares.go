package store

import (
	"crypto/rand"
	"fmt"
	"time"

	"oplab/web/internal/progress"
	"oplab/web/internal/secrets"
)

// maxShares is how many shared clusters one learner may have.
const maxShares = 100

// shareStore stores the clusters that learners have shared.
type shareStore struct {
	*backend
	quota *quota
}

// Share stores a state, and returns the code that opens it. If the learner has no room, the error is a
// [progress.BudgetError].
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
			return progress.BudgetError(fmt.Sprintf("you have %d shared clusters, which is the limit. "+
				"Delete one on the page \"Your progress\"", maxShares))
		}
		if err := admit(int64(len(compressed)), 0); err != nil {
			return err
		}
		return t.write(stmt(`INSERT INTO shares VALUES ($1, $2, $3, $4)`,
			secrets.Digest(code), learner, now.Add(progress.ShareLifetime).UnixMilli(), compressed))
	})
}

// Shared returns the state that a code opens, or nil.
func (s *shareStore) Shared(code string) ([]byte, error) {
	query := stmt(`SELECT state FROM shares WHERE code = $1 AND expires > $2`,
		secrets.Digest(code), time.Now().UnixMilli())
	return s.readState(query)
}

// Shares returns a learner's shares that have not expired, the latest first.
func (s *shareStore) Shares(learner string) (shares []progress.ShareInfo, err error) {
	var share progress.ShareInfo
	var expires int64
	query := stmt(`SELECT code, expires, length(state) FROM shares WHERE learner = $1 AND expires > $2
		ORDER BY expires DESC`, learner, time.Now().UnixMilli())
	err = s.read(query, func() {
		share.Made = time.UnixMilli(expires).Add(-progress.ShareLifetime)
		shares = append(shares, share)
	}, &share.ID, &expires, &share.Size)
	return shares, err
}

// DeleteShare deletes one of a learner's shares. It does nothing if the learner has no share with that ID.
func (s *shareStore) DeleteShare(learner, id string) error {
	return s.erase(stmt(`DELETE FROM shares WHERE learner = $1 AND code = $2`, learner, id))
}
