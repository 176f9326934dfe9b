package play

import (
	"time"

	"oplab/internal/cluster/observe"
)

// Timeline is the moments that a learner can go back to. The zero value has none.
type Timeline struct {
	// Stops are oldest first, and the last is the present.
	Stops []Stop
	// At is the stop on show.
	At int
	// Shortened is true once the oldest moments have been forgotten.
	Shortened bool
	// MayBranch is false where the step's own cards or rounds decide what happens to the cluster.
	MayBranch bool
	// LastRunning returns the latest stop at which a controller was running, or -1.
	LastRunning func(controller string) int
}

// InPast reports whether the screen shows an earlier moment.
func (t Timeline) InPast() bool { return t.At < len(t.Stops)-1 }

// Stop is one moment. Entry is what had just happened, or nil if that was nothing of note.
type Stop struct {
	At    time.Time
	Entry *observe.Entry
}

// Inspection is a place in the inspector: a target, and its tab or filter.
type Inspection struct{ Target, Detail string }

// Inspecting returns where the inspector is. It has no Target while it is closed.
func (s Screen) Inspecting() Inspection {
	if len(s.Inspected) == 0 || !s.MayInspect {
		return Inspection{}
	}
	return s.Inspected[len(s.Inspected)-1]
}
