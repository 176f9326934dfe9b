package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"oplab/internal/limits/capacity"
)

// tuneRuntime prepares for a crowd, except where the environment has its own settings.
// It returns how many threads the clusters may use.
var tuneRuntime = sync.OnceValue(func() (clusterThreads int) {
	if os.Getenv("GOGC") == "" {
		paceCollector(struct{}{})
	}
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(2 * runtime.GOMAXPROCS(0))
	}
	// Go has no priorities. With two threads for each core, and half of them for the clusters, a learner's action
	// always finds a free thread, and the kernel gives that thread a core.
	return max(1, runtime.GOMAXPROCS(0)/2)
})

// limitHeap makes the collector work harder as the heap comes near its part of the memory. A lower GOMEMLIMIT stays.
func limitHeap(memory int64) { debug.SetMemoryLimit(capacity.Divide(memory).Heap) }

// spareHeap is how much garbage may gather between two collections. A crowd runs out of cores before memory.
const spareHeap = 1 << 30

// gcPercent allows that much, but no less than Go's default and no more than twice that.
func gcPercent(live uint64) int { return int(min(max(100*spareHeap/max(live, 1), 100), 200)) }

// paceCollector sets the pace for the next collection, and runs again after it.
func paceCollector(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*int), paceCollector, struct{}{})
}
