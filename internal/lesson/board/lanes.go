package board

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// Tab is how a kind stands on the shelf.
type Tab string

// The kinds of tab.
const (
	BuiltIn Tab = "built-in"
	Learned Tab = "learned"
	Missing Tab = "missing"
)

// Lane is one owning object, or a kind that has none yet, with what acts on it and what it runs.
type Lane struct {
	ID   string
	Kind schema.GroupVersionKind
	Tab  Tab
	// Name is empty when there is no object.
	Name string
	// Spare marks the empty lane that holds the built-in tabs, and Current the one for a small screen.
	Spare, Current bool
	// Repeat is true when an earlier lane has the same kind.
	Repeat bool
	// Minor marks a lane that starts folded away: part of an operator's own installation, or an operator's kind with no object.
	Minor bool
	// Siblings counts the other kinds of its API group, if that is large enough to fold into one tab.
	Siblings int
	// Unserved is true of a missing kind that has a CRD, with every version switched off.
	Unserved bool
	// Watched is true if a controller reacts to the kind, even one that has no dial.
	Watched bool

	Sheet *Sheet
	// Owned are drawn, and Tucked only counted: "3 Services".
	Owned       []Sheet
	Tucked      []string
	TuckedCount int
	Refused     *observe.Manifest
	// Fields and Children are the closer look that a step may ask for.
	Fields   []Field
	Children []Sheet
	// Dial is nil when nothing watches the kind.
	Dial *Dial

	root     *object.Object
	operator *operator
}

// workloads are the built-in kinds that get a lane.
var workloads = []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "CronJob", "Job", "Pod"}

// builtInKinds returns the workloads, and any other built-in kind of which a step names an object.
func builtInKinds(view *observe.View, only []string) []string {
	kinds := slices.Clone(workloads)
	for _, entry := range only {
		name, _, named := strings.Cut(entry, "/")
		if kind, served := view.Kind(name); named && served && !kind.Custom && !slices.Contains(kinds, kind.Kind) {
			kinds = append(kinds, kind.Kind)
		}
	}
	return kinds
}

// Unowned reports whether the lane's object belongs to nothing.
func (l *Lane) Unowned() bool { return l.root != nil && len(l.root.Owners) == 0 }

