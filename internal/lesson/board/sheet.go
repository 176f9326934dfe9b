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

// maxFact keeps a description, or any other long text, from being taken for the fact.
const maxFact = 48

// Sheet is a stored object.
type Sheet struct {
	UID string
	object.Ref
	// Fact is the most telling line of its spec, and Status what its controller has reported.
	Fact, Status string
	Deleting     bool
}

// fill draws no ReplicaSet in a narrow lane, where there is room for one sheet.
func (l *Lane) fill(view *observe.View, playing *play.Playing, narrow bool) {
	if l.Spare {
		return
	}
	l.Dial = l.dial(view, playing)
	l.Unserved = l.Tab == Missing && slices.ContainsFunc(object.List[apiextensionsv1.CustomResourceDefinition](view, ""),
		func(crd *apiextensionsv1.CustomResourceDefinition) bool {
			return crd.Spec.Names.Kind == l.Kind.Kind && !slices.ContainsFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Served })
		})
	if l.root == nil {
		return
	}
	l.Sheet = new(sheetOf(view, l.root))
	if l.Tab == Learned {
		l.Sheet.Status = statusOf(l.root)
	}
	tucked := map[string]int{}
	for _, o := range view.Dependents(l.root.UID) {
		switch {
		case o.Kind == "Pod":
		case o.Kind == "ReplicaSet" && !narrow && len(l.Owned) < maxOwnedSheets && hasPods(o):
			l.Owned = append(l.Owned, sheetOf(view, o))
		default:
			tucked[o.Kind]++
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(tucked)) {
		l.Tucked = append(l.Tucked, words.Count(tucked[kind], kind))
		l.TuckedCount += tucked[kind]
	}
}

func hasPods(replicaSet *object.Object) bool {
	rs := object.As[appsv1.ReplicaSet](replicaSet)
	return *rs.Spec.Replicas > 0 || rs.Status.Replicas > 0
}

func sheetOf(view *observe.View, o *object.Object) Sheet {
	return Sheet{UID: string(o.UID), Ref: o.Ref(), Fact: factOf(view, o), Deleting: o.Deleting}
}

// factOf prefers the field that scales the object, and otherwise takes the spec's first plain value.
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
	for _, pod := range object.List[corev1.Pod](view, service.Namespace) {
		if len(service.Spec.Selector) > 0 && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) && podstate.Serving(pod) {
			names = append(names, pod.Name)
		}
	}
	return "reaches " + words.Name(names, "pod")
}

// verdicts are the places where operators put one word for how an object is doing.
var verdicts = [][]string{{"phase"}, {"state"}, {"sync", "status"}, {"cluster", "status"}}

func statusOf(o *object.Object) string {
	status, reported := o.Fields()["status"].(map[string]any)
	for _, path := range verdicts {
		if word, found, _ := unstructured.NestedString(status, path...); found {
			return word
		}
	}
	if succeeded, said := status["succeeded"].(bool); said {
		return map[bool]string{true: "Succeeded", false: "Failed"}[succeeded]
	}
	conditions, _ := status["conditions"].([]any)
	for _, entry := range conditions {
		condition, _ := entry.(map[string]any)
		if kind, _ := condition["type"].(string); strings.HasSuffix(kind, "Ready") || kind == "Available" {
			return map[bool]string{true: "Ready", false: "Not ready"}[condition["status"] == "True"]
		}
	}
	return map[bool]string{true: "Has a status", false: "No status"}[reported]
}
