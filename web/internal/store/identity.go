package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"
)

// LinkLifetime is how long a private link works.
const LinkLifetime = 30 * 24 * time.Hour

// Digest returns what is kept in place of a secret.
func Digest(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// Learner returns whose a browser's token is. One that has never been seen is a new learner's.
func (s *Store) Learner(token string) (string, error) {
	learner := Digest(token)
	err := s.read(do(`SELECT learner FROM browsers WHERE token = $1`, learner), nil, &learner)
	return learner, err
}

// NewLink returns the code of a private link to a learner's progress. Their last link stops working.
func (s *Store) NewLink(learner string) (code string, err error) {
	code = rand.Text()
	return code, s.write(do(`INSERT INTO links VALUES ($1, $2, $3) ON CONFLICT (learner) DO UPDATE SET code = $2, expires = $3`,
		learner, Digest(code), time.Now().Add(LinkLifetime).UnixMilli()))
}

// Linked returns whose a link is, or "" if it does not work.
func (s *Store) Linked(code string) (learner string, err error) {
	err = s.read(do(`SELECT learner FROM links WHERE code = $1 AND expires > $2`, Digest(code), time.Now().UnixMilli()), nil, &learner)
	return learner, err
}

// Join returns a token with which another browser is the same learner. What that browser had done as guest,
// who must be someone else, moves over too. Of a lesson that both have begun, the later state is kept.
func (s *Store) Join(learner, guest string) (token string, err error) {
	token = rand.Text()
	return token, s.write(append([]statement{
		do(`INSERT INTO browsers VALUES ($1, $2)`, Digest(token), learner),
		do(`UPDATE browsers SET learner = $1 WHERE learner = $2`, learner, guest),
		do(`UPDATE unreadable SET learner = $1 WHERE learner = $2`, learner, guest),
		do(`UPDATE shares SET learner = $1 WHERE learner = $2`, learner, guest),
		do(`INSERT INTO lessons SELECT $1, lesson, step, saved, state FROM lessons WHERE learner = $2
			ON CONFLICT (learner, lesson) DO UPDATE SET step = excluded.step, saved = excluded.saved, state = excluded.state
			WHERE excluded.saved > lessons.saved`, learner, guest),
		do(`INSERT INTO steps SELECT $1, lesson, step, finished, missed FROM steps WHERE learner = $2`+keepingMarks, learner, guest),
		do(`INSERT INTO reviews SELECT $1, lesson, question, knew, answered FROM reviews WHERE learner = $2 ON CONFLICT DO NOTHING`, learner, guest),
		// The guest's first browser may not be this one.
		do(`INSERT INTO browsers SELECT $2, $1 WHERE $2 <> '' ON CONFLICT DO NOTHING`, learner, guest),
	}, deleting(guest)...)...)
}

// Erase removes all that is kept of a learner.
func (s *Store) Erase(learner string) error { return s.erase(deleting(learner)...) }

func (s *Store) erase(statements ...statement) error {
	if err := s.write(statements...); err != nil || s.shared {
		return err
	}
	_, err := s.db.ExecContext(context.Background(), `PRAGMA wal_checkpoint(TRUNCATE)`) // The log still holds the rows.
	return err
}

func deleting(learner string) (statements []statement) {
	for _, table := range []string{"lessons", "steps", "reviews", "browsers", "links", "unreadable", "members", "shares"} {
		statements = append(statements, do(`DELETE FROM `+table+` WHERE learner = $1`, learner))
	}
	return statements
}
