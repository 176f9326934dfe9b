package observe

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Decision is a reconciler's account of one pass, in words short enough for a dial.
type Decision struct {
	// Want and See are what was asked for and what was found: "3 pods", "2 pods".
	Want string `json:"Want"`
	See  string `json:"See"`
	// Do is the step taken: "add 1", "wait" or "nothing".
	Do string `json:"Do"`
	// Did finishes the sentence "so it ...", and is empty when the pass repaired nothing.
	Did string `json:"Did"`
	// Write names the pass's main request: "create shop-5d8f-x7k2p".
	Write string `json:"Write"`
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
	// Problem is a crash, a refusal or a pod with nowhere to go.
	Problem EntryKind = "fault"
)

// Entry is one line of a cluster's journal.
type Entry struct {
	// Seq rises by one with each entry.
	Seq  int       `json:"Seq"`
	At   time.Time `json:"At"`
	Kind EntryKind `json:"Kind"`
	// Actor is a controller's name, or the object at fault.
	Actor string `json:"Actor"`
	// Subject is the topmost owner of what the entry is about. The learner's entries have none.
	Subject types.UID `json:"Subject"`
	// Text is an action's command, or what follows the Actor's name in a sentence about a fault.
	Text string `json:"Text"`
	// Label is one word for a fault.
	Label    string   `json:"Label"`
	Decision Decision `json:"Decision"`
}

// DialID names one controller's work on one object.
type DialID struct {
	Controller string    `json:"Controller"`
	Object     types.UID `json:"Object"`
}

// Dial is a controller's latest decision about an object.
type Dial struct {
	Decision
	// Fixed counts the decisions that acted since the journal was last cleared.
	Fixed int `json:"Fixed"`
}
