package observe

import (
	"time"

	"oplab/internal/cluster/object"
)

// Cluster is a look into a cluster, beyond its API. None of its methods changes the cluster.
type Cluster interface {
	View() View
	// Objects is the cheap part of View: the objects and their revision.
	Objects() (object.Reader, int64)
	// OutsideWorld is the other cheap part: the outside world.
	OutsideWorld() Outside
	// Activity grows with each write and each reconcile. While it stays the same, no request has a new answer.
	Activity() int64
	// LastEntry returns the Seq of the journal's newest entry.
	LastEntry() int
	// LastRequest returns the Seq of the newest write.
	LastRequest() int
	// LastCommand returns the command behind the newest write from outside, or nil.
	LastCommand() *object.Command
	// Diagnose tries a write on a copy of the cluster, and so costs about as much as a write.
	Diagnose(*object.Object) Diagnosis
	// May asks RBAC about a user, by the name that --as takes.
	May(user string, p Permission) bool
	ControllerState(controller string) ControllerState
}

// Control changes a cluster in ways that its API cannot.
type Control interface {
	// Record adds an entry to the journal.
	Record(Entry)
	// ClearJournal starts a new journal, and counts gaps from zero.
	ClearJournal()
	// Pause switches off just the named built-in controllers, as the controller manager's --controllers flag
	// does. One that comes back on starts by looking at all its objects.
	Pause(controllers []string)
	// SetFault turns a mishap on or off for a scripted controller.
	SetFault(controller string, mishap Fault, on bool)
	// MoveClock queues what comes due by a time, and runs nothing.
	MoveClock(time.Time)
	// Compact forgets the writes that led here, as etcd does, and what was cached for views.
	Compact()
	// Anonymize makes a copy fit for someone else: it forgets what was typed, and signs its tokens with a new secret.
	// Each object keeps its [object.Source].
	Anonymize(tokenSecret string)
}
