package store

import (
	"time"

	"github.com/moby/locker"

	"oplab/web/internal/progress"
)

const (
	sqliteSize = `SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`
	// PostgreSQL's files do not shrink, so this counts what is live: the states, and an estimate for each small row.
	postgresSize = `SELECT coalesce(sum(size), 0)
		+ 256 * (count(*) + (SELECT count(*) FROM steps) + (SELECT count(*) FROM reviews)
			+ (SELECT count(*) FROM links))
		FROM (SELECT length(state) AS size FROM lessons UNION ALL SELECT length(state) FROM copies
			UNION ALL SELECT length(state) FROM shares UNION ALL SELECT length(state) FROM unreadable) AS states`
	// ownSize is an expression for the bytes that count against the learner in a row called owner.
	ownSize = `(SELECT coalesce(sum(length(state)), 0) FROM lessons WHERE learner = owner.learner)
		+ (SELECT coalesce(sum(length(state)), 0) FROM copies WHERE learner = owner.learner)
		+ (SELECT coalesce(sum(length(state)), 0) FROM shares WHERE learner = owner.learner)`
	learnerSize  = `SELECT ` + ownSize + ` FROM (SELECT $1 AS learner) AS owner`
	addressSizes = `SELECT address, sum(` + ownSize + `) FROM learners AS owner WHERE arrived > $1 GROUP BY address`
)

// quota admits or refuses each large write, so that the stored data stays within the budget.
type quota struct {
	*backend
	budget   budget
	visitors visitors
	// writing has a lock for each learner, which is held from reading their size until their write has ended.
	// Otherwise another write of theirs could commit just after the read, and the two together could pass the budget.
	writing locker.Locker
}

// Size returns about how many bytes are in use.
func (q *quota) Size() int64 { return q.ledger.total() }

// Budget returns how many bytes may be in use.
func (q *quota) Budget() int64 { return int64(q.budget) }

// Usage returns how much storage a learner uses.
func (q *quota) Usage(learner string) (progress.Usage, error) {
	usage := progress.Usage{Limit: q.budget.forLearner()}
	err := q.read(stmt(learnerSize, learner), nil, &usage.Used)
	if err == nil {
		largest := stmt(`SELECT lesson, length(state) FROM lessons WHERE learner = $1 ORDER BY 2 DESC LIMIT 1`, learner)
		err = q.read(largest, nil, &usage.Largest, &usage.LargestSize)
	}
	return usage, err
}

// measure brings the ledger up to date, unless another call is doing so.
func (q *quota) measure() error {
	if !q.ledger.beginMeasuring() {
		return nil
	}
	totalQuery := sqliteSize
	if q.shared {
		totalQuery = postgresSize
	}
	measured := map[string]int64{}
	var address string
	var size int64
	err := q.read(stmt(totalQuery), func() { measured[totalKey] = size }, &size)
	if err == nil {
		err = q.read(stmt(addressSizes, newcomersSince()), func() { measured[address] = size }, &address, &size)
	}
	if err != nil {
		measured = nil
	}
	q.ledger.endMeasuring(measured)
	return err
}

func newcomersSince() int64 { return time.Now().Add(-newcomerPeriod).UnixMilli() }

// admitFunc returns a [progress.BudgetError] unless a state of size bytes may replace a state of replaced bytes.
// replaced is zero for a new state.
type admitFunc func(size, replaced int64) error

// updateWithinBudget is like update, for a change that stores one state for a learner. The change must call admit
// before it writes.
func (q *quota) updateWithinBudget(learner string, change func(t *transaction, admit admitFunc) error) error {
	// Other replicas write too, so each one measures again after it has added a small part of the budget.
	if q.ledger.isStale(int64(q.budget) / 100) {
		if err := q.measure(); err != nil {
			return err
		}
	}
	q.writing.Lock(learner)
	defer func() { _ = q.writing.Unlock(learner) }() // Unlock fails only for a lock that is not held.
	var reserved reservation
	err := q.update(func(t *transaction) error {
		return change(t, func(size, replaced int64) (err error) {
			reserved, err = q.admit(t, learner, size, replaced)
			return err
		})
	})
	q.ledger.settle(reserved, err == nil)
	return err
}

func (q *quota) admit(t *transaction, learner string, size, replaced int64) (reservation, error) {
	address, err := q.ensureLearner(t, learner)
	if err != nil {
		return reservation{}, err
	}
	a := account{address: address}
	growth := size - replaced
	if growth <= 0 {
		return q.ledger.reserve(address, growth, func(sums) error { return nil })
	}
	if q.folder != nil && !q.folder.hasRoomFor(size) {
		q.failedWrites.Add(1)
		return reservation{}, progress.BudgetError(errDiskFull)
	}
	if err := t.read(stmt(learnerSize, learner), nil, &a.size); err != nil {
		return reservation{}, err
	}
	reserved, err := q.ledger.reserve(address, growth, func(used sums) error {
		return q.budget.check(a, growth, used)
	})
	if err != nil {
		q.failedWrites.Add(1)
	}
	return reserved, err
}
