// Package faults decides when to inject a fault into a scripted operator: a crash, a stale read, a conflict or a
// duplicate event. Every real controller meets these sooner or later.
//
// Each point of a reconcile at which a fault could happen is an opportunity for that fault. At each opportunity,
// package scripted asks the operator's [Injector], and carries out the fault if the answer is yes. A fault that is
// enabled is injected again and again. A [Plan] injects faults at numbered opportunities, so a run can be repeated.
//
// An injector is part of a cluster's state, so it is plain data that is forked and saved with the cluster.
package faults

import (
	"errors"

	"oplab/internal/cluster/observe"
)

// ErrCrashed is the error of a reconcile that was ended by an injected [observe.Crash].
var ErrCrashed = errors.New("it was killed between two writes")

var descriptions = map[observe.Fault]string{
	observe.Crash:     "The process is killed before its next write",
	observe.StaleRead: "The cache does not have the last write yet",
	observe.Conflict:  "Someone else changes the object first",
	observe.Duplicate: "The same event arrives again",
}

// Describe returns the sentence that tells a learner what an injected fault did.
func Describe(fault observe.Fault) string { return descriptions[fault] }
