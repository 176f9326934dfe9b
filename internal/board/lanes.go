package board

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/object"
	"oplab/internal/observe"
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
	// Repeat is true when an earlier lane has the same kind, and so its tab and its operator's pod.
	Repeat bool

	Sheet *Sheet
	// Owned are drawn, and Tucked only counted: "3 Services".
	Owned       []Sheet
	Tucked      []string
	TuckedCount int
	Refused     *observe.Manifest
	// Dial is nil when nothing watches the kind.
	Dial *Dial

	root     *object.Object
	operator *operator
}

// operator is a catalog operator, as far as it is installed.
type operator struct {
	observe.Operator
	pods        []*corev1.Pod
	deployments []types.UID
}

// workloads are the built-in kinds that get a lane.
var workloads = []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "CronJob", "Job", "Pod"}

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

	for _, name := range workloads {
		kind, _ := view.Kind(name)
		for _, root := range view.List(kind.Resource, "") {
			if root.Controller() == nil && !strings.HasPrefix(root.Namespace, "kube-") && !partOf(operators, root) {
				add(Lane{Kind: kind.GroupVersionKind, Tab: BuiltIn, Name: root.Name, root: root})
			}
		}
	}
	seen := map[schema.GroupResource]bool{}
	for _, kind := range view.Kinds {
		if !kind.Learned || seen[kind.Resource] {
			continue
		}
		seen[kind.Resource] = true
		for _, root := range view.List(kind.Resource, "") {
			if root.Controller() == nil {
				add(Lane{Kind: kind.GroupVersionKind, Tab: Learned, Name: root.Name, root: root})
			}
		}
		ofKind(kind.GroupVersionKind, Learned)
	}
	for _, o := range operators {
		if len(o.pods)+len(o.deployments) > 0 {
			ofKind(o.Kind, Missing)
		}
	}
	for _, manifest := range refused {
		kind, served := view.Kind(manifest.Kind.GroupKind().String())
		if served && (!kind.Learned || view.Get(kind.Resource, manifest.Namespace, manifest.Name) != nil) {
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

func inFocus(only []string, kind, name string) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(entry string) bool {
		wantedKind, wantedName, named := strings.Cut(entry, "/")
		return strings.EqualFold(wantedKind, kind) && (!named || wantedName == name)
	})
}

func installedOperators(view *observe.View) []*operator {
	var operators []*operator
	for _, known := range view.Operators {
		o := &operator{Operator: known}
		for _, pod := range object.List[corev1.Pod](view, "") {
			if slices.ContainsFunc(pod.Spec.Containers, o.Image.RunsIn) {
				o.pods = append(o.pods, pod)
			}
		}
		for _, d := range object.List[appsv1.Deployment](view, "") {
			if slices.ContainsFunc(d.Spec.Template.Spec.Containers, o.Image.RunsIn) {
				o.deployments = append(o.deployments, d.UID)
			}
		}
		operators = append(operators, o)
	}
	return operators
}

// partOf reports whether an object is an operator's own, and so drawn in the lane of the kind that it operates.
func partOf(operators []*operator, o *object.Object) bool {
	return slices.ContainsFunc(operators, func(op *operator) bool {
		return slices.Contains(op.deployments, o.UID) || slices.ContainsFunc(op.pods, func(pod *corev1.Pod) bool { return pod.UID == o.UID })
	})
}

// written returns the revision of the lane's object, or of its CRD while it has none.
func (l *Lane) written(view observe.View) int64 {
	subject := l.root
	if kind, served := view.Kind(l.Kind.GroupKind().String()); subject == nil && served {
		subject = view.Get(object.ResourceOf[apiextensionsv1.CustomResourceDefinition](), "", kind.Resource.String())
	}
	if subject == nil {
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
		entry.Kind == observe.Fault && l.root != nil && entry.Subject == l.root.UID ||
		l.operator != nil && slices.Contains(l.operator.deployments, entry.Subject)
}
