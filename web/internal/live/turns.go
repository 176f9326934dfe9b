package live

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// longestTurn is when a turn stops counting. By then it is most likely waiting, for a lock, a script or the disk.
	longestTurn = 100 * time.Millisecond
	// credit is how much work a session that has been quiet gets ahead of the busy ones. It covers an everyday change.
	credit = 50 * time.Millisecond
	// lateAfter is the wait that a learner can notice.
	lateAfter = 100 * time.Millisecond
)

// crowd is how many open pages make a server one that is shared. It is more than one learner's tabs.
const crowd = 2 * maxWatchers

// turns queues all the work of sessions but the answer to an action, which therefore always finds a thread free.
// On a server that has too much to do, the busiest clusters run slower, and pages still answer. A nil one never waits.
//
// What a learner is waiting for goes first. Of the other turns, half go by start-time fair queueing, which favours
// quiet clusters. Half go to whoever has waited longest, or a stream of newcomers would leave the busy ones none.
type turns struct {
	pages atomic.Int64

	mu      sync.Mutex
	free    int
	waiting []*ticket
	// served is the highest place to have had a turn.
	served time.Duration
	// oldestNext is true if the next turn goes by age.
	oldestNext bool
	queueing   Queueing
}

// ticket is a place in the queue. The lowest goes first.
type ticket struct {
	place   time.Duration
	asked   time.Time
	granted chan struct{}
}

const front = math.MinInt64

// share is the place that a session's ticks and saves have brought it to. The lock of turns guards it.
type share struct{ place time.Duration }

// Queueing counts the ticks and saves, and those that were more than a tenth of a second late. Waited is for them all.
type Queueing struct {
	Turns, Late int64
	Waited      time.Duration
}

// newTurns takes half of the threads. oplab serve runs two for each core.
func newTurns() *turns { return &turns{free: max(1, runtime.GOMAXPROCS(0)/2), served: credit} }

// inOrder waits for a turn at what a session does by itself.
func (t *turns) inOrder(s *share) (end func()) {
	if t == nil {
		return func() {}
	}
	mine := &ticket{asked: time.Now(), granted: make(chan struct{})}
	t.change(func() {
		s.place = max(s.place, t.served-credit)
		mine.place = s.place
		t.join(mine)
	})
	<-mine.granted
	waited := time.Since(mine.asked)
	return t.hold(func(took time.Duration) {
		s.place += took
		t.queueing.Turns++
		if t.queueing.Waited += waited; waited > lateAfter {
			t.queueing.Late++
		}
	})
}

// ahead waits for a turn at the front. It goes on with none if hurry, which may be nil, rings first.
func (t *turns) ahead(hurry Bell) (end func()) {
	if !t.crowded() {
		return func() {}
	}
	mine := &ticket{place: front, granted: make(chan struct{})}
	t.change(func() { t.join(mine) })
	select {
	case <-mine.granted:
		return t.hold(func(time.Duration) {})
	case <-hurry:
	}
	t.change(func() {
		if i := slices.Index(t.waiting, mine); i >= 0 {
			t.waiting = slices.Delete(t.waiting, i, i+1)
		} else {
			t.free++
		}
	})
	return func() {}
}

// join puts a ticket behind those of the same place.
func (t *turns) join(mine *ticket) {
	i, _ := slices.BinarySearchFunc(t.waiting, mine.place, func(other *ticket, place time.Duration) int {
		return cmp.Or(cmp.Compare(other.place, place), -1)
	})
	t.waiting = slices.Insert(t.waiting, i, mine)
}

// hold keeps a turn until end is called, or it has gone on too long. Then it calls charge with the lock.
func (t *turns) hold(charge func(took time.Duration)) (end func()) {
	began := time.Now()
	giveBack := sync.OnceFunc(func() {
		t.change(func() {
			charge(time.Since(began))
			t.free++
		})
	})
	overrun := time.AfterFunc(longestTurn, giveBack)
	return func() {
		overrun.Stop()
		giveBack()
	}
}

// change edits the queue, and hands out the turns that are then free.
func (t *turns) change(edit func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for edit(); t.free > 0 && len(t.waiting) > 0; t.free-- {
		next := t.next()
		t.waiting = slices.DeleteFunc(t.waiting, func(other *ticket) bool { return other == next })
		close(next.granted)
	}
}

func (t *turns) next() *ticket {
	lowest := t.waiting[0]
	if lowest.place == front {
		return lowest
	}
	if t.oldestNext = !t.oldestNext; !t.oldestNext {
		return slices.MinFunc(t.waiting, func(a, b *ticket) int { return a.asked.Compare(b.asked) })
	}
	t.served = max(t.served, lowest.place)
	return lowest
}

// behind reports whether a crowd has every turn taken.
func (t *turns) behind() bool {
	if !t.crowded() {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.free == 0
}

func (t *turns) countPages(change int) {
	if t != nil {
		t.pages.Add(int64(change))
	}
}

func (t *turns) crowded() bool { return t != nil && t.pages.Load() >= crowd }

// Turn waits, in a crowd, for a turn at something that the learner is waiting for. It gives up if hurry, which may be nil, rings.
func (s *Session) Turn(hurry Bell) (end func()) { return s.turns.ahead(hurry) }

// Queueing returns the totals so far.
func (l *Learners) Queueing() Queueing {
	l.turns.mu.Lock()
	defer l.turns.mu.Unlock()
	return l.turns.queueing
}
