package shell

import (
	"cmp"
	"context"
	"time"

	"oplab/internal/limits/allowance"
	"oplab/internal/limits/budget"
	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/internal/terminal/shellhook"
	"oplab/sim"
	"oplab/sim/shell/internal/host"
	"oplab/sim/shell/internal/worker"
)

// commandLimits bound each of a learner's commands.
var commandLimits = worker.Limits{CPU: 10 * time.Second, Memory: 512 << 20, Output: 8 << 20}

const defaultMemory = 2 << 30

// WorkerOptions size a pool of workers.
type WorkerOptions struct {
	// Memory is how many bytes the running commands may use together. Each 512 MiB allows one
	// worker. Zero means 2 GiB.
	Memory int64
}

// Workers is a pool of processes for learners' lines. None is started until a line needs it.
type Workers struct{ pool *worker.Pool }

// NewWorkers returns a pool, which must be closed.
func NewWorkers(options WorkerOptions) *Workers {
	size := max(1, cmp.Or(options.Memory, defaultMemory)/commandLimits.Memory)
	return &Workers{worker.NewPool(int(size), commandLimits)}
}

// Close ends the workers and their lines. It also ends any idle ones that have run scripts, which otherwise last half a minute.
func (w *Workers) Close() {
	w.pool.Close()
	scriptWorkers.rest()
}

// World is a learner's cluster, and whatever moves its clock. Its methods are called from several goroutines.
type World interface {
	// Cluster returns the learner's cluster, which may be another after a reset.
	Cluster() *sim.Cluster
	// Wait returns once the cluster's activity differs from seen, its clock has reached until, or ctx
	// has ended. An until that is not in the future marks the pause between two commands: the
	// controllers may do what is due, but it must not wait for a paused clock.
	Wait(ctx context.Context, seen int64, until time.Time) error
	// Wrote is called after a request that may have changed the cluster.
	Wrote()
}

// limitedWorld is a World on a server that its learner shares with others.
type limitedWorld interface {
	Allowance() *allowance.Allowance
	Memory() *budget.Account
}

// Instant returns a world in which a command that waits moves the clock itself, and returns at once.
// Only a watch or a followed log with no deadline waits in real time.
func Instant(cluster *sim.Cluster) World { return InstantWith(cluster, shellhook.Hooks{}) }

// InstantWith is [Instant] for this module's own packages, which follow its waits through hooks.
func InstantWith(cluster *sim.Cluster, hooks shellhook.Hooks) World {
	cluster.SetScriptRunner(ScriptRunner())
	return host.NewInstant(cluster, hooks)
}

// Environment is for this module's own packages: it takes and gives internal types.
func (w *Workers) Environment(world World, files *memfs.FS) console.Environment {
	d := &desk{pool: w.pool, world: world, files: files}
	if limited, ok := world.(limitedWorld); ok {
		d.learner.Allowance, d.learner.Memory = limited.Allowance(), limited.Memory()
	}
	return d
}
