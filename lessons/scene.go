package lessons

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types/ref"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// scene is what an expression looks at: a learner's run, and its cluster as it is now.
type scene struct {
	ref.Val
	run *run
	now *observe.View
}

// function is something that an expression can ask of the scene. Only its first few parameters are required.
type function struct {
	required int
	params   []*cel.Type
	result   *cel.Type
	call     func(s scene, args []any) (any, error)
}

func texts(n int) []*cel.Type { return slices.Repeat([]*cel.Type{cel.StringType}, n) }

var functions = map[string]function{
	"get": {1, texts(2), cel.DynType, func(s scene, args []any) (any, error) {
		o := s.find(args)
		if o == nil {
			return nil, fmt.Errorf("%s does not exist", args[0])
		}
		return o.Fields(), nil
	}},
	"found":   {1, texts(2), cel.BoolType, func(s scene, args []any) (any, error) { return s.find(args) != nil, nil }},
	"objects": {1, texts(3), cel.ListType(cel.DynType), scene.objects},
	"serves": {1, texts(1), cel.BoolType, func(s scene, args []any) (any, error) {
		_, served := s.now.Kind(args[0].(string))
		return served, nil
	}},
	"learned": {1, texts(1), cel.BoolType, func(s scene, args []any) (any, error) {
		kind, _ := s.now.Kind(args[0].(string))
		return kind.Custom, nil
	}},
	"ready": {1, []*cel.Type{cel.DynType, cel.StringType}, cel.BoolType, func(_ scene, args []any) (any, error) {
		o := asObject(args[0])
		return o.GetDeletionTimestamp() == nil && object.HasCondition(o.Object, argument(args, 1, "Ready")), nil
	}},
	"isNew": {1, []*cel.Type{cel.DynType}, cel.BoolType, func(s scene, args []any) (any, error) {
		o := asObject(args[0])
		kind, _ := s.now.Kind(o.GroupVersionKind().GroupKind().String())
		return s.run.began.lacks(kind.Resource, o.GetNamespace(), o.GetName(), o.GetUID()), nil
	}},
	"decisions": {1, texts(1), cel.IntType, func(s scene, args []any) (any, error) {
		others := func(e observe.Entry) bool { return e.Kind != observe.Acted || e.Actor != args[0] }
		return len(slices.DeleteFunc(slices.Clone(s.now.Journal), others)), nil
	}},
	"outside": {1, texts(1), cel.ListType(cel.StringType), func(s scene, args []any) (any, error) {
		values := []string{}
		for _, key := range s.now.Outside.Keys(args[0].(string)) {
			values = append(values, s.now.Outside[key])
		}
		return values, nil
	}},
	"may": {3, texts(4), cel.BoolType, func(s scene, args []any) (any, error) {
		kind, namespace := s.locate(args[2].(string), argument(args, 3, metav1.NamespaceDefault))
		allowed := false
		s.run.cluster.Inspect(func(c observe.Cluster) {
			allowed = c.May(args[0].(string), observe.Permission{Verb: args[1].(string), Resource: kind.Resource, Namespace: namespace})
		})
		return allowed, nil
	}},
	"file": {1, texts(1), cel.StringType, func(s scene, args []any) (any, error) {
		data, _ := s.run.ReadFile(args[0].(string)) // One that is missing reads as empty.
		return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), nil
	}},
	"stored": {1, texts(1), cel.DynType, func(s scene, args []any) (any, error) { return s.tryOut(args[0].(string)) }},
	"accepts": {1, texts(1), cel.BoolType, func(s scene, args []any) (any, error) {
		_, err := s.tryOut(args[0].(string))
		if _, known := s.run.lesson.files[inHome(args[0].(string))]; !known {
			return nil, err
		}
		return err == nil, nil
	}},
}

func asObject(value any) *unstructured.Unstructured {
	fields, _ := value.(map[string]any)
	return &unstructured.Unstructured{Object: fields}
}

// argument returns the text at position i, or else a default.
func argument(args []any, i int, otherwise string) string {
	if i < len(args) {
		return args[i].(string)
	}
	return otherwise
}

// locate takes a kind's name and a namespace, and ignores the namespace of a cluster-wide kind.
func (s scene) locate(kindName, namespace string) (observe.Kind, string) {
	kind, _ := s.now.Kind(kindName)
	if !kind.Namespaced {
		namespace = ""
	}
	return kind, namespace
}

func (s scene) find(args []any) *object.Object {
	kindName, name, _ := strings.Cut(args[0].(string), "/")
	kind, namespace := s.locate(kindName, argument(args, 1, metav1.NamespaceDefault))
	return s.now.Get(kind.Resource, namespace, name)
}

func (s scene) objects(args []any) (any, error) {
	selector, err := labels.Parse(argument(args, 1, ""))
	if err != nil {
		return nil, err
	}
	kind, namespace := s.locate(args[0].(string), argument(args, 2, metav1.NamespaceDefault))
	found := []any{}
	for _, o := range s.now.List(kind.Resource, namespace) {
		if selector.Matches(labels.Set(o.Labels)) {
			found = append(found, o.Fields())
		}
	}
	return found, nil
}
