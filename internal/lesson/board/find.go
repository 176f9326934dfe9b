package board

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// workloads are the built-in kinds that get a lane.
var workloads = []string{
	"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "CronJob", "Job", "Pod",
}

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

// findLanes returns every lane, open or folded. If only is not empty, it names the kinds and objects to show.
// refused holds the manifests that the API server has refused.
func findLanes(view *observe.View, only []string, refused []observe.Manifest) []*Lane {
	f := laneFinder{view: view, only: only, operators: installedOperators(view)}
	f.addBuiltIn()
	for _, group := range customKindsByGroup(view) {
		f.addGroup(group)
	}
	f.addOperatorsWithoutCRD()
	f.addRefused(refused)
	f.addUnservedFocus()
	return f.lanes
}

// laneFinder collects the lanes of one board.
type laneFinder struct {
	view      *observe.View
	only      []string
	operators []*operator
	lanes     []*Lane
}

// add adds a lane and returns it. It returns nil if the step does not focus on the lane.
func (f *laneFinder) add(lane Lane) *Lane {
	if !inFocus(f.only, lane.Kind.Kind, lane.Name) {
		return nil
	}
	kind := lane.Kind.GroupKind()
	lane.Repeat = f.firstOfKind(kind) != nil
	if lane.Repeat || lane.Tab == BuiltIn {
		lane.ID = string(lane.root.UID)
	} else {
		// A kind's first lane keeps the same ID when the kind gets its CRD, and when it gets its first object.
		lane.ID = strings.ToLower(kind.String())
	}
	if i := slices.IndexFunc(f.operators, func(o *operator) bool { return o.Kind.GroupKind() == kind }); i >= 0 {
		lane.operator = f.operators[i]
	}
	f.lanes = append(f.lanes, &lane)
	return &lane
}

func (f *laneFinder) firstOfKind(kind schema.GroupKind) *Lane {
	for _, lane := range f.lanes {
		if lane.Kind.GroupKind() == kind {
			return lane
		}
	}
	return nil
}

// ensureKind returns the first lane of a kind. If there is none, it adds a lane without an object.
func (f *laneFinder) ensureKind(kind schema.GroupVersionKind, tab Tab) *Lane {
	if lane := f.firstOfKind(kind.GroupKind()); lane != nil {
		return lane
	}
	return f.add(Lane{Kind: kind, Tab: tab})
}

// addBuiltIn adds a lane for each top-level workload, and for each built-in object that the step names.
func (f *laneFinder) addBuiltIn() {
	for _, name := range builtInKinds(f.view, f.only) {
		kind, _ := f.view.Kind(name)
		isWorkload := slices.Contains(workloads, name)
		for _, root := range f.view.List(kind.Resource, "") {
			named := slices.Contains(f.only, kind.Kind+"/"+root.Name)
			if named || isWorkload && f.isTopLevel(root) {
				minor := !named && inOperatorNamespace(f.operators, root)
				f.add(Lane{Kind: kind.GroupVersionKind, Tab: BuiltIn, Name: root.Name, root: root, Minor: minor})
			}
		}
	}
}

// isTopLevel reports whether a workload has no controller, and belongs to neither Kubernetes nor an operator.
func (f *laneFinder) isTopLevel(workload *object.Object) bool {
	if workload.Controller() != nil || strings.HasPrefix(workload.Namespace, "kube-") {
		return false
	}
	return !isOperatorWorkload(f.operators, workload)
}

// addGroup adds the lanes for the custom kinds of one API group. In a large group, the kinds that have no object get
// no lane.
func (f *laneFinder) addGroup(group []observe.Kind) {
	if len(f.only) > 0 || len(group) <= maxUnfoldedKinds {
		for _, kind := range group {
			f.addCustomObjects(kind)
			lane := f.ensureKind(kind.GroupVersionKind, Custom)
			if lane != nil && lane.root == nil && len(f.only) == 0 {
				lane.Minor = isSecondaryKind(f.view, f.operators, kind)
			}
		}
		return
	}

	before := len(f.lanes)
	for _, kind := range group {
		f.addCustomObjects(kind)
	}
	if len(f.lanes) == before {
		// The group has no objects, so one kind represents it.
		main := slices.IndexFunc(group, f.isMainKind)
		lane := f.ensureKind(group[max(0, main)].GroupVersionKind, Custom)
		lane.Minor = main < 0
	}
	for _, lane := range f.lanes[before:] {
		lane.Siblings = len(group) - 1
	}
}

func (f *laneFinder) isMainKind(kind observe.Kind) bool {
	return slices.ContainsFunc(f.operators, func(o *operator) bool {
		return o.Main && o.Kind.GroupKind() == kind.GroupKind()
	})
}

func (f *laneFinder) addCustomObjects(kind observe.Kind) {
	for _, root := range f.view.List(kind.Resource, "") {
		if len(root.Owners) > 0 && len(f.only) == 0 {
			continue
		}
		if root.Labels["olm.copiedFrom"] != "" {
			continue // OLM copied this object from another object, which has a lane already.
		}
		f.add(Lane{
			Kind:    kind.GroupVersionKind,
			Tab:     Custom,
			Name:    root.Name,
			Watched: f.view.Watched[kind.Resource],
			root:    root,
		})
	}
}

// addOperatorsWithoutCRD adds a lane for each installed operator whose main kind is not served.
func (f *laneFinder) addOperatorsWithoutCRD() {
	for _, o := range f.operators {
		if !o.Main || len(o.pods)+len(o.deployments) == 0 {
			continue
		}
		if _, served := f.view.Kind(o.Kind.GroupKind().String()); !served {
			f.ensureKind(o.Kind, Missing)
		}
	}
}

// addRefused shows each refused manifest of a custom or unknown kind, unless the kind's lane has an object.
func (f *laneFinder) addRefused(refused []observe.Manifest) {
	for _, manifest := range refused {
		kind, served := f.view.Kind(manifest.Kind.GroupKind().String())
		if served && (!kind.Custom || f.view.Get(kind.Resource, manifest.Namespace, manifest.Name) != nil) {
			continue
		}
		if lane := f.ensureKind(manifest.Kind, Missing); lane != nil && lane.root == nil {
			lane.Refused = &manifest
		}
	}
}

// addUnservedFocus adds an empty lane for each kind that the step focuses on, but that is not served yet.
func (f *laneFinder) addUnservedFocus() {
	for _, name := range f.only {
		if _, served := f.view.Kind(name); served || strings.Contains(name, "/") {
			continue
		}
		if !slices.ContainsFunc(f.lanes, func(l *Lane) bool { return l.Kind.Kind == name }) {
			f.add(Lane{Kind: schema.GroupVersionKind{Kind: name}, Tab: Missing})
		}
	}
}

// maxUnfoldedKinds is the largest number of kinds for which an API group still gets one tab for each kind.
const maxUnfoldedKinds = 3

// customKindsByGroup returns one version of each custom kind, by API group.
func customKindsByGroup(view *observe.View) (groups [][]observe.Kind) {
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
