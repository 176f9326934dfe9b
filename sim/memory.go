package sim

// Memory estimates the bytes that a cluster holds. Its forks share much of that.
type Memory struct {
	// Objects is for what the API server stores, and Records for watch history, traces of writes and containers' logs.
	Objects, Records int
}

// Memory does not read the objects, so it is cheap.
func (c *Cluster) Memory() (m Memory) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m.Objects, m.Records = c.loop.Memory()
	return m
}

// Memory is that of a fork of the snapshot.
func (s *Snapshot) Memory() (m Memory) {
	m.Objects, m.Records = s.loop.Memory()
	return m
}

// Unshared estimates the bytes that the cluster holds and a later fork of it does not share. It locks c first, and then later.
func (c *Cluster) Unshared(later *Cluster) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	later.mu.Lock()
	defer later.mu.Unlock()
	return c.loop.Unshared(later.loop)
}

// SetGuard has the API server call guard before the objects grow by some bytes of memory. An error refuses the write,
// as a quota would. The guard must not use the cluster, and forks do not inherit it.
func (c *Cluster) SetGuard(guard func(growth int) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loop.Guard = guard
}
