package sim

import (
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
)

// These methods are for this module's own packages, because their arguments' types are internal.
// Each holds the cluster's lock while it calls the given function, so that function must not call the Cluster.

// Inspect calls read with a view that cannot change the cluster.
func (c *Cluster) Inspect(read func(observe.Cluster)) {
	c.WithLoop(func(l *loop.Loop) { read(readOnly{l}) })
}

// readOnly hides the loop's other methods from a type assertion.
type readOnly struct{ observe.Cluster }

// Control calls change with a handle that can pause controllers, edit the journal and move the clock.
func (c *Cluster) Control(change func(observe.Control)) {
	c.WithLoop(func(l *loop.Loop) { change(l) })
}

// WithLoop calls use with the cluster's whole state. Only the packages under sim can name its type.
func (c *Cluster) WithLoop(use func(*loop.Loop)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	use(c.loop)
}
