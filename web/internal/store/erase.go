package store

import "time"

// Erase removes all that is kept of a learner. Afterwards, [Store.Learner] gives [ErrErased] for each of their browsers.
func (s *Store) Erase(learner string) error {
	return s.afterErasing(s.update(func(t *transaction) error {
		var browser string
		var erasures []statement
		browsers := do(`SELECT token FROM browsers WHERE learner = $1 UNION SELECT $1`, learner)
		err := t.read(browsers, func() {
			erasures = append(erasures, do(`INSERT INTO erasures VALUES ($1, $2) ON CONFLICT DO NOTHING`,
				erasureOf(browser), time.Now().UnixMilli()))
		}, &browser)
		if err != nil {
			return err
		}
		s.claims.forgetPlaces(learner)
		erasures = append(erasures, do(`DELETE`+recordsOf, learner))
		return t.write(append(erasures, deleting(learner)...)...)
	}))
}

// erasureOf is a second digest, so that the id of a learner who was erased is nowhere in the database.
func erasureOf(browser string) string { return Digest("erased " + browser) }

// erase is write for statements that delete something private.
func (s *Store) erase(statements ...statement) error { return s.afterErasing(s.write(statements...)) }

func (s *Store) afterErasing(err error) error {
	if err == nil {
		s.ledger.noteFreed()
		s.logHasErased.Store(true)
		s.emptyLog()
	}
	return err
}

var learnerTables = []string{
	"learners", "lessons", "changes", "copies", "steps", "reviews", "browsers", "links", "unreadable", "members", "shares",
}

func deleting(learner string) (statements []statement) {
	for _, table := range learnerTables {
		statements = append(statements, do(`DELETE FROM `+table+` WHERE learner = $1`, learner))
	}
	return statements
}
