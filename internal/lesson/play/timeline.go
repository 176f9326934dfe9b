package play

import (
	"time"

	"oplab/internal/cluster/observe"
)

// Timeline lists the moments that a learner can rewind to. The zero value has none.
type Timeline struct {
	// Stops are oldest first, and the last is the present.
	Stops []Stop
	// At is the index of the stop that is shown.
	At int
	// Shortened is true once the oldest moments have been dropped.
	Shortened bool
	// MayBranch is true if the learner may continue from an earlier stop. It is false in a step whose cards, rounds
	// or prediction decide what happens to the cluster.
	MayBranch bool
	// LastRunning returns the latest stop at which a controller was running, or -1.
	LastRunning func(controller string) int
}

// InPast reports whether the screen shows an earlier moment.
func (t Timeline) InPast() bool { return t.At < len(t.Stops)-1 }

// Stop is one moment. Entry is what had just happened, or nil if the board mentions nothing at that moment.
type Stop struct {
	At    time.Time
	Entry *observe.Entry
}

// Inspection is a place in the inspector: a target, and its tab or filter.
type Inspection struct{ Target, Detail string }

// Inspecting returns what the inspector shows. The Target is empty while the inspector is closed.
func (s Screen) Inspecting() Inspection {
	if len(s.Inspected) == 0 || !s.MayInspect {
		return Inspection{}
	}
	return s.Inspected[len(s.Inspected)-1]
}
