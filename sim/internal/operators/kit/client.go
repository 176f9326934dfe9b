package kit

import (
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// ObjectKeyFromObject returns an object's namespace and name.
func ObjectKeyFromObject(obj metav1.Object) loop.Key {
	return loop.Key{Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// Get reads the object that key names into obj, which must be empty. The caller may change that copy.
// The error is NotFound if there is no such object, and Forbidden if RBAC does not allow the read.
func Get(c *loop.Context, key loop.Key, obj metav1.Object) error {
	resource := object.TypeOf(obj).Resource.GroupResource()
	stored := c.Get(resource, key.Namespace, key.Name)
	if stored == nil {
		if err := c.Denied(); err != nil {
			return err
		}
		return apierrors.NewNotFound(resource, key.Name)
	}
	// Stored JSON is always valid. As in [object.As], a field that does not fit the Go type keeps its zero value.
	_ = utiljson.Unmarshal(stored.JSON, obj)
	return nil
}

// IgnoreNotFound returns nil for a NotFound error, and any other error as it is.
func IgnoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// Update writes the changes that the caller has made to an object from [Get].
//
// Unlike controller-runtime's Update, it sends only the changes, as a merge patch, and sends nothing if there are
// none. So it keeps the fields that the Go type does not have. It does not read the server's answer into obj.
func Update(c *loop.Context, obj metav1.Object) error {
	return patchChanges(c, obj)
}

// UpdateStatus is [Update] for the status subresource, where the API server ignores changes to anything else.
func UpdateStatus(c *loop.Context, obj metav1.Object) error {
	return patchChanges(c, obj, "status")
}

func patchChanges(c *loop.Context, obj metav1.Object, subresource ...string) error {
	stored := reflect.New(reflect.TypeOf(obj).Elem()).Interface().(metav1.Object)
	if err := Get(c, ObjectKeyFromObject(obj), stored); err != nil {
		return err
	}
	// After an earlier write in the same pass, obj has an old resourceVersion, and the server reports a conflict.
	return c.Patch(stored, obj, subresource...)
}
