// Package sched shares the CPU between the sessions of a server.
//
// Go has no priorities, so work takes a slot before it runs, and there are fewer slots than threads. The first answer
// to a learner's action takes no slot, and therefore always finds a free thread. On a server that has too much to do,
// the busiest clusters run slower, and pages still answer.
//
// Urgent work, which a learner is waiting for, gets the next free slot. Of the other slots, half go by start-time fair
// queueing, which favours quiet clusters. The other half go to the work that has waited longest, because otherwise
// a stream of newcomers would starve the busy clusters.
package sched

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"oplab/web/internal/notify"
)

// Crowd is the number of open pages from which a server counts as shared. It is twice a lesson's limit on tabs.
const Crowd = 16

const (
	// maxHold is how long work keeps its slot. By then it is most likely waiting for a lock, a script or the disk.
	maxHold = 100 * time.Millisecond
	// credit is how much work a session that has been quiet may do ahead of busy ones. It covers an everyday change.
	credit = 50 * time.Millisecond
	// lateAfter is the shortest wait that a learner can notice.
	lateAfter = 100 * time.Millisecond
	// urgent is the priority that goes before all others.
	urgent = math.MinInt64
)

// Scheduler hands out slots. It is safe for concurrent use, and a nil Scheduler never makes anything wait.
type Scheduler struct {
	pages atomic.Int64

	mu   sync.Mutex
	free int
	// waiting is sorted by priority.
	waiting []*ticket
	// served is the highest priority value that has had a slot.
	served time.Duration
	// oldestNext is true if the next slot goes to the oldest ticket.
	oldestNext bool
	stats      Stats
}

// ticket is a request for a slot. The lowest priority value goes first.
type ticket struct {
	priority time.Duration
	asked    time.Time
	granted  chan struct{}
}

// Usage records how much time one session's background work has had. The scheduler's lock guards it.
type Usage struct{ total time.Duration }

// Stats counts the background work so far.
type Stats struct {
	// Late counts the runs that waited for more than a tenth of a second.
	Runs, Late int64
	// Waited is the sum over all runs.
	Waited time.Duration
}

// New returns a scheduler with a number of slots.
func New(slots int) *Scheduler { return &Scheduler{free: slots, served: credit} }

// Background waits for a slot for what a session does by itself, such as a tick or a save.
// The function that it returns gives the slot back, and may be called more than once.
func (s *Scheduler) Background(usage *Usage) (release func()) {
	if s == nil {
		return func() {}
	}
	mine := &ticket{asked: time.Now(), granted: make(chan struct{})}
	s.update(func() {
		usage.total = max(usage.total, s.served-credit)
		mine.priority = usage.total
		s.enqueue(mine)
	})
	<-mine.granted
	waited := time.Since(mine.asked)
	return s.hold(func(took time.Duration) {
		usage.total += took
		s.stats.Runs++
		s.stats.Waited += waited
		if waited > lateAfter {
			s.stats.Late++
		}
	})
}

// Urgent waits for a slot for something that a learner is waiting for. It waits only in a crowd.
// If giveUp, which may be nil, is notified first, the caller goes on without a slot.
func (s *Scheduler) Urgent(giveUp notify.Notifier) (release func()) {
	if !s.Crowded() {
		return func() {}
	}
	mine := &ticket{priority: urgent, granted: make(chan struct{})}
	s.update(func() { s.enqueue(mine) })
	select {
	case <-mine.granted:
		return s.hold(func(time.Duration) {})
	case <-giveUp:
	}
	s.update(func() {
		if i := slices.Index(s.waiting, mine); i >= 0 {
			s.waiting = slices.Delete(s.waiting, i, i+1)
		} else {
			s.free++ // The slot was granted at the same moment.
		}
	})
	return func() {}
}

// enqueue puts a ticket behind those of the same priority.
func (s *Scheduler) enqueue(mine *ticket) {
	i, _ := slices.BinarySearchFunc(s.waiting, mine.priority, func(other *ticket, priority time.Duration) int {
		return cmp.Or(cmp.Compare(other.priority, priority), -1)
	})
	s.waiting = slices.Insert(s.waiting, i, mine)
}

// hold keeps a slot until release is called, or for maxHold. It then calls charge with the lock held.
func (s *Scheduler) hold(charge func(took time.Duration)) (release func()) {
	began := time.Now()
	giveBack := sync.OnceFunc(func() {
		s.update(func() {
			charge(time.Since(began))
			s.free++
		})
	})
	overrun := time.AfterFunc(maxHold, giveBack)
	return func() {
		overrun.Stop()
		giveBack()
	}
}

// update calls change with the lock held, and grants the slots that are then free.
func (s *Scheduler) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	for ; s.free > 0 && len(s.waiting) > 0; s.free-- {
		next := s.next()
		s.waiting = slices.DeleteFunc(s.waiting, func(other *ticket) bool { return other == next })
		close(next.granted)
	}
}

func (s *Scheduler) next() *ticket {
	first := s.waiting[0]
	if first.priority == urgent {
		return first
	}
	byAge := s.oldestNext
	s.oldestNext = !byAge
	if byAge {
		return slices.MinFunc(s.waiting, func(a, b *ticket) int { return a.asked.Compare(b.asked) })
	}
	s.served = max(s.served, first.priority)
	return first
}

// AddPages adds to the count of open pages. The number is negative for pages that have closed.
func (s *Scheduler) AddPages(n int) {
	if s != nil {
		s.pages.Add(int64(n))
	}
}

// Crowded reports whether at least [Crowd] pages are open.
func (s *Scheduler) Crowded() bool { return s != nil && s.pages.Load() >= Crowd }

// Saturated reports whether a crowd has taken every slot.
func (s *Scheduler) Saturated() bool {
	if !s.Crowded() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.free == 0
}

// Stats returns the totals so far.
func (s *Scheduler) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stats
}
