// Package allowance keeps one learner from taking the cores that a crowd shares.
package allowance

import (
	"sync"
	"time"
)

const (
	// burst is how much work a learner gets at full speed. After that they get one part in stretch of a core.
	burst, stretch = 10 * time.Second, 10
	// longestRest is what one mistake, such as an endless loop, can cost them.
	longestRest = 3 * time.Second
)

// Allowance counts the time that is spent on one learner. It is safe for concurrent use, and a nil one never runs out.
type Allowance struct {
	crowded func() bool

	mu sync.Mutex
	// whole is when all that has been spent will have been earned back.
	whole time.Time
}

// New returns an allowance that counts only while crowded reports true.
func New(crowded func() bool) *Allowance { return &Allowance{crowded: crowded} }

// Spend charges the time since some work began.
func (a *Allowance) Spend(began time.Time) {
	if a == nil || !a.crowded() {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	owed := max(0, a.whole.Sub(now)) + now.Sub(began)*stretch
	a.whole = now.Add(min(owed, burst*stretch+longestRest))
}

// Rest returns how long the learner's next work should wait. It is zero until their allowance has run out.
func (a *Allowance) Rest() time.Duration {
	if a == nil {
		return 0
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return max(0, time.Until(a.whole.Add(-burst*stretch)))
}
