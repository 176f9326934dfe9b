package sim

import "oplab/sim/internal/loop"

// Snapshot is a cluster at one moment: its objects, clock, random state, queues, timers and containers.
type Snapshot struct{ loop *loop.Loop }

// Fork returns a new cluster that continues from the snapshot. It is safe for concurrent use.
func (s *Snapshot) Fork() *Cluster { return &Cluster{loop: s.loop.Fork()} }

// MarshalJSON writes the snapshot in a versioned form that every later release reads.
func (s *Snapshot) MarshalJSON() ([]byte, error) { return loop.Save(s.loop) }

// UnmarshalJSON reads what [Snapshot.MarshalJSON] wrote.
func (s *Snapshot) UnmarshalJSON(data []byte) (err error) {
	s.loop, err = loop.Load(system(), data)
	return err
}

// Memory estimates the memory of a new fork of the snapshot.
func (s *Snapshot) Memory() (m Memory) {
	m.Objects, m.Records = loop.Memory(s.loop)
	return m
}
