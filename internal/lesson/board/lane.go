package board

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// Tab says how a kind's tab is drawn in the API server's band.
type Tab string

// A kind is built in, or the API server has learned it from a CRD, or the API server does not serve it.
const (
	BuiltIn Tab = "built-in"
	Custom  Tab = "learned"
	Missing Tab = "missing"
)

// Lane is one top-level object, with its controller and its pods. A kind that has no object yet can have a lane too.
type Lane struct {
	ID   string
	Kind schema.GroupVersionKind
	Tab  Tab
	// Name is empty when there is no object.
	Name string
	// Spare is true for the empty lane that holds the tabs of the built-in kinds.
	Spare bool
	// Current is true for the lane that a small screen shows.
	Current bool
	// Repeat is true when an earlier lane has the same kind.
	Repeat bool
	// Minor is true for a lane that starts folded: a part of an operator's own installation, or one of an operator's
	// secondary kinds that has no object.
	Minor bool
	// Siblings counts the other kinds in the API group, if the group is large enough to share one tab.
	Siblings int
	// Unserved is true for a missing kind that has a CRD, but the CRD serves no version.
	Unserved bool
	// Watched is true if a controller reacts to the kind, even a controller that has no dial.
	Watched bool

	Sheet *Sheet
	// Owned holds the dependents that are drawn. Collapsed only counts the others, for example "3 Services".
	Owned          []Sheet
	Collapsed      []string
	CollapsedCount int
	Refused        *observe.Manifest
	// Fields and Children are the details that a step may ask for.
	Fields   []Field
	Children []Sheet
	// Dial is nil when nothing watches the kind.
	Dial *Dial

	root     *object.Object
	operator *operator
}

// Unowned reports whether the lane has an object, and that object has no owner.
func (l *Lane) Unowned() bool { return l.root != nil && len(l.root.Owners) == 0 }

// revision returns the revision of the lane's object, or of the kind's CRD if there is no object. It returns 0 for a
// minor lane.
func (l *Lane) revision(view observe.View) int64 {
	subject := l.root
	if kind, served := view.Kind(l.Kind.GroupKind().String()); subject == nil && served {
		subject = view.Get(object.ResourceOf[apiextensionsv1.CustomResourceDefinition](), "", kind.Resource.String())
	}
	if subject == nil || l.Minor {
		return 0
	}
	return subject.Revision
}

// isDecision reports whether a journal entry is a decision by this lane's own controller.
func (l *Lane) isDecision(entry observe.Entry) bool {
	return entry.Kind == observe.Acted && l.root != nil && entry.Subject == l.root.UID &&
		(l.Tab == BuiltIn || l.operator != nil && entry.Actor == l.operator.Name)
}

// concerns reports whether a journal entry is about this lane: a decision, a problem with the lane's object, or
// something that happened to the operator's pod.
func (l *Lane) concerns(entry observe.Entry) bool {
	return l.isDecision(entry) ||
		entry.Kind == observe.Problem && l.root != nil && entry.Subject == l.root.UID ||
		l.operator != nil && slices.Contains(l.operator.deployments, entry.Subject)
}
