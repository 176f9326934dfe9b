package lessons

import (
	"oplab/internal/lesson/play"
	"oplab/sim"
)

// shared returns the memory that the present cluster may have in common with every other learner's.
func (r *run) shared() sim.Memory {
	if r.loaded {
		return sim.Memory{}
	}
	return r.start.cluster.Memory()
}

func beyond(shared, all sim.Memory) play.Size {
	return play.Size{Present: max(0, all.Objects-shared.Objects), Kept: max(0, all.Records-shared.Records)}
}

func (r *run) Size() play.Size {
	size := beyond(r.shared(), r.cluster.Memory())
	size.Present += r.Bytes()
	size.Kept += r.history.weight() + r.undo.size()
	for _, a := range r.left {
		size.Kept += a.size()
	}
	return size
}

// size is zero for nil.
func (a *attempt) size() int {
	if a == nil {
		return 0
	}
	total := a.clusterBytes + a.history.weight() + a.Undo.size()
	for _, file := range a.Files {
		total += len(file.Data)
	}
	return total
}

// measure notes what an attempt's cluster takes, since that does not change.
func (s *savedStep) measure() {
	if s.Cluster != nil {
		size := beyond(s.shared, s.Cluster.Memory())
		s.clusterBytes = size.Present + size.Kept
	}
}
