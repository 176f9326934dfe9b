package sim

import (
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
)

// These methods are for this module's own packages, because their arguments' types are internal.
// Each holds the cluster's lock during the call, so the function that it is given must not use the cluster otherwise.

// Inspect gives look a view that cannot change the cluster.
func (c *Cluster) Inspect(look func(observe.Cluster)) {
	c.WithLoop(func(l *loop.Loop) { look(readOnly{l}) })
}

// readOnly hides the loop's other methods from a type assertion.
type readOnly struct{ observe.Cluster }

// Control gives change the means to pause controllers, edit the journal and move the clock.
func (c *Cluster) Control(change func(observe.Control)) {
	c.WithLoop(func(l *loop.Loop) { change(l) })
}

// WithLoop gives use the cluster's whole state. Only the packages under sim can name its type.
func (c *Cluster) WithLoop(use func(*loop.Loop)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	use(c.loop)
}
