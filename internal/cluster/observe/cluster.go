package observe

import (
	"time"

	"oplab/internal/cluster/object"
)

// Cluster shows more of a cluster than its API does. None of its methods changes the cluster.
type Cluster interface {
	// View returns the cluster as it is now.
	View() View
	// Objects returns only the objects and their revision. It is cheaper than View.
	Objects() (object.Reader, int64)
	// OutsideWorld returns only the outside world. It is cheaper than View.
	OutsideWorld() Outside
	// Activity grows with each write and each reconcile. While it stays the same, no request has a new response.
	Activity() int64
	// LastEntry returns the Seq of the journal's newest entry.
	LastEntry() int
	// LastRequest returns the Seq of the newest write.
	LastRequest() int
	// LastCommand returns the command that led to the newest write from outside, or nil.
	LastCommand() *object.Command
	// Diagnose tries a write on a copy of the cluster, and so costs about as much as a write.
	Diagnose(*object.Object) Diagnosis
	// May reports whether RBAC gives a permission to a user. The name is in the form that kubectl's --as takes.
	May(user string, p Permission) bool
	// ControllerState returns the work queue of a controller, and the latest passes of a scripted controller.
	ControllerState(controller string) ControllerState
}

// Control changes a cluster in ways that its API cannot.
type Control interface {
	// Record adds an entry to the journal.
	Record(Entry)
	// ClearJournal empties the journal and the list of recent writes, and sets each [Dial.Fixed] to zero.
	ClearJournal()
	// Pause switches off the named built-in controllers and switches on all others, as the controller manager's
	// --controllers flag does. A controller that is switched on again starts by reconciling all of its objects.
	Pause(controllers []string)
	// SetFault turns the injection of a fault on or off for a scripted controller.
	SetFault(controller string, fault Fault, on bool)
	// MoveClock sets the time, and queues the work that is due by then. It runs no controller.
	MoveClock(time.Time)
	// Compact forgets the history of writes, as etcd's compaction does, and drops what was cached for views.
	Compact()
	// Anonymize prepares a copy of a cluster for another person. It forgets what was typed, and signs later tokens
	// with a new secret. Each object keeps its [object.Source].
	Anonymize(tokenSecret string)
}
