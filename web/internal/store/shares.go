package store

import (
	"crypto/rand"
	"time"
)

// ShareLifetime is how long a shared cluster is kept.
const ShareLifetime = 30 * 24 * time.Hour

// maxShares is how many one learner has. A new one takes the place of the oldest.
const maxShares = 20

// Share stores a state, and returns the code that opens it.
func (s *Store) Share(learner string, state []byte) (code string, err error) {
	packed, err := s.admit(state)
	if err != nil {
		return "", err
	}
	code, now := rand.Text(), time.Now()
	return code, s.write(
		do(`DELETE FROM shares WHERE learner = $1 AND code NOT IN (SELECT code FROM shares WHERE learner = $1 ORDER BY expires DESC LIMIT $2)`, learner, maxShares-1),
		do(`INSERT INTO shares VALUES ($1, $2, $3, $4)`, Digest(code), learner, now.Add(ShareLifetime).UnixMilli(), packed),
	)
}

// Shared returns the state that a code opens, or nil.
func (s *Store) Shared(code string) ([]byte, error) {
	return s.unpack(do(`SELECT state FROM shares WHERE code = $1 AND expires > $2`, Digest(code), time.Now().UnixMilli()))
}
