package observe

import (
	"time"

	"oplab/internal/cluster/object"
)

// Fault is something that befalls every real controller sooner or later. A scripted one can be tested against each.
type Fault string

// The mishaps.
const (
	// Crash ends the process between two writes of one pass.
	Crash Fault = "crash"
	// StaleRead has a pass read a cache that lacks the writes of the pass before.
	StaleRead Fault = "stale"
	// Conflict has someone else change the object between a read and a write.
	Conflict Fault = "conflict"
	// Duplicate delivers an event again.
	Duplicate Fault = "duplicate"
)

// Faults lists them all.
var Faults = []Fault{Crash, StaleRead, Conflict, Duplicate}

// Pass is one run of a script's reconcile function.
type Pass struct {
	Controller string     `json:"Controller"`
	Key        object.Ref `json:"Key"`
	At         time.Time  `json:"At"`
	Calls      []Call     `json:"Calls"`
	Failure    string     `json:"Failure"`
	// Missed is what it asked for by name, and neither found nor made.
	Missed []object.Ref `json:"Missed"`
	// Changes counts the calls that changed the cluster or the world outside.
	Changes int `json:"Changes"`
}

// Call is one thing that a script asked for, or that befell it.
type Call struct {
	// Line is in the script. It is zero for a mishap.
	Line int    `json:"Line"`
	Text string `json:"Text"`
	// Request is the Seq of the write, or zero.
	Request int   `json:"Request"`
	Fault   Fault `json:"Mishap"`
}

// ControllerState is the inside of one controller.
type ControllerState struct {
	Scripted, Running bool
	// Queue holds the keys that are due, and then those that wait for a timer.
	Queue []Queued
	// Reconciles counts its passes since the clock last moved. A script's count only those that wrote.
	Reconciles int
	// On lists the mishaps that are switched on, and Passes the latest, oldest first. Both are for a script alone.
	On     []Fault
	Passes []*Pass
}

// Queued is a key in a work queue.
type Queued struct {
	Key object.Ref
	// At is zero for a key that is due.
	At      time.Time
	Failure string
}
