package sim

import "oplab/sim/internal/loop"

// Memory is an estimate of the bytes that a cluster holds. The cluster's forks share many of those bytes.
type Memory struct {
	// Objects is for the objects that the API server stores.
	// Records is for the watch history, the traces of writes, and the containers' logs.
	Objects, Records int
}

// Memory estimates the cluster's memory. It does not read the objects, so it is cheap.
func (c *Cluster) Memory() (m Memory) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m.Objects, m.Records = loop.Memory(c.loop)
	return m
}

// Memory estimates the memory of a new fork of the snapshot.
func (s *Snapshot) Memory() (m Memory) {
	m.Objects, m.Records = loop.Memory(s.loop)
	return m
}

// Unshared estimates the bytes that the cluster holds, and that a later fork of it does not share.
// It takes the lock of c first, and then the lock of later.
func (c *Cluster) Unshared(later *Cluster) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	later.mu.Lock()
	defer later.mu.Unlock()
	return loop.Unshared(c.loop, later.loop)
}

// SetGuard makes the API server call guard before a write that needs more memory, with the number of bytes. An error
// refuses the write, as a quota would. The guard must not use the cluster, and forks do not inherit the guard.
func (c *Cluster) SetGuard(guard func(growth int) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loop.Guard = guard
}
