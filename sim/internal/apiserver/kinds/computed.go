package kinds

import (
	"context"
	"errors"
	"hash/fnv"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/chance"
)

var errComputed = errors.New("the lab only shows this built-in object, and changes to it are not simulated")

// computed serves a cluster-scoped kind together with objects that are worked out on each read.
// A real control plane creates those objects itself. They are not stored here, so that a cluster stays small.
// They cannot be changed, and a watch does not report them.
type computed[T any] struct {
	registry.REST
	// objects returns new values, which the caller may change.
	objects func(cluster object.Reader) []*T
}

func computing[T any](objects func(object.Reader) []*T) func(*builder) {
	return func(b *builder) { b.endpoint("", b.resource.GroupVersionKind(), computed[T]{b.rest, objects}) }
}

// derivedFrom returns the metadata of a computed object that was created at the same time as source.
func derivedFrom(source metav1.Object, name string) metav1.ObjectMeta {
	seed := fnv.New64a()
	seed.Write([]byte(string(source.GetUID()) + name))
	random := chance.New(seed.Sum64())
	return metav1.ObjectMeta{Name: name, UID: random.UID(), CreationTimestamp: source.GetCreationTimestamp()}
}

// sinceStart returns the metadata of a computed object that is as old as the cluster.
func sinceStart(cluster object.Reader, name string) metav1.ObjectMeta {
	// The namespace kube-system cannot be deleted.
	return derivedFrom(object.Get[corev1.Namespace](cluster, "", metav1.NamespaceSystem), name)
}

// find returns the computed object with a name, or nil. A stored object hides a computed object with its name.
func (c computed[T]) find(ctx context.Context, name string) runtime.Object {
	cluster := registry.From(ctx)
	if cluster.Get(c.DefaultQualifiedResource, "", name) != nil {
		return nil
	}
	for _, obj := range c.objects(cluster) {
		if registry.Meta(untyped(obj)).GetName() == name {
			return untyped(obj)
		}
	}
	return nil
}

func (c computed[T]) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	if obj := c.find(ctx, name); obj != nil {
		return obj, nil
	}
	return c.REST.Get(ctx, name, options)
}

// List puts all the computed objects in the first page.
func (c computed[T]) List(ctx context.Context, options *internalversion.ListOptions) (runtime.Object, error) {
	list, err := c.REST.List(ctx, options)
	if err != nil || options.Continue != "" {
		return list, err
	}
	items, err := meta.ExtractList(list)
	if err != nil {
		return nil, err
	}
	orDefault(&options.LabelSelector, labels.Everything())
	orDefault(&options.FieldSelector, fields.Everything())
	selection := c.PredicateFunc(options.LabelSelector, options.FieldSelector)
	cluster := registry.From(ctx)
	for _, obj := range c.objects(cluster) {
		item := untyped(obj)
		hidden := cluster.Get(c.DefaultQualifiedResource, "", registry.Meta(item).GetName()) != nil
		if matches, _ := selection.Matches(item); matches && !hidden { // A kind's attributes never fail.
			items = append(items, item)
		}
	}
	slices.SortFunc(items, func(a, b runtime.Object) int {
		return strings.Compare(registry.Meta(a).GetName(), registry.Meta(b).GetName())
	})
	return list, meta.SetList(list, items)
}

func (c computed[T]) Create(
	ctx context.Context, obj runtime.Object, validate rest.ValidateObjectFunc, options *metav1.CreateOptions,
) (runtime.Object, error) {
	if name := registry.Meta(obj).GetName(); c.find(ctx, name) != nil {
		return nil, apierrors.NewAlreadyExists(c.DefaultQualifiedResource, name)
	}
	return c.REST.Create(ctx, obj, validate, options)
}

func (c computed[T]) Update(
	ctx context.Context, name string, update rest.UpdatedObjectInfo, validateCreate rest.ValidateObjectFunc,
	validateUpdate rest.ValidateObjectUpdateFunc, mayCreate bool, options *metav1.UpdateOptions,
) (runtime.Object, bool, error) {
	if c.find(ctx, name) != nil {
		return nil, false, apierrors.NewForbidden(c.DefaultQualifiedResource, name, errComputed)
	}
	return c.REST.Update(ctx, name, update, validateCreate, validateUpdate, mayCreate, options)
}

func (c computed[T]) Delete(
	ctx context.Context, name string, validate rest.ValidateObjectFunc, options *metav1.DeleteOptions,
) (runtime.Object, bool, error) {
	if c.find(ctx, name) != nil {
		return nil, false, apierrors.NewForbidden(c.DefaultQualifiedResource, name, errComputed)
	}
	return c.REST.Delete(ctx, name, validate, options)
}
