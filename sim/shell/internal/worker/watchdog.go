package worker

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"

	"oplab/sim/shell/internal/platform"
)

const (
	// The watchdog checks the worker whenever it is woken. It also checks every busyTick during a time slice,
	// and every idleTick while all the worker's lines are waiting.
	busyTick = 10 * time.Millisecond
	idleTick = time.Second
	// confirmTick is the time between the two idle readings that end a time slice.
	confirmTick = time.Millisecond
	// After stallChecks checks with nothing running, a reply is slow to come, as when a pager holds the output.
	// The watchdog then slows to idleTick, because its own checks count against the line's CPU limit.
	stallChecks = 10
	// strayCPU is how much CPU time goroutines may use after every line that could have started them has ended.
	strayCPU = time.Second
	// A waiting line may keep 1/waitingShare of its memory limit. A worker that keeps twice that takes no new lines.
	waitingShare = 8
)

// gauges are the Go runtime's metrics that the watchdog reads.
type gauges []metrics.Sample

func newGauges() gauges {
	return gauges{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
		{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"},
	}
}

// read returns the memory in use, and whether any goroutine but the caller has work to do.
func (g gauges) read() (memory int64, busy bool) {
	metrics.Read(g)
	total, released := g[0].Value.Uint64(), g[1].Value.Uint64()
	running, runnable := g[2].Value.Uint64(), g[3].Value.Uint64()
	return int64(total - released), running+runnable > 1
}

// watch is the watchdog. It enforces the limits during each time slice, and tells the pool when the slice is over.
func (w *worker) watch() {
	g := newGauges()
	// kept is the memory that was in use when the last time slice ended.
	kept, _ := g.read()
	used := platform.CPUTime()
	var stray time.Duration
	// idleChecks counts the consecutive checks in which nothing ran and no prompt reply was due.
	// stalled counts the consecutive checks in which nothing ran.
	var idleChecks, stalled int
	for {
		if woken := w.pause(idleChecks, stalled > stallChecks); woken {
			idleChecks, stalled = 0, 0
		}
		memory, busy := g.read()
		spent := platform.CPUTime() - used
		used += spent
		stalled++
		if busy {
			stalled = 0
		}

		w.mu.Lock()
		if len(w.active) == 0 && busy {
			stray += spent
		}
		for _, l := range w.active {
			l.cpu += spent
			if l.cpu > w.limits.CPU {
				w.stop(fmt.Sprintf("it used more than %v of CPU", w.limits.CPU))
			}
		}
		switch {
		case memory-kept > w.limits.Memory:
			w.stop(w.limits.tooMuchMemory())
		case stray > strayCPU:
			w.stop("")
		case busy || w.awaitsAnswer():
			idleChecks = 0
		default:
			idleChecks++
		}
		// One idle reading is not enough while a line is active, because the line may be between two system calls.
		over := !w.sliceEnded && (idleChecks > 1 || idleChecks == 1 && len(w.active) == 0)
		if over {
			kept = w.releaseMemory(g, kept)
			stray = 0
			w.sliceEnded = true
		}
		received := w.received
		w.mu.Unlock()
		if over {
			w.main.send(message{Kind: idle, Received: received, Full: kept > 2*w.limits.Memory/waitingShare})
		}
	}
}

// pause waits until the next check is due, and reports whether the watchdog was woken.
// An idle worker with no lines is not checked until it is woken.
func (w *worker) pause(idleChecks int, stalled bool) (woken bool) {
	w.mu.Lock()
	sliceEnded := w.sliceEnded && idleChecks > 0
	empty := len(w.lines) == 0
	w.mu.Unlock()
	var tick <-chan time.Time
	switch {
	case !sliceEnded && idleChecks > 0:
		tick = time.After(confirmTick)
	case !sliceEnded && !stalled:
		tick = time.After(busyTick)
	case !sliceEnded || !empty:
		tick = time.After(idleTick)
	}
	select {
	case <-tick:
		return false
	case <-w.wake:
		runtime.Gosched() // Let the line run before the check.
		return true
	}
}

func (w *worker) awaitsAnswer() bool {
	for _, l := range w.active {
		for _, c := range l.pending {
			if !c.blocks {
				return true
			}
		}
	}
	return false
}

// releaseMemory returns unused memory to the system after a time slice that used a lot.
// It returns how much memory is still in use.
func (w *worker) releaseMemory(g gauges, before int64) int64 {
	allowed := w.limits.Memory / waitingShare
	memory, _ := g.read()
	if memory-before > allowed || memory > 2*allowed && memory > before {
		debug.FreeOSMemory()
		memory, _ = g.read()
	}
	if memory-before > allowed && len(w.active) > 0 {
		w.stop(fmt.Sprintf("it kept more than %d MiB of memory while it waited", allowed>>20))
	}
	return memory
}

// stop reports the exceeded limit and exits the process, because Go has no other way to stop a running goroutine.
func (w *worker) stop(limit string) {
	w.main.send(message{Kind: stopped, Limit: limit, Offenders: slices.Collect(maps.Keys(w.active))})
	os.Exit(1)
}
