package registry

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// withoutManagers hides an object's managedFields from the comparison that works out the next ones.
// Nobody can own them, and upstream writes them afresh, but each walk of a Go struct would parse them again.
type withoutManagers struct{ managedfields.TypeConverter }

func (c withoutManagers) ObjectToTyped(obj runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	if _, isPlain := obj.(runtime.Unstructured); isPlain {
		return c.TypeConverter.ObjectToTyped(obj, options...)
	}
	shallow := reflect.New(reflect.TypeOf(obj).Elem())
	copied := shallow.Interface().(runtime.Object)
	copied.GetObjectKind().SetGroupVersionKind(obj.GetObjectKind().GroupVersionKind())
	// A struct always fits its schema, so only an empty one is checked against it, which finds the schema.
	empty, err := c.TypeConverter.ObjectToTyped(copied, options...)
	if err != nil {
		return nil, err
	}
	shallow.Elem().Set(reflect.ValueOf(obj).Elem())
	Meta(copied).SetManagedFields(nil)
	fields, err := value.NewValueReflect(copied)
	if err != nil {
		return nil, err
	}
	return typed.AsTypedUnvalidated(fields, empty.Schema(), empty.TypeRef()), nil //nolint:staticcheck // It is deprecated as needless, but validating shows in the profile.
}
