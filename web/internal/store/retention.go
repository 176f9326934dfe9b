package store

import (
	"errors"
	"time"
)

// Maintain does the store's own routine work, and should be called about once a minute. It removes nobody's work.
func (s *Store) Maintain() error {
	s.emptyLog()
	return errors.Join(s.recordVisits(), s.measure())
}

// lastSeen lists the times at which learners were here. A link or a share that still works keeps its maker,
// and so does a place in a class. $2 is the present time.
const lastSeen = `(SELECT learner, saved AS seen FROM lessons
	UNION ALL SELECT learner, seen FROM learners
	UNION ALL SELECT learner, answered FROM reviews
	UNION ALL SELECT learner, 0 FROM browsers
	UNION ALL SELECT learner, expires FROM links WHERE expires > $2
	UNION ALL SELECT learner, expires FROM shares WHERE expires > $2
	UNION ALL SELECT learner, $2 FROM members) AS visits`

// Expire erases the learners who have not been here since a time, and returns how many.
// It also removes links and shares that have ended, and the addresses of those who are no longer newcomers.
func (s *Store) Expire(since time.Time) (erased int, err error) {
	if err := s.recordVisits(); err != nil {
		return 0, err
	}
	now := time.Now().UnixMilli()
	var gone []string
	var learner string
	query := do(`SELECT learner FROM `+lastSeen+` GROUP BY learner HAVING max(seen) < $1`, since.UnixMilli(), now)
	if err := s.read(query, func() { gone = append(gone, learner) }, &learner); err != nil {
		return 0, err
	}
	for _, learner := range gone {
		if _, isBack := s.visitors.recent.Load(learner); isBack {
			continue
		}
		if err := s.write(deleting(learner)...); err != nil {
			return erased, err
		}
		erased++
	}
	return erased, s.erase(
		do(`DELETE FROM links WHERE expires <= $1`, now),
		do(`DELETE FROM shares WHERE expires <= $1`, now),
		do(`DELETE FROM erasures WHERE erased < $1`, since.UnixMilli()),
		do(`UPDATE learners SET address = '' WHERE arrived <= $1 AND address <> ''`, newcomersSince()),
	)
}
