package store

import (
	"errors"
	"sync"
	"time"
)

const (
	// totalKey is the ledger's key for the total. Its other keys are addresses.
	totalKey = "everyone"
	// remeasureAfter is how old the measured sizes may be while saves are being refused.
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

// sums are the bytes in use that a save is added to.
type sums struct{ total, address int64 }

type reservation struct {
	address string
	growth  int64
}

// reserve reserves space for a save, unless check returns an error. The caller must pass the reservation to settle.
func (l *ledger) reserve(address string, growth int64, check func(sums) error) (reservation, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := check(sums{
		total:   l.stored[totalKey] + l.reserved[totalKey],
		address: l.stored[address] + l.reserved[address],
	})
	if err != nil {
		// A learner's own size is always exact, so a new measurement would not change a refusal for that size.
		l.refused = l.refused || errors.Is(err, errServerFull) || errors.Is(err, errAddressFull)
		return reservation{}, err
	}
	add(l.reserved, max(growth, 0), totalKey, address)
	return reservation{address, growth}, nil
}

// settle releases a reservation. If the transaction was committed, its growth is added to the stored sizes.
func (l *ledger) settle(r reservation, committed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	gain := max(r.growth, 0)
	add(l.reserved, -gain, totalKey, r.address)
	if !committed {
		return
	}
	add(l.stored, r.growth, totalKey, r.address)
	l.grown += gain
	if l.unmeasured != nil {
		add(l.unmeasured, gain, totalKey, r.address)
	}
}

func add(totals map[string]int64, bytes int64, keys ...string) {
	for _, key := range keys {
		totals[key] += bytes
		if totals[key] == 0 || key == "" {
			delete(totals, key)
		}
	}
}

func (l *ledger) total() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stored[totalKey]
}

// noteFreed records that states have been deleted.
func (l *ledger) noteFreed() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.freed = true
}

// isStale reports whether the sizes should be measured again before the next save.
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
	l.grown = 0
	l.refused = false
	l.freed = false
	return true
}

// endMeasuring records the measured sizes. stored is nil if the measurement failed.
func (l *ledger) endMeasuring(stored map[string]int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if stored != nil {
		for key, bytes := range l.unmeasured {
			stored[key] += bytes
		}
		l.stored = stored
		l.measured = time.Now()
	}
	l.unmeasured = nil
}
