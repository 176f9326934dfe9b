// Package kinds defines the built-in kinds: their defaults, validation, table columns and
// subresources. Upstream keeps these in k8s.io/kubernetes, which cannot be imported.
package kinds

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/generic"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

var specPath = field.NewPath("spec")

// kind describes a built-in kind. Every field may be left out.
type kind[T any] struct {
	clusterScoped bool
	shortNames    []string
	categories    []string
	// validName defaults to a DNS subdomain.
	validName validation.ValidateNameFunc
	// countsGenerations raises metadata.generation with each change outside metadata and status.
	countsGenerations bool
	// createsOnUpdate lets a PUT create the object.
	createsOnUpdate bool
	// needsVersion refuses a PUT that does not say which resourceVersion it replaces.
	needsVersion bool
	// returnsDeleted answers a DELETE with the object instead of a Status.
	returnsDeleted bool
	// keepsStatus stores the status that a new object arrives with.
	keepsStatus bool
	// keepsSpec drops every change to the spec, without an error.
	keepsSpec bool

	defaults func(obj *T)
	// prepare runs before validation. For a new object, old is nil.
	prepare  func(ctx context.Context, obj, old *T)
	validate func(f validate.Field, obj, old *T)
	// prepareStatus and validateStatus take the place of those two in a write to the status subresource.
	prepareStatus  func(ctx context.Context, obj, old *T)
	validateStatus func(f validate.Field, obj, old *T)
	// gracePeriod makes deletion graceful. It returns the period to use, given the period that the client asked for.
	gracePeriod func(obj *T, asked *int64) int64
	// orphansByDefault keeps the object's dependents if a DELETE names no propagation policy.
	orphansByDefault bool

	// selectable lists the field selectors beyond name and namespace.
	selectable func(obj *T) fields.Set
	columns    []column[T]
	// storage is set for a kind whose objects are stored as another kind.
	storage *registry.InMemory
	// extend adds subresources and special verbs, as in namespace.go. A type with a Status gets /status without it.
	extend func(b *builder)
}

// definition is the interface of a built-in kind, whatever its Go type is.
type definition interface{ build() *builder }

func (k kind[T]) build() *builder {
	apiType := object.TypeOf(new(T))
	b := newBuilder(&registry.Resource{
		GroupVersionResource: apiType.Resource, Kind: apiType.Kind.Kind, Singular: strings.ToLower(apiType.Kind.Kind),
		Namespaced: !k.clusterScoped, ShortNames: k.shortNames, Categories: k.categories, Verbs: registry.AllVerbs,
	})
	b.storage = k.storage
	if k.validName == nil {
		k.validName = validation.NameIsDNSSubdomain
	}
	if k.defaults != nil {
		Scheme.AddTypeDefaultingFunc(untyped(new(T)), func(obj any) { k.defaults(obj.(*T)) })
	}
	if k.selectable != nil {
		must(Scheme.AddFieldLabelConversionFunc(apiType.Kind, func(label, value string) (string, string, error) {
			if _, known, _ := k.attributes(untyped(new(T))); !known.Has(label) {
				return "", "", fmt.Errorf("field label not supported: %s", label)
			}
			return label, value, nil
		}))
	}

	whole := newStrategy(k, b.resource.GroupVersion())
	b.serve(&genericregistry.Store{
		NewFunc: func() runtime.Object { return untyped(new(T)) },
		NewListFunc: func() runtime.Object {
			list, err := Scheme.New(b.resource.GroupVersion().WithKind(b.resource.Kind + "List"))
			must(err)
			return list
		},
		CreateStrategy: whole, UpdateStrategy: whole, DeleteStrategy: whole.forDeletion(), ResetFieldsStrategy: whole,
		ReturnDeletedObject: k.returnsDeleted,
		TableConvertor:      table[T](k.columns),
	}, k.attributes, read[T])
	if k.extend != nil {
		k.extend(b)
	}
	if whole.hasStatus {
		b.subresource("status", apiType.Kind, b.rest.Part(statusStrategy[T]{whole}), registry.PartVerbs...)
	}
	return b
}

func (k kind[T]) attributes(obj runtime.Object) (labels.Set, fields.Set, error) {
	info := registry.Meta(obj)
	set := fields.Set{"metadata.name": info.GetName(), "metadata.namespace": info.GetNamespace()}
	if k.selectable != nil {
		set = generic.MergeFieldsSets(set, k.selectable(typed[T](obj)))
	}
	return info.GetLabels(), set, nil
}

func typed[T any](obj runtime.Object) *T   { return any(obj).(*T) }
func untyped[T any](obj *T) runtime.Object { return any(obj).(runtime.Object) }

// must panics on an error. It is used while the built-in kinds are set up, where any error is a bug.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// orDefault fills in a field that was left at its zero value.
func orDefault[V comparable](target *V, value V) {
	var zero V
	if *target == zero {
		*target = value
	}
}
