package kit

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/loop"
)

// AddFinalizer adds a finalizer to obj, and reports whether it was missing. It sends no request: [Update] does that.
func AddFinalizer(obj metav1.Object, finalizer string) (updated bool) {
	if slices.Contains(obj.GetFinalizers(), finalizer) {
		return false
	}
	obj.SetFinalizers(append(slices.Clone(obj.GetFinalizers()), finalizer))
	return true
}

// RemoveFinalizer removes a finalizer from obj, and reports whether it was there. It sends no request.
func RemoveFinalizer(obj metav1.Object, finalizer string) (updated bool) {
	if !slices.Contains(obj.GetFinalizers(), finalizer) {
		return false
	}
	finalizers := slices.Clone(obj.GetFinalizers())
	obj.SetFinalizers(slices.DeleteFunc(finalizers, func(f string) bool { return f == finalizer }))
	return true
}

// SetFinalizer adds or removes a finalizer on the server, and reports whether that took a write.
// It does not change obj, which may be shared with the cache.
func SetFinalizer(c *loop.Context, obj metav1.Object, finalizer string, present bool) (changed bool, err error) {
	change := RemoveFinalizer
	if present {
		change = AddFinalizer
	}
	next := &metav1.ObjectMeta{Finalizers: obj.GetFinalizers()}
	if !change(next, finalizer) {
		return false, nil
	}
	return true, c.Merge(obj, map[string]any{"metadata": map[string]any{"finalizers": next.Finalizers}})
}
