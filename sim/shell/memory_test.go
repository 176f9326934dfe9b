package shell_test

import (
	"io"
	"runtime"
	"testing"

	"oplab/sim"
	"oplab/sim/shell"
)

func TestAFinishedCommandKeepsNoMemory(t *testing.T) {
	const runs, allowed = 40, 20 << 10
	sh := shell.New(sim.New(sim.Options{}), nil)
	heapAfter := func(line string, times int) int64 {
		for range times {
			if status, err := sh.Run(t.Context(), line, io.Discard, io.Discard); status != 0 || err != nil {
				t.Fatalf("%s: status %d, %v", line, status, err)
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The second collection empties every sync.Pool.
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, line := range []string{
		"kubectl get configmaps",
		"kubectl create configmap a --dry-run=client -o yaml | kubectl apply -f -",
		"helm list",
	} {
		before := heapAfter(line, 2)
		if each := (heapAfter(line, runs) - before) / runs; each > allowed {
			t.Errorf("%s keeps %d bytes each time", line, each)
		}
	}
}
