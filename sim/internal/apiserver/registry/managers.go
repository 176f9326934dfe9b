package registry

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// withoutManagers hides an object's managedFields from the comparison that works out the next ones.
// Nobody can own them, and upstream writes them afresh, but each walk of a Go struct would parse them again.
type withoutManagers struct{ managedfields.TypeConverter }

func (c withoutManagers) ObjectToTyped(obj runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	if _, isPlain := obj.(runtime.Unstructured); !isPlain && len(Meta(obj).GetManagedFields()) > 0 {
		shallow := reflect.New(reflect.TypeOf(obj).Elem())
		shallow.Elem().Set(reflect.ValueOf(obj).Elem())
		obj = shallow.Interface().(runtime.Object)
		Meta(obj).SetManagedFields(nil)
	}
	return c.TypeConverter.ObjectToTyped(obj, options...)
}
