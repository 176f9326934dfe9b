package object

import (
	"fmt"
	"reflect"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

// Reader looks objects up, as an informer's cache does. Lists are sorted by namespace and name.
type Reader interface {
	// Get returns nil when there is no such object.
	Get(resource schema.GroupResource, namespace, name string) *Object
	// List spans all namespaces when namespace is empty.
	List(resource schema.GroupResource, namespace string) []*Object
	// Dependents returns the objects that name owner in an owner reference.
	Dependents(owner types.UID) []*Object
}

// Custom is implemented by the Go types of kinds that client-go does not know.
type Custom interface {
	CustomKind() schema.GroupVersionKind
}

// Type is the kind and the resource that a Go type has in the API.
type Type struct {
	Kind     schema.GroupVersionKind
	Resource schema.GroupVersionResource
}

var knownTypes sync.Map

var builtIn = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(s))
	utilruntime.Must(apiextensionsv1.AddToScheme(s))
	utilruntime.Must(apiregistrationv1.AddToScheme(s))
	return s
})

// TypeOf takes a pointer to a built-in or [Custom] type, and panics on anything else.
func TypeOf(value any) Type {
	goType := reflect.TypeOf(value)
	if known, ok := knownTypes.Load(goType); ok {
		return known.(Type)
	}
	var found Type
	if custom, ok := value.(Custom); ok {
		found.Kind = custom.CustomKind()
	} else if kinds, _, err := builtIn().ObjectKinds(value.(runtime.Object)); err == nil {
		found.Kind = kinds[0]
	} else {
		panic(fmt.Sprintf("%T is not an API type", value))
	}
	found.Resource, _ = meta.UnsafeGuessKindToResource(found.Kind)
	knownTypes.Store(goType, found)
	return found
}

// ResourceOf returns the resource that stores objects of type T.
func ResourceOf[T any]() schema.GroupResource {
	if known, ok := knownTypes.Load(reflect.TypeFor[*T]()); ok {
		return known.(Type).Resource.GroupResource()
	}
	return TypeOf(new(T)).Resource.GroupResource()
}

// Get returns the shared, decoded object, or nil.
func Get[T any](r Reader, namespace, name string) *T {
	return As[T](r.Get(ResourceOf[T](), namespace, name))
}

// List returns the shared, decoded objects of a namespace.
func List[T any](r Reader, namespace string) []*T {
	return Where[T](r, namespace, func(*Object) bool { return true })
}

// Where is like [List], but decodes and returns only the objects that keep accepts.
func Where[T any](r Reader, namespace string, keep func(*Object) bool) []*T {
	var found []*T
	for _, o := range r.List(ResourceOf[T](), namespace) {
		if keep(o) {
			found = append(found, As[T](o))
		}
	}
	return found
}

// Owned returns the shared, decoded objects of type T that owner controls.
func Owned[T any](r Reader, owner types.UID) []*T {
	var found []*T
	resource := ResourceOf[T]()
	for _, o := range r.Dependents(owner) {
		if ref := o.Controller(); o.Resource == resource && ref != nil && ref.UID == owner {
			found = append(found, As[T](o))
		}
	}
	return found
}
