package registry

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// withoutManagers hides an object's managedFields from the comparison that computes the new managedFields.
// No manager can own that field, and upstream rewrites it, so hiding it changes no result.
// It saves time, because each walk of the Go struct would parse the field again.
type withoutManagers struct{ managedfields.TypeConverter }

func (c withoutManagers) ObjectToTyped(
	obj runtime.Object, options ...typed.ValidationOptions,
) (*typed.TypedValue, error) {
	if _, isPlain := obj.(runtime.Unstructured); isPlain {
		return c.TypeConverter.ObjectToTyped(obj, options...)
	}
	shallow := reflect.New(reflect.TypeOf(obj).Elem())
	copied := shallow.Interface().(runtime.Object)
	copied.GetObjectKind().SetGroupVersionKind(obj.GetObjectKind().GroupVersionKind())
	// A struct always matches its schema, so it needs no validation. Converting an empty struct finds the schema.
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
	//nolint:staticcheck // It is deprecated as unnecessary, but validation takes measurable time.
	return typed.AsTypedUnvalidated(fields, empty.Schema(), empty.TypeRef()), nil
}
