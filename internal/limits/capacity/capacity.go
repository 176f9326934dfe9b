// Package capacity finds out how much memory a server has, and divides it between the server's parts.
package capacity

import (
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// Least is the minimum memory that a server needs for itself, one worker and a few learners.
	Least = 512 << 20
	// assumedMemory is used when the machine's memory cannot be found out.
	assumedMemory = 4 << 30

	// The workers get a quarter of the memory, up to maxWorkers bytes.
	maxWorkers = 2 << 30
	// baseHeap is the heap that belongs to no learner. It holds the course, each step's starting cluster, and the
	// caches that clusters share, such as the compiled CRDs.
	baseHeap = 200<<20 + policyCaches
	// policyCaches is for 48 MiB of compiled admission policies, and 16 MiB of the schemas that they merge with.
	policyCaches = (48 + 16) << 20
)

// Available returns the smallest of the machine's memory, its container's limit and the process's own limit.
func Available() int64 {
	least := uint64(math.MaxInt64)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, processLimit} {
		if limit, err := source(); err == nil {
			least = min(least, limit)
		}
	}
	if least == math.MaxInt64 {
		return assumedMemory
	}
	return int64(least)
}

// Plan says how many bytes each part of the server may use.
type Plan struct {
	// Workers is for the processes that run commands, and Heap for the Go runtime of the server itself.
	Workers, Heap int64
	// Sessions is the part of Heap that learners' clusters and files may hold. The rest is for garbage and for saves.
	Sessions int64
}

// Divide plans the use of total bytes of memory. The plan stays within GOMEMLIMIT, if that is set.
func Divide(total int64) Plan {
	plan := Plan{Workers: min(total/4, maxWorkers)}
	// A tenth is left for the program's own code, and for the kernel's buffers.
	plan.Heap = min((total-plan.Workers)/10*9, debug.SetMemoryLimit(-1))
	plan.Sessions = max((plan.Heap-baseHeap)/2, plan.Heap/8)
	return plan
}
