package store

import (
	"errors"
	"sync"
	"time"
)

const (
	// everyone is the ledger's key for the total. Its other keys are addresses and learners.
	everyone = "everyone"
	// remeasureAfter is how old the figures may be while saves are being refused.
	remeasureAfter = 2 * time.Second
)

// ledger keeps the sums that would be too slow to ask the database for at each save. It does no I/O.
type ledger struct {
	mu sync.Mutex
	// stored is what was last measured, plus what this process has committed since.
	stored map[string]int64
	// reserved is the growth of the transactions that are still open.
	reserved map[string]int64
	// unmeasured is nil unless a measurement is running. It holds the growth that this measurement may have missed.
	unmeasured map[string]int64

	measured time.Time
	// These say what has happened since the last measurement began.
	grown          int64
	refused, freed bool
}

// sums are what a save must fit beside. For the learner, it is only what their other open saves have reserved.
type sums struct{ total, address, learner int64 }

type reservation struct {
	learner, address string
	growth           int64
}

// reserve sets room aside, unless check returns an error. The reservation must be settled.
func (l *ledger) reserve(learner, address string, growth int64, check func(sums) error) (reservation, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := check(sums{
		total:   l.stored[everyone] + l.reserved[everyone],
		address: l.stored[address] + l.reserved[address],
		learner: l.reserved[learner],
	})
	if err != nil {
		// A learner's own size is always exact, so measuring again would not change a refusal for that.
		l.refused = l.refused || errors.Is(err, errServerFull) || errors.Is(err, errAddressFull)
		return reservation{}, err
	}
	add(l.reserved, max(growth, 0), everyone, address, learner)
	return reservation{learner, address, growth}, nil
}

func (l *ledger) settle(r reservation, committed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	gain := max(r.growth, 0)
	add(l.reserved, -gain, everyone, r.address, r.learner)
	if !committed {
		return
	}
	add(l.stored, r.growth, everyone, r.address)
	l.grown += gain
	if l.unmeasured != nil {
		add(l.unmeasured, gain, everyone, r.address)
	}
}

func add(totals map[string]int64, bytes int64, keys ...string) {
	for _, key := range keys {
		if totals[key] += bytes; totals[key] == 0 || key == "" {
			delete(totals, key)
		}
	}
}

func (l *ledger) total() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stored[everyone]
}

// noteFreed says that states have been deleted.
func (l *ledger) noteFreed() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.freed = true
}

// isStale reports whether the figures should be measured again before the next save.
func (l *ledger) isStale(maxGrowth int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.grown > maxGrowth || l.refused && (l.freed || time.Since(l.measured) > remeasureAfter)
}

// beginMeasuring reports false if a measurement is running already.
func (l *ledger) beginMeasuring() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unmeasured != nil {
		return false
	}
	l.unmeasured = map[string]int64{}
	l.grown, l.refused, l.freed = 0, false, false
	return true
}

// endMeasuring takes nil if the measurement has failed.
func (l *ledger) endMeasuring(stored map[string]int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if stored != nil {
		for key, bytes := range l.unmeasured {
			stored[key] += bytes
		}
		l.stored, l.measured = stored, time.Now()
	}
	l.unmeasured = nil
}
