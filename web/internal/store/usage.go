package store

import "time"

const (
	sqliteSize = `SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`
	// PostgreSQL's files do not shrink, so this counts what is live: the states, and an estimate for each small row.
	postgresSize = `SELECT coalesce(sum(size), 0)
		+ 256 * (count(*) + (SELECT count(*) FROM steps) + (SELECT count(*) FROM reviews) + (SELECT count(*) FROM links))
		FROM (SELECT length(state) AS size FROM lessons UNION ALL SELECT length(state) FROM copies
			UNION ALL SELECT length(state) FROM shares UNION ALL SELECT length(state) FROM unreadable) AS states`
	// ownSize is an expression for the bytes that count against the learner in a row called owner.
	ownSize = `(SELECT coalesce(sum(length(state)), 0) FROM lessons WHERE learner = owner.learner)
		+ (SELECT coalesce(sum(length(state)), 0) FROM copies WHERE learner = owner.learner)
		+ (SELECT coalesce(sum(length(state)), 0) FROM shares WHERE learner = owner.learner)`
	learnerSize  = `SELECT ` + ownSize + ` FROM (SELECT $1 AS learner) AS owner`
	addressSizes = `SELECT address, sum(` + ownSize + `) FROM learners AS owner WHERE arrived > $1 GROUP BY address`
)

// Size returns about how many bytes are in use.
func (s *Store) Size() int64 { return s.ledger.total() }

// Budget returns how many bytes may be in use.
func (s *Store) Budget() int64 { return int64(s.budget) }

// Usage is how many bytes a learner has stored, and how many they may.
type Usage struct {
	Used, Limit int64
	// Largest is the id of their largest lesson, if they have any.
	Largest     string
	LargestSize int64
}

// Usage returns a learner's.
func (s *Store) Usage(learner string) (Usage, error) {
	usage := Usage{Limit: s.budget.forLearner()}
	err := s.read(do(learnerSize, learner), nil, &usage.Used)
	if err == nil {
		largest := do(`SELECT lesson, length(state) FROM lessons WHERE learner = $1 ORDER BY 2 DESC LIMIT 1`, learner)
		err = s.read(largest, nil, &usage.Largest, &usage.LargestSize)
	}
	return usage, err
}

// measure brings the ledger up to date, unless another call is doing so.
func (s *Store) measure() error {
	if !s.ledger.beginMeasuring() {
		return nil
	}
	totalQuery := sqliteSize
	if s.shared {
		totalQuery = postgresSize
	}
	measured := map[string]int64{}
	var address string
	var size int64
	err := s.read(do(totalQuery), func() { measured[everyone] = size }, &size)
	if err == nil {
		err = s.read(do(addressSizes, newcomersSince()), func() { measured[address] = size }, &address, &size)
	}
	if err != nil {
		measured = nil
	}
	s.ledger.endMeasuring(measured)
	return err
}

func newcomersSince() int64 { return time.Now().Add(-newcomerFor).UnixMilli() }

// admission returns a [BudgetError] unless a state of some size may replace one of another size, which may be zero.
type admission func(size, replaced int64) error

// spend is update for a change that stores one state of a learner's. The change must call admit first.
func (s *Store) spend(learner string, change func(t *transaction, admit admission) error) error {
	// Other replicas write too, so each one measures again after it has added a small part of the budget.
	if s.ledger.isStale(int64(s.budget) / 100) {
		if err := s.measure(); err != nil {
			return err
		}
	}
	var reserved reservation
	err := s.update(func(t *transaction) error {
		return change(t, func(size, replaced int64) (err error) {
			reserved, err = s.admit(t, learner, size, replaced)
			return err
		})
	})
	s.ledger.settle(reserved, err == nil)
	return err
}

func (s *Store) admit(t *transaction, learner string, size, replaced int64) (reservation, error) {
	address, err := s.enrol(t, learner)
	if err != nil {
		return reservation{}, err
	}
	a, growth := account{address: address}, size-replaced
	if growth <= 0 {
		return s.ledger.reserve(learner, address, growth, func(sums) error { return nil })
	}
	if s.folder != nil && !s.folder.hasRoomFor(size) {
		s.failedWrites.Add(1)
		return reservation{}, BudgetError(errDiskFull)
	}
	if err := t.read(do(learnerSize, learner), nil, &a.size); err != nil {
		return reservation{}, err
	}
	reserved, err := s.ledger.reserve(learner, address, growth, func(used sums) error {
		return s.budget.check(a, growth, used)
	})
	if err != nil {
		s.failedWrites.Add(1)
	}
	return reserved, err
}
