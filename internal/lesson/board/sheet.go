package board

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
)

// maxOwnedSheets is how many of an owner's ReplicaSets are drawn.
const maxOwnedSheets = 2

// maxFact limits the length of a sheet's Fact, so that a description or another long text is not chosen.
const maxFact = 48

// Sheet is the picture of one stored object.
type Sheet struct {
	UID string
	object.Ref
	// Fact is the most informative line of the object's spec, and Status is what its controller has reported.
	Fact, Status string
	Deleting     bool
	// NotSimulated has a sentence for each part of the object that the lab does not act on.
	NotSimulated []string
}

// fill adds the dial and the sheets to an open lane. A narrow lane has room for only one sheet, so it shows no
// ReplicaSet.
func (l *Lane) fill(view *observe.View, playing *play.Playing, narrow bool) {
	if l.Spare {
		return
	}
	l.Dial = newDial(view, l, playing)
	l.Unserved = l.Tab == Missing && hasUnservedCRD(view, l.Kind.Kind)
	if l.root == nil {
		return
	}
	l.Sheet = new(sheetOf(view, l.root))
	if l.Tab == Custom {
		l.Sheet.Status = statusOf(l.root)
	}
	tucked := map[string]int{}
	for _, o := range view.Dependents(l.root.UID) {
		switch {
		case o.Kind == "Pod":
		case o.Kind == "ReplicaSet" && !narrow && len(l.Owned) < maxOwnedSheets && hasPods(o):
			sheet := sheetOf(view, o)
			sheet.NotSimulated = nil // A ReplicaSet has its owner's template, so its owner's sheet says the same.
			l.Owned = append(l.Owned, sheet)
		default:
			tucked[o.Kind]++
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(tucked)) {
		l.Collapsed = append(l.Collapsed, words.Count(tucked[kind], kind))
		l.CollapsedCount += tucked[kind]
	}
}

// hasUnservedCRD reports whether a kind has a CRD that serves none of its versions.
func hasUnservedCRD(view *observe.View, kind string) bool {
	isServed := func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Served }
	for _, crd := range object.List[apiextensionsv1.CustomResourceDefinition](view, "") {
		if crd.Spec.Names.Kind == kind && !slices.ContainsFunc(crd.Spec.Versions, isServed) {
			return true
		}
	}
	return false
}

func hasPods(replicaSet *object.Object) bool {
	rs := object.As[appsv1.ReplicaSet](replicaSet)
	return *rs.Spec.Replicas > 0 || rs.Status.Replicas > 0
}

func sheetOf(view *observe.View, o *object.Object) Sheet {
	return Sheet{
		UID:          string(o.UID),
		Ref:          o.Ref(),
		Fact:         factOf(view, o),
		Deleting:     o.Deleting,
		NotSimulated: view.NotSimulated(o),
	}
}

// factOf returns the field that scales an object, or else the first plain value of its spec.
func factOf(view *observe.View, o *object.Object) string {
	if o.Resource == object.ResourceOf[corev1.Pod]() {
		return "image: " + object.As[corev1.Pod](o).Spec.Containers[0].Image
	}
	if o.Resource == object.ResourceOf[corev1.Service]() {
		return destinationOf(view, object.As[corev1.Service](o))
	}
	spec, _ := o.Fields()["spec"].(map[string]any)
	preferred := []string{"replicas", "completions"}
	if crd := object.Get[apiextensionsv1.CustomResourceDefinition](view, "", o.Resource.String()); crd != nil {
		if sub := crd.Spec.Versions[0].Subresources; sub != nil && sub.Scale != nil {
			preferred = []string{strings.TrimPrefix(sub.Scale.SpecReplicasPath, ".spec.")}
		}
	}
	for _, name := range append(preferred, slices.Sorted(maps.Keys(spec))...) {
		switch value := spec[name].(type) {
		case string, int64:
			if fact := fmt.Sprintf("%s: %v", name, value); len(fact) <= maxFact {
				return fact
			}
		}
	}
	return ""
}

func destinationOf(view *observe.View, service *corev1.Service) string {
	var names []string
	selector := labels.SelectorFromSet(service.Spec.Selector)
	for _, pod := range object.List[corev1.Pod](view, service.Namespace) {
		if len(service.Spec.Selector) > 0 && selector.Matches(labels.Set(pod.Labels)) && podstate.Serving(pod) {
			names = append(names, pod.Name)
		}
	}
	return "reaches " + words.Name(names, "pod")
}

// summaryPaths are the fields of a status in which operators put a one-word summary.
var summaryPaths = [][]string{{"phase"}, {"state"}, {"sync", "status"}, {"cluster", "status"}}

func statusOf(o *object.Object) string {
	status, reported := o.Fields()["status"].(map[string]any)
	for _, path := range summaryPaths {
		if word, found, _ := unstructured.NestedString(status, path...); found {
			return word
		}
	}
	if succeeded, found := status["succeeded"].(bool); found {
		if succeeded {
			return "Succeeded"
		}
		return "Failed"
	}
	conditions, _ := status["conditions"].([]any)
	for _, entry := range conditions {
		condition, _ := entry.(map[string]any)
		kind, _ := condition["type"].(string)
		if !strings.HasSuffix(kind, "Ready") && kind != "Available" {
			continue
		}
		if condition["status"] == "True" {
			return "Ready"
		}
		return "Not ready"
	}
	if reported {
		return "Has a status"
	}
	return "No status"
}
