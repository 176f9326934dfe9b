package store

import (
	"errors"
	"time"
)

// Maintain empties the write-ahead log, records visits and measures the stored sizes. It should be called about once a
// minute. It removes no learner's work.
func (s *learnerStore) Maintain() error {
	s.emptyLog()
	return errors.Join(s.quota.recordVisits(), s.quota.measure())
}

// lastSeen is a subquery for the times at which learners were active. A learner who has a valid link or share, or who
// is a member of a class, counts as active now. $2 is the current time.
const lastSeen = `(SELECT learner, saved AS seen FROM lessons
	UNION ALL SELECT learner, seen FROM learners
	UNION ALL SELECT learner, answered FROM reviews
	UNION ALL SELECT learner, 0 FROM browsers
	UNION ALL SELECT learner, expires FROM links WHERE expires > $2
	UNION ALL SELECT learner, expires FROM shares WHERE expires > $2
	UNION ALL SELECT learner, $2 FROM members) AS visits`

// Expire erases the learners who have not been active since the given time, and returns how many it erased. It also
// removes expired links and shares, and the addresses of learners who are no longer newcomers.
func (s *learnerStore) Expire(since time.Time) (erased int, err error) {
	if err := s.quota.recordVisits(); err != nil {
		return 0, err
	}
	now := time.Now().UnixMilli()
	var gone []string
	var learner string
	query := stmt(`SELECT learner FROM `+lastSeen+` GROUP BY learner HAVING max(seen) < $1`, since.UnixMilli(), now)
	if err := s.read(query, func() { gone = append(gone, learner) }, &learner); err != nil {
		return 0, err
	}
	for _, learner := range gone {
		if _, isBack := s.quota.visitors.recent.Load(learner); isBack {
			continue
		}
		if err := s.write(deleteLearner(learner)...); err != nil {
			return erased, err
		}
		erased++
	}
	return erased, s.erase(stmt(`DELETE FROM links WHERE expires <= $1`, now),
		stmt(`DELETE FROM shares WHERE expires <= $1`, now),
		stmt(`DELETE FROM erasures WHERE erased < $1`, since.UnixMilli()),
		stmt(`UPDATE learners SET address = '' WHERE arrived <= $1 AND address <> ''`, newcomersSince()))
}
