package store

import (
	"errors"
	"time"
)

// ErrTrimmed means that a saved run was removed to make room.
var ErrTrimmed = errors.New("the saved lesson was removed to make room")

var errFull = errors.New("the disk is full")

// Trim starts when this many hundredths of the limit are in use, and goes on down to the second figure.
const trimAbove, trimTo = 80, 70

// savedStates lists what takes room. A share was saved 30 days before it expires.
const savedStates = `SELECT 'lessons' AS kind, learner, lesson AS name, saved, length(state) AS size FROM lessons
	UNION ALL SELECT 'unreadable', learner, lesson, saved, length(state) FROM unreadable
	UNION ALL SELECT 'shares', learner, code, expires - 2592000000, length(state) FROM shares`

var removing = map[string]string{
	"lessons":    `UPDATE lessons SET state = substr(state, 1, 0) WHERE learner = $1 AND lesson = $2`, // The row still says which step they are on.
	"unreadable": `DELETE FROM unreadable WHERE learner = $1 AND lesson = $2`,
	"shares":     `DELETE FROM shares WHERE learner = $1 AND code = $2`,
}

// Size returns how many bytes were in use when that was last measured.
func (s *Store) Size() int64 { return s.size.Load() }

func (s *Store) measure() (size int64, err error) {
	query := sqliteSize
	if s.shared {
		query = postgresSize
	}
	if err = s.read(do(query), nil, &size); err == nil {
		s.size.Store(size)
		s.written.Store(0)
	}
	return size, err
}

// admit compresses a state, if there is room for it. Most saves replace another, so it measures before it refuses.
func (s *Store) admit(state []byte) (packed []byte, err error) {
	packed = pack(state)
	length := int64(len(packed))
	if s.Size()+s.written.Load()+length > s.maxBytes {
		if size, err := s.measure(); err != nil {
			return nil, err
		} else if size+length > s.maxBytes {
			s.failedWrites.Add(1)
			return nil, errFull
		}
	}
	s.written.Add(length)
	return packed, nil
}

// Trim makes room in a database that is nearly full, and returns how many saved clusters it has removed.
// Those go first whose size times age is greatest. Finished steps stay.
func (s *Store) Trim() (removed int, err error) {
	size, err := s.measure()
	if err != nil || size <= s.maxBytes/100*trimAbove {
		return 0, err
	}
	var removals []statement
	var kind, learner, name string
	var length int64
	excess := size - s.maxBytes/100*trimTo
	err = s.read(do(`SELECT kind, learner, name, size FROM (`+savedStates+`) AS states WHERE size > 0 ORDER BY 1.0 * size * ($1 - saved) DESC`, time.Now().UnixMilli()+1), func() {
		if excess > 0 {
			removals, excess = append(removals, do(removing[kind], learner, name)), excess-length
		}
	}, &kind, &learner, &name, &length)
	// One at a time, so that learners' saves go on in between.
	for ; err == nil && removed < len(removals); removed++ {
		err = s.write(removals[removed])
	}
	if err == nil {
		_, err = s.measure()
	}
	return removed, err
}

// Expire erases the learners who have done nothing since a time, and returns how many. It also removes links and shares that have ended.
func (s *Store) Expire(since time.Time) (erased int, err error) {
	now := time.Now().UnixMilli()
	var gone []string
	var learner string
	// A link or a share that still works keeps its maker, and so does a place in a class.
	err = s.read(do(`SELECT learner FROM (
			SELECT learner, saved AS seen FROM lessons UNION ALL SELECT learner, answered FROM reviews UNION ALL SELECT learner, 0 FROM browsers
			UNION ALL SELECT learner, expires FROM links WHERE expires > $2 UNION ALL SELECT learner, expires FROM shares WHERE expires > $2
			UNION ALL SELECT learner, $2 FROM members
		) AS visits GROUP BY learner HAVING max(seen) < $1`, since.UnixMilli(), now), func() { gone = append(gone, learner) }, &learner)
	for ; err == nil && erased < len(gone); erased++ {
		err = s.write(deleting(gone[erased])...)
	}
	if err != nil {
		return erased, err
	}
	return erased, s.erase(do(`DELETE FROM links WHERE expires <= $1`, now), do(`DELETE FROM shares WHERE expires <= $1`, now))
}
