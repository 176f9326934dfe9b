package observe

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Decision is a reconciler's account of one pass, in words short enough for a dial.
type Decision struct {
	// Want and See are what was asked for and what was found: "3 pods", "2 pods".
	Want, See string
	// Do is the step taken: "add 1", "wait" or "nothing".
	Do string
	// Did finishes the sentence "so it ...", and is empty when the pass repaired nothing.
	Did string
	// Write names the pass's main request: "create shop-5d8f-x7k2p".
	Write string
}

// Acted reports whether the decision closed a gap.
func (d Decision) Acted() bool { return d.Did != "" }

// EntryKind says what sort of thing happened.
type EntryKind string

// The kinds of journal entries.
const (
	// Action is a command that the learner ran.
	Action EntryKind = "action"
	// Acted is a decision that closed a gap.
	Acted EntryKind = "decision"
	// Fault is a crash, a refusal or a pod with nowhere to go.
	Fault EntryKind = "fault"
)

// Entry is one line of a cluster's journal.
type Entry struct {
	// Seq rises by one with each entry.
	Seq  int
	At   time.Time
	Kind EntryKind
	// Actor is a controller's name, or the object at fault.
	Actor string
	// Subject is the topmost owner of what the entry is about. The learner's entries have none.
	Subject types.UID
	// Text is an action's command, or what follows the Actor's name in a sentence about a fault.
	Text string
	// Label is one word for a fault.
	Label    string
	Decision Decision
}

// DialID names one controller's work on one object.
type DialID struct {
	Controller string
	Object     types.UID
}

// Dial is a controller's latest decision about an object.
type Dial struct {
	Decision
	// Fixed counts the decisions that acted since the journal was last cleared.
	Fixed int
}
