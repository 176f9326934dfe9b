package store

import (
	"errors"
	"time"

	"oplab/web/internal/secrets"

	"k8s.io/utils/lru"
)

// learnerStore knows which browsers and private links belong to each learner. It also merges and erases learners.
type learnerStore struct {
	*backend
	quota *quota
	// browsers caches the learner for each token's digest, for use while PostgreSQL cannot be reached.
	browsers *lru.Cache
}

// ErrErased means that a token belonged to a learner who has erased their progress.
var ErrErased = errors.New("this browser's progress has been erased")

// Learner returns the id of the learner that a browser's token belongs to, or [ErrErased]. An unknown token belongs to
// a new learner. While PostgreSQL fails, Learner returns its last answer for the token.
func (s *learnerStore) Learner(token string) (string, error) {
	browser := secrets.Digest(token)
	var learner string
	var erased bool
	err := s.read(identifyBrowser(browser), nil, &learner, &erased)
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

// identifyBrowser returns a query for the learner that a token's digest belongs to, and for whether that learner has
// been erased.
func identifyBrowser(browser string) statement {
	return stmt(`SELECT coalesce((SELECT learner FROM browsers WHERE token = $1), $1),
		EXISTS (SELECT 1 FROM erasures WHERE browser = $2)`, browser, erasureKey(browser))
}

// Erase removes everything that is stored about a learner. Afterwards, Learner returns [ErrErased] for each of the
// learner's browsers.
func (s *learnerStore) Erase(learner string) error {
	return s.afterErasing(s.update(func(t *transaction) error {
		var browser string
		var erasures []statement
		browsers := stmt(`SELECT token FROM browsers WHERE learner = $1 UNION SELECT $1`, learner)
		err := t.read(browsers, func() {
			erasures = append(erasures, stmt(`INSERT INTO erasures VALUES ($1, $2) ON CONFLICT DO NOTHING`,
				erasureKey(browser), time.Now().UnixMilli()))
		}, &browser)
		if err != nil {
			return err
		}
		s.claims.forgetPlaces(learner)
		erasures = append(erasures, stmt(`DELETE`+memberRows, learner))
		return t.write(append(erasures, deleteLearner(learner)...)...)
	}))
}

// erasureKey hashes a browser's digest again, so that the id of an erased learner is nowhere in the database.
func erasureKey(browser string) string { return secrets.Digest("erased " + browser) }

var learnerTables = []string{
	"learners", "lessons", "changes", "copies", "steps", "reviews",
	"browsers", "links", "unreadable", "members", "shares",
}

// deleteLearner returns the statements that delete a learner from every table.
func deleteLearner(learner string) (statements []statement) {
	for _, table := range learnerTables {
		statements = append(statements, stmt(`DELETE FROM `+table+` WHERE learner = $1`, learner))
	}
	return statements
}
