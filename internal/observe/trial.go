package observe

import (
	"time"

	"oplab/internal/object"
)

// Mishap is something that befalls every real controller sooner or later. A scripted one can be tested against each.
type Mishap string

// The mishaps.
const (
	// Crash ends the process between two writes of one pass.
	Crash Mishap = "crash"
	// StaleRead has a pass read a cache that lacks the writes of the pass before.
	StaleRead Mishap = "stale"
	// Conflict has someone else change the object between a read and a write.
	Conflict Mishap = "conflict"
	// Duplicate delivers an event again.
	Duplicate Mishap = "duplicate"
)

// Mishaps lists them all.
var Mishaps = []Mishap{Crash, StaleRead, Conflict, Duplicate}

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
	Request int    `json:"Request"`
	Mishap  Mishap `json:"Mishap"`
}

// Workings is the inside of one controller.
type Workings struct {
	Scripted, Running bool
	// Queue holds the keys that are due, and then those that wait for a timer.
	Queue []Queued
	// Reconciles counts its passes since the clock last moved. A script's count only those that wrote.
	Reconciles int
	// On lists the mishaps that are switched on, and Passes the latest, oldest first. Both are for a script alone.
	On     []Mishap
	Passes []*Pass
}

// Queued is a key in a work queue.
type Queued struct {
	Key object.Ref
	// At is zero for a key that is due.
	At      time.Time
	Failure string
}
