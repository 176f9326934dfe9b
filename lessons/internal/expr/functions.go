package expr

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

// function is something that an expression can ask about the cluster.
type function struct {
	// required is how many of params a call must give. The others are optional.
	required int
	params   []*cel.Type
	result   *cel.Type
	call     func(cluster, arguments) (any, error)
}

var functions = map[string]function{
	"get":       {1, stringParams(2), cel.DynType, cluster.get},
	"found":     {1, stringParams(2), cel.BoolType, cluster.found},
	"objects":   {1, stringParams(3), cel.ListType(cel.DynType), cluster.objects},
	"serves":    {1, stringParams(1), cel.BoolType, cluster.serves},
	"learned":   {1, stringParams(1), cel.BoolType, cluster.learned},
	"ready":     {1, []*cel.Type{cel.DynType, cel.StringType}, cel.BoolType, cluster.ready},
	"isNew":     {1, []*cel.Type{cel.DynType}, cel.BoolType, cluster.isNew},
	"decisions": {1, stringParams(1), cel.IntType, cluster.decisions},
	"outside":   {1, stringParams(1), cel.ListType(cel.StringType), cluster.outside},
	"may":       {3, stringParams(4), cel.BoolType, cluster.may},
	"file":      {1, stringParams(1), cel.StringType, cluster.file},
	"stored":    {1, stringParams(1), cel.DynType, cluster.stored},
	"accepts":   {1, stringParams(1), cel.BoolType, cluster.accepts},
}

func stringParams(n int) []*cel.Type { return slices.Repeat([]*cel.Type{cel.StringType}, n) }

// arguments are the values that an author passed to a function. CEL has already checked their types.
type arguments []any

func (a arguments) text(i int) string { return a[i].(string) }

// textOr returns an optional argument, or a default if the call left it out.
func (a arguments) textOr(i int, otherwise string) string {
	if i < len(a) {
		return a.text(i)
	}
	return otherwise
}

func (a arguments) object(i int) *unstructured.Unstructured {
	fields, _ := a[i].(map[string]any)
	return &unstructured.Unstructured{Object: fields}
}

// cluster is the value of the variable @cluster. It embeds a CEL value only so that CEL passes it on unchanged.
type cluster struct {
	ref.Val
	view  *observe.View
	world World
}

// locate looks up a kind by name. It returns the namespace too, or "" if the kind is cluster-scoped.
func (c cluster) locate(kindName, namespace string) (observe.Kind, string) {
	kind, _ := c.view.Kind(kindName)
	if !kind.Namespaced {
		namespace = ""
	}
	return kind, namespace
}

// find takes KIND/NAME and an optional namespace. It returns nil if there is no such object.
func (c cluster) find(args arguments) *object.Object {
	kindName, name, _ := strings.Cut(args.text(0), "/")
	kind, namespace := c.locate(kindName, args.textOr(1, metav1.NamespaceDefault))
	return c.view.Get(kind.Resource, namespace, name)
}

func (c cluster) get(args arguments) (any, error) {
	o := c.find(args)
	if o == nil {
		return nil, fmt.Errorf("%s does not exist", args[0])
	}
	return o.Fields(), nil
}

func (c cluster) found(args arguments) (any, error) { return c.find(args) != nil, nil }

// objects takes a kind, an optional label selector and an optional namespace.
func (c cluster) objects(args arguments) (any, error) {
	selector, err := labels.Parse(args.textOr(1, ""))
	if err != nil {
		return nil, err
	}
	kind, namespace := c.locate(args.text(0), args.textOr(2, metav1.NamespaceDefault))
	found := []any{}
	for _, o := range c.view.List(kind.Resource, namespace) {
		if selector.Matches(labels.Set(o.Labels)) {
			found = append(found, o.Fields())
		}
	}
	return found, nil
}

func (c cluster) serves(args arguments) (any, error) {
	_, served := c.view.Kind(args.text(0))
	return served, nil
}

// learned reports whether a CRD defines a kind.
func (c cluster) learned(args arguments) (any, error) {
	kind, _ := c.view.Kind(args.text(0))
	return kind.Custom, nil
}

// ready takes an object and an optional condition type. An object that is being deleted is never ready.
func (cluster) ready(args arguments) (any, error) {
	o := args.object(0)
	return o.GetDeletionTimestamp() == nil && object.HasCondition(o.Object, args.textOr(1, "Ready")), nil
}

func (c cluster) isNew(args arguments) (any, error) {
	o := args.object(0)
	kind, _ := c.view.Kind(o.GroupVersionKind().GroupKind().String())
	return c.world.IsNew(kind.Resource, o.GetNamespace(), o.GetName(), o.GetUID()), nil
}

// decisions counts the reconciles in which a controller has changed something during the step.
func (c cluster) decisions(args arguments) (any, error) {
	count := 0
	for _, entry := range c.view.Journal {
		if entry.Kind == observe.Acted && entry.Actor == args.text(0) {
			count++
		}
	}
	return count, nil
}

// outside returns the values in the cluster's outside world whose keys have a prefix.
func (c cluster) outside(args arguments) (any, error) {
	values := []string{}
	for _, key := range c.view.Outside.Keys(args.text(0)) {
		values = append(values, c.view.Outside[key])
	}
	return values, nil
}

// may takes a user, a verb, a kind and an optional namespace.
func (c cluster) may(args arguments) (any, error) {
	kind, namespace := c.locate(args.text(2), args.textOr(3, metav1.NamespaceDefault))
	permission := observe.Permission{Verb: args.text(1), Resource: kind.Resource, Namespace: namespace}
	return c.world.May(args.text(0), permission), nil
}

// file returns a learner's file without the byte order mark and carriage returns that some editors add.
// A missing file reads as empty.
func (c cluster) file(args arguments) (any, error) {
	text := strings.TrimPrefix(string(c.world.LearnerFile(args.text(0))), "\ufeff")
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}
