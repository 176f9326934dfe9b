// Package allowance limits one learner's CPU time while the server is busy, so that other learners get their share.
package allowance

import (
	"sync"
	"time"
)

const (
	// burst is how much work a learner gets at full speed.
	burst = 10 * time.Second
	// slowdown limits a learner who has used up the burst to 1/slowdown of one core.
	slowdown = 10
	// maxWait is the longest wait that one mistake, such as an endless loop, can cause.
	maxWait = 3 * time.Second
)

// Allowance counts the time that is spent on one learner. It is safe for concurrent use. A nil Allowance has no limit.
type Allowance struct {
	crowded func() bool

	mu sync.Mutex
	// refilledAt is the time at which the allowance will be full again.
	refilledAt time.Time
}

// New returns an allowance that counts time only while crowded returns true.
func New(crowded func() bool) *Allowance { return &Allowance{crowded: crowded} }

// Spend charges the time since some work began.
func (a *Allowance) Spend(began time.Time) {
	if a == nil || !a.crowded() {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	owed := max(0, a.refilledAt.Sub(now)) + now.Sub(began)*slowdown
	a.refilledAt = now.Add(min(owed, burst*slowdown+maxWait))
}

// Delay returns how long the learner's next work should wait. It is zero until the allowance has run out.
func (a *Allowance) Delay() time.Duration {
	if a == nil {
		return 0
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return max(0, time.Until(a.refilledAt.Add(-burst*slowdown)))
}
