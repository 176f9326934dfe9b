// Package budget divides a server's memory between learners. Each open lesson has an [Account]. The account's bytes
// count in several pools, such as those for its learner, its network address and the whole server. Growth is refused as
// soon as any of these pools is full.
package budget

import "sync"

// Limit is the size of one pool, or of each pool in a group of pools.
type Limit struct {
	Bytes int64
	// Large is a lower limit, which applies to an account that exceeds its ordinary size. The difference is reserved
	// for ordinary work.
	Large int64
	// Own is true for a limit on one learner. Such a limit does not stop the learner from opening saved work.
	Own bool
	// Refusal is the error that is returned when growth would exceed the limit.
	Refusal error
}

// Pool is one amount of memory. Key distinguishes the pools that have the same Limit, such as the pool of each address.
type Pool struct {
	*Limit
	Key string
}

// Ledger knows how much of each pool is in use. The zero value is ready to use, and it is safe for concurrent use. Its
// lock is never held during a call to another package.
type Ledger struct {
	mu   sync.Mutex
	used map[Pool]int64
}

// Used returns the bytes that count in a pool.
func (l *Ledger) Used(pool Pool) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.used[pool]
}

// Open returns an empty account. The Large limits apply while its current work takes more than ordinarySize bytes.
func (l *Ledger) Open(ordinarySize int64, pools ...Pool) *Account {
	return &Account{ledger: l, ordinarySize: ordinarySize, pools: pools}
}

// Reopen returns an empty account that counts in the same pools as a.
func (a *Account) Reopen() *Account { return a.ledger.Open(a.ordinarySize, a.pools...) }

// Account is the memory that one open lesson uses. A nil Account has no limit.
type Account struct {
	ledger       *Ledger
	ordinarySize int64
	pools        []Pool

	// The ledger's lock guards the remaining fields. current and kept are the last measurements, and current also
	// includes what has been granted since.
	current, kept int64
	// held counts the bytes that the measurements do not include.
	held   int64
	closed bool
}

// Measure replaces the account's estimates of the learner's current work, and of the earlier work that is kept with it.
// It is never refused.
func (a *Account) Measure(current, kept int64) {
	a.update(func() {
		a.charge(current + kept - a.current - a.kept)
		a.current = current
		a.kept = kept
	})
}

// Grow asks for more bytes for the current work. They count until the next measurement, which will include them.
func (a *Account) Grow(bytes int64) error { return a.grow(bytes, true) }

// Admit is like Grow, for a lesson that is being opened. It ignores the learner's own limit.
func (a *Account) Admit(bytes int64) error { return a.grow(bytes, false) }

func (a *Account) grow(bytes int64, withOwn bool) (err error) {
	a.update(func() {
		err = a.take(bytes, withOwn)
		if err == nil {
			a.current += bytes
		}
	})
	return err
}

// Hold asks for bytes that no measurement includes, such as a request's body. They count until they are released.
func (a *Account) Hold(bytes int64) (err error) {
	a.update(func() {
		err = a.take(bytes, true)
		if err == nil {
			a.held += bytes
		}
	})
	return err
}

// FitsOwn reports whether the learner's own limit has room for more large work. It changes nothing.
func (a *Account) FitsOwn(bytes int64) bool {
	fits := true
	a.update(func() {
		for _, pool := range a.pools {
			fits = fits && (!pool.Own || a.ledger.used[pool]+bytes <= pool.Large)
		}
	})
	return fits
}

// Release frees bytes that were held.
func (a *Account) Release(bytes int64) {
	a.update(func() {
		a.charge(-bytes)
		a.held -= bytes
	})
}

// Close frees all of the account's bytes. Later calls change nothing.
func (a *Account) Close() {
	a.update(func() {
		a.charge(-a.current - a.kept - a.held)
		a.closed = true
	})
}

// update calls do while it holds the ledger's lock, unless the account is nil or closed.
func (a *Account) update(do func()) {
	if a == nil {
		return
	}
	a.ledger.mu.Lock()
	defer a.ledger.mu.Unlock()
	if !a.closed {
		do()
	}
}

func (a *Account) take(bytes int64, withOwn bool) error {
	if bytes <= 0 {
		a.charge(bytes)
		return nil
	}
	large := a.current+a.held+bytes > a.ordinarySize
	for _, pool := range a.pools {
		limit := pool.Bytes
		if large {
			limit = pool.Large
		}
		if (withOwn || !pool.Own) && a.ledger.used[pool]+bytes > limit {
			return pool.Refusal
		}
	}
	a.charge(bytes)
	return nil
}

func (a *Account) charge(bytes int64) {
	if a.ledger.used == nil {
		a.ledger.used = map[Pool]int64{}
	}
	for _, pool := range a.pools {
		a.ledger.used[pool] += bytes
		if a.ledger.used[pool] == 0 {
			delete(a.ledger.used, pool)
		}
	}
}
