package observe

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Decision is a reconciler's description of one pass, in words that are short enough for a dial.
type Decision struct {
	// Want is the desired state, and See is the actual state: "3 pods", "2 pods".
	Want string `json:"Want"`
	See  string `json:"See"`
	// Do is the step taken: "add 1", "wait" or "nothing".
	Do string `json:"Do"`
	// Did finishes the sentence "so it ...". It is empty if the pass took no action.
	Did string `json:"Did"`
	// Write names the pass's main request: "create shop-5d8f-x7k2p".
	Write string `json:"Write"`
}

// Acted reports whether the controller took an action to reach the desired state.
func (d Decision) Acted() bool { return d.Did != "" }

// EntryKind says what sort of thing happened.
type EntryKind string

// These are the kinds of journal entries.
const (
	// Action is a command that the learner ran.
	Action EntryKind = "action"
	// Acted is a decision in which a controller took an action.
	Acted EntryKind = "decision"
	// Problem is something that went wrong, such as a crash, a refused request or a pod that no node can take.
	Problem EntryKind = "fault"
)

// Entry is one line of a cluster's journal.
type Entry struct {
	// Seq rises by one with each entry.
	Seq  int       `json:"Seq"`
	At   time.Time `json:"At"`
	Kind EntryKind `json:"Kind"`
	// Actor is a controller's name, or the name of the object that has a problem.
	Actor string `json:"Actor"`
	// Subject is the topmost owner of the object that the entry is about. It is empty for an [Action].
	Subject types.UID `json:"Subject"`
	// Text is the command of an [Action]. For a [Problem], it follows Actor in a sentence.
	Text string `json:"Text"`
	// Label is a word or two that name a [Problem].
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
