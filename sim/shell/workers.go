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
	"oplab/sim/shell/internal/link"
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

// Workers is a pool of processes that run learners' lines. No process is started until a line needs it.
type Workers struct{ pool *worker.Pool }

// NewWorkers returns a pool, which must be closed.
func NewWorkers(options WorkerOptions) *Workers {
	size := max(1, cmp.Or(options.Memory, defaultMemory)/commandLimits.Memory)
	return &Workers{worker.NewPool(int(size), commandLimits)}
}

// Close ends the workers and their lines. It also ends the idle workers of the [ScriptRunner],
// which would otherwise stay for half a minute.
func (w *Workers) Close() {
	w.pool.Close()
	scriptWorkers.closeIfIdle()
}

// World is a learner's cluster, and whatever moves its clock. Its methods are called from several goroutines.
type World interface {
	// Cluster returns the learner's cluster. It may return a different cluster after a reset.
	Cluster() *sim.Cluster
	// Wait returns when the cluster's activity counter differs from seen, when its clock has reached until, or when
	// ctx has ended. If until is not in the future, the call marks the pause between two commands. The controllers
	// may then do the work that is due, but Wait must not block on a paused clock.
	Wait(ctx context.Context, seen int64, until time.Time) error
	// Wrote is called after a request that may have changed the cluster.
	Wrote()
}

// Share limits one learner's use of a server that others use too. The zero value sets no limits.
// It is for this module's own packages, because its fields have internal types.
type Share struct {
	// Allowance is charged for the time that the learner's commands take.
	Allowance *allowance.Allowance
	// Memory is charged for what the workers keep of those commands.
	Memory *budget.Account
	// Schedule blocks until a write to the cluster may run. The function that it returns is called after the write.
	Schedule func() (release func())
}

// Instant returns a world in which a command that waits moves the clock itself, and returns at once.
// Only a watch or a followed log with no deadline waits in real time.
func Instant(cluster *sim.Cluster) World { return InstantWith(cluster, shellhook.Hooks{}) }

// InstantWith is [Instant] for this module's own packages, which follow its waits through hooks.
func InstantWith(cluster *sim.Cluster, hooks shellhook.Hooks) World {
	cluster.SetScriptRunner(ScriptRunner())
	return host.NewInstant(cluster, hooks)
}

// Environment returns the environment for one learner's terminals.
// It is for this module's own packages, because it takes and returns internal types.
func (w *Workers) Environment(world World, files *memfs.FS, share Share) console.Environment {
	learner := &worker.Learner{Allowance: share.Allowance, Memory: share.Memory}
	runJob := func(ctx context.Context, job link.Job, host link.Host) (link.Result, error) {
		return w.pool.Run(ctx, learner, job, host)
	}
	return &environment{runJob: runJob, world: world, files: files, schedule: share.Schedule}
}
