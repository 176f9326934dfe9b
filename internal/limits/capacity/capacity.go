// Package capacity finds out how much memory a server has, and divides it between the server's parts.
package capacity

import (
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// Least is the memory that a server needs for itself, one worker and a few learners.
	Least = 512 << 20
	// assumed is the memory of a machine that does not say.
	assumed = 4 << 30

	// The workers get a quarter of the memory, up to maxWorkers bytes.
	maxWorkers = 2 << 30
	// fixed is the heap that a server holds with no learner in it: the course, each step's start, and the shared caches.
	fixed = 200 << 20
)

// Available returns the least of the machine's memory, its container's limit and the process's own limit.
func Available() int64 {
	least := uint64(math.MaxInt64)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, processLimit} {
		if limit, err := source(); err == nil {
			least = min(least, limit)
		}
	}
	if least == math.MaxInt64 {
		return assumed
	}
	return int64(least)
}

// Plan is in bytes.
type Plan struct {
	// Workers is for the processes that run commands, and Heap for the Go runtime of the server itself.
	Workers, Heap int64
	// Sessions is the part of Heap that learners' clusters and files may hold. The rest is for garbage and for saves.
	Sessions int64
}

// Divide plans the use of some memory. It keeps within GOMEMLIMIT, if that is set.
func Divide(total int64) Plan {
	plan := Plan{Workers: min(total/4, maxWorkers)}
	// A tenth is left for the program's own code, and for the kernel's buffers.
	plan.Heap = min((total-plan.Workers)/10*9, debug.SetMemoryLimit(-1))
	plan.Sessions = max((plan.Heap-fixed)/2, plan.Heap/8)
	return plan
}
