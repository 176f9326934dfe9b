package live

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// longestTurn is when a turn stops counting. By then it is most likely waiting, for a lock, a script or the disk.
const longestTurn = 25 * time.Millisecond

// crowd is how many open pages make a server one that is shared. It is more than one learner's tabs.
const crowd = 2 * maxWatchers

// turns queues what sessions do by themselves, which is ticking and saving, so that a core stays free for what learners do.
// On a server that has too much to do, clusters therefore run slower, and pages still answer. A nil one never waits.
type turns struct {
	slots chan struct{}
	// taken counts the turns, and waited the nanoseconds that they spent in the queue.
	taken, waited atomic.Int64
	pages         atomic.Int64
}

func newTurns() *turns { return &turns{slots: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)-1))} }

func (t *turns) take() (end func()) {
	if t == nil {
		return func() {}
	}
	asked := time.Now()
	t.slots <- struct{}{}
	t.taken.Add(1)
	t.waited.Add(int64(time.Since(asked)))
	free := sync.OnceFunc(func() { <-t.slots })
	overrun := time.AfterFunc(longestTurn, free)
	return func() {
		overrun.Stop()
		free()
	}
}

func (t *turns) countPages(change int) {
	if t != nil {
		t.pages.Add(int64(change))
	}
}

func (t *turns) crowded() bool { return t.pages.Load() >= crowd }

// Queueing returns how many ticks and saves there have been, and how long they have waited in all.
func (l *Learners) Queueing() (count int64, waited time.Duration) {
	return l.turns.taken.Load(), time.Duration(l.turns.waited.Load())
}
