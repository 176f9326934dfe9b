// Package budget shares out a server's memory. Each open lesson has an [Account], whose bytes count in several pools:
// its learner's own, its address's, the whole server's. Growth is refused as soon as any of them is full.
package budget

import "sync"

// Limit is the size of a pool, or of each of a family of pools.
type Limit struct {
	Bytes int64
	// Large is the lower limit that holds for an account past its everyday size. The difference is kept for everyday work.
	Large int64
	// Own marks a limit on one learner. It does not stop them from opening what they have saved.
	Own bool
	// Refusal is the error for whoever would pass the limit.
	Refusal error
}

// Pool is one amount of memory. Key tells apart those of one limit, such as each address's.
type Pool struct {
	*Limit
	Key string
}

// Ledger knows how much of each pool is in use. The zero value is ready, and it is safe for concurrent use.
// Its lock is never held during a call to anything else.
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

// Open returns an empty account. It is large while its present work takes more than everyday bytes.
func (l *Ledger) Open(everyday int64, pools ...Pool) *Account {
	return &Account{ledger: l, everyday: everyday, pools: pools}
}

// Reopen returns an empty account that counts in the same pools as a.
func (a *Account) Reopen() *Account { return a.ledger.Open(a.everyday, a.pools...) }

// Account is what one open lesson uses. A nil one has no limit.
type Account struct {
	ledger   *Ledger
	everyday int64
	pools    []Pool

	// The ledger's lock guards the rest. present and kept are as last measured, with what has been granted since.
	present, kept int64
	// held is for things that the measurements do not see.
	held   int64
	closed bool
}

// Measure replaces the account's estimate of the learner's present work, and of what is kept beside it. It is never refused.
func (a *Account) Measure(present, kept int64) {
	a.update(func() {
		a.charge(present + kept - a.present - a.kept)
		a.present, a.kept = present, kept
	})
}

// Grow asks for more bytes for the present work. They count until the next measurement, which will include them.
func (a *Account) Grow(bytes int64) error { return a.grow(bytes, true) }

// Admit is Grow for a lesson that is being opened.
func (a *Account) Admit(bytes int64) error { return a.grow(bytes, false) }

func (a *Account) grow(bytes int64, withOwn bool) (err error) {
	a.update(func() {
		if err = a.take(bytes, withOwn); err == nil {
			a.present += bytes
		}
	})
	return err
}

// Hold asks for bytes that no measurement includes, such as a request's body. They count until they are released.
func (a *Account) Hold(bytes int64) (err error) {
	a.update(func() {
		if err = a.take(bytes, true); err == nil {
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

// Release gives back bytes that were held.
func (a *Account) Release(bytes int64) {
	a.update(func() {
		a.charge(-bytes)
		a.held -= bytes
	})
}

// Close gives back everything. Later calls change nothing.
func (a *Account) Close() {
	a.update(func() {
		a.charge(-a.present - a.kept - a.held)
		a.closed = true
	})
}

// update calls do with the ledger's lock, unless the account is nil or closed.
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
	large := a.present+a.held+bytes > a.everyday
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
		if a.ledger.used[pool] += bytes; a.ledger.used[pool] == 0 {
			delete(a.ledger.used, pool)
		}
	}
}
