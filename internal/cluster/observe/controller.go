package observe

import (
	"time"

	"oplab/internal/cluster/object"
)

// Fault is something that happens to every real controller sooner or later.
// Each fault can be injected into a scripted controller, to test it.
type Fault string

// These are the faults.
const (
	// Crash ends the process between two writes of one pass.
	Crash Fault = "crash"
	// StaleRead makes a pass read from a cache that does not have the last write of the previous pass.
	StaleRead Fault = "stale"
	// Conflict makes another client change the object between a read and a write.
	Conflict Fault = "conflict"
	// Duplicate delivers an event again.
	Duplicate Fault = "duplicate"
)

// Faults lists all faults.
var Faults = []Fault{Crash, StaleRead, Conflict, Duplicate}

// Pass is one run of a script's reconcile function.
type Pass struct {
	Controller string     `json:"Controller"`
	Key        object.Ref `json:"Key"`
	At         time.Time  `json:"At"`
	Calls      []Call     `json:"Calls"`
	Failure    string     `json:"Failure"`
	// Missed lists the objects that the script asked for by name, did not find, and did not create.
	Missed []object.Ref `json:"Missed"`
	// Changes counts the calls that changed the cluster or the world outside.
	Changes int `json:"Changes"`
}

// Call is one call that a script made, or one fault that was injected.
type Call struct {
	// Line is the number of the line in the script. It is zero for a fault.
	Line int    `json:"Line"`
	Text string `json:"Text"`
	// Request is the Seq of the write, or zero.
	Request int   `json:"Request"`
	Fault   Fault `json:"Mishap"`
}

// ControllerState is the internal state of one controller.
type ControllerState struct {
	Scripted, Running bool
	// Queue holds the keys that are due, and then the keys that wait for a timer.
	Queue []Queued
	// Reconciles counts the passes since the clock last moved. For a script, it counts only the passes that wrote.
	Reconciles int
	// EnabledFaults lists the faults that are switched on, and Passes holds the latest passes, oldest first.
	// Only a scripted controller has them.
	EnabledFaults []Fault
	Passes        []*Pass
}

// Queued is a key in a work queue.
type Queued struct {
	Key object.Ref
	// At is zero for a key that is due.
	At      time.Time
	Failure string
}
