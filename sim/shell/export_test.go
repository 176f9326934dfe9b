package shell

import "oplab/sim/shell/internal/worker"

// CommandLimits are the limits on a learner's commands.
var CommandLimits = commandLimits

func NewWorkersWith(size int, limits worker.Limits) *Workers {
	return &Workers{worker.NewPool(size, limits)}
}

func (w *Workers) PIDs() []int { return w.pool.PIDs() }