func lanes(view *observe.View, only []string, refused []observe.Manifest) []*Lane {
	operators := installedOperators(view)
	var found []*Lane
	add := func(lane Lane) *Lane {
		if !inFocus(only, lane.Kind.Kind, lane.Name) {
			return nil
		}
		lane.Repeat = slices.ContainsFunc(found, func(l *Lane) bool { return l.Kind.GroupKind() == lane.Kind.GroupKind() })
		// A kind's first lane keeps its ID while it goes from missing to learned to having an object.
		if lane.ID = strings.ToLower(lane.Kind.GroupKind().String()); lane.Repeat || lane.Tab == BuiltIn {
			lane.ID = string(lane.root.UID)
		}
		if i := slices.IndexFunc(operators, func(o *operator) bool { return o.Kind.GroupKind() == lane.Kind.GroupKind() }); i >= 0 {
			lane.operator = operators[i]
		}
		found = append(found, &lane)
		return &lane
	}
	ofKind := func(kind schema.GroupVersionKind, tab Tab) *Lane {
		if i := slices.IndexFunc(found, func(l *Lane) bool { return l.Kind.GroupKind() == kind.GroupKind() }); i >= 0 {
			return found[i]
		}
		return add(Lane{Kind: kind, Tab: tab})
	}

	for _, name := range builtInKinds(view, only) {
		kind, _ := view.Kind(name)
		for _, root := range view.List(kind.Resource, "") {
			named := slices.Contains(only, kind.Kind+"/"+root.Name)
			if named || slices.Contains(workloads, name) && root.Controller() == nil && !strings.HasPrefix(root.Namespace, "kube-") && !partOf(operators, root) {
				add(Lane{Kind: kind.GroupVersionKind, Tab: BuiltIn, Name: root.Name, root: root, Minor: !named && atHome(operators, root)})
			}
		}
	}
	for _, group := range learnedGroups(view) {
		folds, before := len(only) == 0 && len(group) > maxUnfoldedKinds, len(found)
		for _, kind := range group {
			for _, root := range view.List(kind.Resource, "") {
				// OLM's copies stand for an object that has a lane already.
				if (len(root.Owners) == 0 || len(only) > 0) && root.Labels["olm.copiedFrom"] == "" {
					add(Lane{Kind: kind.GroupVersionKind, Tab: Learned, Name: root.Name, root: root, Watched: view.Watched[kind.Resource]})
				}
			}
			if folds {
				continue
			}
			if lane := ofKind(kind.GroupVersionKind, Learned); lane != nil && lane.root == nil && len(only) == 0 {
				lane.Minor = cameWith(view, operators, kind)
			}
		}
		if folds && len(found) == before {
			main := slices.IndexFunc(group, func(k observe.Kind) bool {
				return slices.ContainsFunc(operators, func(o *operator) bool { return o.Main && o.Kind.GroupKind() == k.GroupKind() })
			})
			ofKind(group[max(0, main)].GroupVersionKind, Learned).Minor = main < 0
		}
		for _, lane := range found[before:] {
			if folds {
				lane.Siblings = len(group) - 1
			}
		}
	}
	for _, o := range operators {
		if _, served := view.Kind(o.Kind.GroupKind().String()); o.Main && !served && len(o.pods)+len(o.deployments) > 0 {
			ofKind(o.Kind, Missing)
		}
	}
	for _, manifest := range refused {
		kind, served := view.Kind(manifest.Kind.GroupKind().String())
		if served && (!kind.Custom || view.Get(kind.Resource, manifest.Namespace, manifest.Name) != nil) {
			continue
		}
		if lane := ofKind(manifest.Kind, Missing); lane != nil && lane.root == nil {
			lane.Refused = &manifest
		}
	}
	// A kind that the step is about has its empty slot on the shelf from the start.
	for _, name := range only {
		_, served := view.Kind(name)
		if !served && !strings.Contains(name, "/") && !slices.ContainsFunc(found, func(l *Lane) bool { return l.Kind.Kind == name }) {
			add(Lane{Kind: schema.GroupVersionKind{Kind: name}, Tab: Missing})
		}
	}
	return found
}

// maxUnfoldedKinds is how many kinds an API group may have and still get a tab for each.
const maxUnfoldedKinds = 3

// learnedGroups returns one version of each learned kind, by API group.
func learnedGroups(view *observe.View) (groups [][]observe.Kind) {
	for _, kind := range view.Kinds {
		i := slices.IndexFunc(groups, func(group []observe.Kind) bool { return group[0].Group == kind.Group })
		switch {
		case !kind.Custom:
		case i < 0:
			groups = append(groups, []observe.Kind{kind})
		case !slices.ContainsFunc(groups[i], func(k observe.Kind) bool { return k.Resource == kind.Resource }):
			groups[i] = append(groups[i], kind)
		}
	}
	return groups
}

func inFocus(only []string, kind, name string) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(entry string) bool {
		wantedKind, wantedName, named := strings.Cut(entry, "/")
		return strings.EqualFold(wantedKind, kind) && (!named || wantedName == name)
	})
}

// written returns the revision of the lane's object, or of its CRD while it has none.
func (l *Lane) written(view observe.View) int64 {
	subject := l.root
	if kind, served := view.Kind(l.Kind.GroupKind().String()); subject == nil && served {
		subject = view.Get(object.ResourceOf[apiextensionsv1.CustomResourceDefinition](), "", kind.Resource.String())
	}
	if subject == nil || l.Minor {
		return 0
	}
	return subject.Revision
}

// plays reports whether an entry is a decision of this lane's own controller.
func (l *Lane) plays(entry observe.Entry) bool {
	return entry.Kind == observe.Acted && l.root != nil && entry.Subject == l.root.UID &&
		(l.Tab == BuiltIn || l.operator != nil && entry.Actor == l.operator.Name)
}

// concerns is also true of faults in the lane, and of what befalls its operator's pod.
func (l *Lane) concerns(entry observe.Entry) bool {
	return l.plays(entry) ||
		entry.Kind == observe.Problem && l.root != nil && entry.Subject == l.root.UID ||
		l.operator != nil && slices.Contains(l.operator.deployments, entry.Subject)
}
