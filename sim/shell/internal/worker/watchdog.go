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
	// A worker checks itself whenever it is stirred. Otherwise it does so every busyTick during a turn, and every idleTick while its lines all wait.
	busyTick = 10 * time.Millisecond
	idleTick = time.Second
	// calmTick is the time between the two readings that end a turn.
	calmTick = time.Millisecond
	// After stallChecks with nothing running, an answer is slow to come, as when a pager holds the output. Checking would then cost the line its CPU.
	stallChecks = 10
	// strayCPU is how long something may run on after every line that could have started it has ended.
	strayCPU = time.Second
	// A line may keep this part of its memory limit while it waits. A worker with twice as much takes no new lines.
	waitingShare = 8
)

// gauges are the runtime's own readings.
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
	return int64(g[0].Value.Uint64() - g[1].Value.Uint64()), g[2].Value.Uint64()+g[3].Value.Uint64() > 1
}

// watch holds each turn to its limits, and tells the pool when the turn is over.
func (w *worker) watch() {
	g := newGauges()
	// kept is the memory in use when the last turn ended.
	kept, _ := g.read()
	used, stray, calm, stalled := platform.CPUTime(), time.Duration(0), 0, 0
	for {
		if stirred := w.pause(calm, stalled > stallChecks); stirred {
			calm, stalled = 0, 0
		}
		memory, busy := g.read()
		spent := platform.CPUTime() - used
		used += spent
		if stalled++; busy {
			stalled = 0
		}

		w.mu.Lock()
		if len(w.awake) == 0 && busy {
			stray += spent
		}
		for _, l := range w.awake {
			if l.cpu += spent; l.cpu > w.limits.CPU {
				w.stop(fmt.Sprintf("it used more than %v of CPU", w.limits.CPU))
			}
		}
		switch {
		case memory-kept > w.limits.Memory:
			w.stop(w.limits.tooMuchMemory())
		case stray > strayCPU:
			w.stop("")
		case busy || w.awaitsAnswer():
			calm = 0
		default:
			calm++
		}
		// One calm reading could be a line between two system calls.
		over := !w.settled && (calm > 1 || calm == 1 && len(w.awake) == 0)
		if over {
			kept, stray, w.settled = w.tidy(g, kept), 0, true
		}
		heard := w.heard
		w.mu.Unlock()
		if over {
			w.main.send(message{Kind: quiet, Heard: heard, Full: kept > 2*w.limits.Memory/waitingShare})
		}
	}
}

// pause waits for the next check. A worker with no lines makes none.
func (w *worker) pause(calm int, stalled bool) (stirred bool) {
	w.mu.Lock()
	settled, empty := w.settled && calm > 0, len(w.lines) == 0
	w.mu.Unlock()
	var tick <-chan time.Time
	switch {
	case !settled && calm > 0:
		tick = time.After(calmTick)
	case !settled && !stalled:
		tick = time.After(busyTick)
	case !settled || !empty:
		tick = time.After(idleTick)
	}
	select {
	case <-tick:
		return false
	case <-w.stirred:
		runtime.Gosched() // The line goes first.
		return true
	}
}

func (w *worker) awaitsAnswer() bool {
	for _, l := range w.awake {
		for _, c := range l.pending {
			if !c.blocks {
				return true
			}
		}
	}
	return false
}

// tidy gives back the memory of a heavy turn, and returns how much is still in use.
func (w *worker) tidy(g gauges, before int64) int64 {
	allowed := w.limits.Memory / waitingShare
	memory, _ := g.read()
	if memory-before > allowed || memory > 2*allowed && memory > before {
		debug.FreeOSMemory()
		memory, _ = g.read()
	}
	if memory-before > allowed && len(w.awake) > 0 {
		w.stop(fmt.Sprintf("it kept more than %d MiB of memory while it waited", allowed>>20))
	}
	return memory
}

// stop ends the process, since nothing less stops a goroutine that does not ask to be.
func (w *worker) stop(limit string) {
	w.main.send(message{Kind: stopped, Limit: limit, Guilty: slices.Collect(maps.Keys(w.awake))})
	os.Exit(1)
}
