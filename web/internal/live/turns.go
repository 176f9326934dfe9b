package live

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// longestTurn is when a turn stops counting. By then it is most likely waiting, for a lock, a script or the disk.
const longestTurn = 100 * time.Millisecond

// crowd is how many open pages make a server one that is shared. It is more than one learner's tabs.
const crowd = 2 * maxWatchers

// urgency is a place in the queue for turns.
type urgency int

const (
	// asked is for work that a learner waits for, which goes first.
	asked urgency = iota
	routine
)

// turns queues the heavy work of sessions, which is running a step's lines, ticking and saving, so that a core stays free for drawing.
// On a server that has too much to do, clusters therefore run slower, and pages still answer. A nil one never waits.
type turns struct {
	// taken counts the turns, and waited the nanoseconds that they spent in the queue.
	taken, waited atomic.Int64
	pages         atomic.Int64

	mu      sync.Mutex
	free    int
	waiting [routine + 1][]chan struct{}
}

func newTurns() *turns { return &turns{free: max(1, runtime.GOMAXPROCS(0)-1)} }

func (t *turns) take(how urgency) (end func()) {
	if t == nil {
		return func() {}
	}
	since, granted := time.Now(), make(chan struct{})
	t.mu.Lock()
	t.waiting[how] = append(t.waiting[how], granted)
	t.grant()
	t.mu.Unlock()
	<-granted
	t.taken.Add(1)
	t.waited.Add(int64(time.Since(since)))

	giveBack := sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.free++
		t.grant()
	})
	overrun := time.AfterFunc(longestTurn, giveBack)
	return func() {
		overrun.Stop()
		giveBack()
	}
}

func (t *turns) grant() {
	for how := range t.waiting {
		for queue := &t.waiting[how]; t.free > 0 && len(*queue) > 0; *queue = (*queue)[1:] {
			t.free--
			close((*queue)[0])
		}
	}
}

func (t *turns) countPages(change int) {
	if t != nil {
		t.pages.Add(int64(change))
	}
}

func (t *turns) crowded() bool { return t != nil && t.pages.Load() >= crowd }

// Queueing returns how many turns there have been, and how long they have waited in all.
func (l *Learners) Queueing() (count int64, waited time.Duration) {
	return l.turns.taken.Load(), time.Duration(l.turns.waited.Load())
}
