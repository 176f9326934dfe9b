package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
)

// ErrErased means that a token belonged to a learner who has erased their progress.
var ErrErased = errors.New("this browser's progress has been erased")

// Digest returns what is kept in place of a secret.
func Digest(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// Learner returns whose a browser's token is, or [ErrErased]. A token that has never been seen is a new learner's.
// While PostgreSQL fails, it gives the answer that it gave last.
func (s *Store) Learner(token string) (string, error) {
	browser := Digest(token)
	var learner string
	var erased bool
	err := s.read(identifying(browser), nil, &learner, &erased)
	switch {
	case err != nil:
		if remembered, found := s.browsers.Get(browser); found {
			return remembered.(string), nil
		}
		return "", err
	case erased:
		s.browsers.Remove(browser)
		return "", ErrErased
	case s.shared:
		s.browsers.Add(browser, learner)
	}
	return learner, nil
}

// identifying finds whose the digest of a token is, and whether that learner has been erased.
func identifying(browser string) statement {
	return do(`SELECT coalesce((SELECT learner FROM browsers WHERE token = $1), $1),
		EXISTS (SELECT 1 FROM erasures WHERE browser = $2)`, browser, erasureOf(browser))
}
