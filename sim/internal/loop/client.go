package loop

import (
	"bytes"
	"encoding/json"
	"net/http"
	"path"
	"reflect"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
)

// Create stores a new object, and reads the server's response into obj.
func (c *Context) Create(obj metav1.Object) error {
	return request{method: http.MethodPost, path: c.urlOfCollection(obj)}.exchange(c, obj)
}

// DryRun is like [Context.Create], but the server stores nothing.
func (c *Context) DryRun(obj metav1.Object) error {
	return request{method: http.MethodPost, path: c.urlOfCollection(obj), query: "dryRun=All"}.exchange(c, obj)
}

// Update replaces an object or one of its subresources, and reads the server's response into obj.
func (c *Context) Update(obj metav1.Object, subresource ...string) error {
	return request{method: http.MethodPut, path: c.urlOfObject(obj, subresource...)}.exchange(c, obj)
}

// UpdateStatus writes next's status, unless it is the same as current's. Both must have a field named Status.
func (c *Context) UpdateStatus(current, next metav1.Object) error {
	status := func(obj metav1.Object) any { return reflect.ValueOf(obj).Elem().FieldByName("Status").Interface() }
	// If next has been written already, its resourceVersion is newer, and current no longer says what is stored.
	sameVersion := current.GetResourceVersion() == next.GetResourceVersion()
	if sameVersion && equality.Semantic.DeepEqual(status(current), status(next)) {
		return nil
	}
	return c.Update(next, "status")
}

// Patch sends the differences between current and next as a merge patch. It sends nothing if they are the same.
// It does not change fields that their Go type does not have.
func (c *Context) Patch(current, next metav1.Object, subresource ...string) error {
	before, err := json.Marshal(current)
	if err != nil {
		return err
	}
	after, err := json.Marshal(next)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	patch, err := jsonpatch.CreateMergePatch(before, after)
	if err != nil {
		return err
	}
	return c.Merge(current, json.RawMessage(patch), subresource...)
}

// Merge sends a merge patch.
func (c *Context) Merge(obj metav1.Object, patch any, subresource ...string) error {
	r := request{method: http.MethodPatch, path: c.urlOfObject(obj, subresource...), format: mergePatch}
	return r.sendJSON(c, patch)
}

// MergeStored is [Context.Merge] for a stored object of any kind.
func (c *Context) MergeStored(o *object.Object, patch any) error {
	return request{method: http.MethodPatch, path: c.urlOfStored(o), format: mergePatch}.sendJSON(c, patch)
}

// PatchMetadata replaces one field in the metadata of a stored object of any kind.
func (c *Context) PatchMetadata(o *object.Object, field string, value any) error {
	return c.MergeStored(o, map[string]any{"metadata": map[string]any{field: value}})
}

// Apply is a forced server-side apply. It removes the fields that the manager applied before and obj leaves out.
func (c *Context) Apply(obj metav1.Object, manager string) error {
	fields, err := withKind(obj, c.typeOf(obj).Kind)
	if err != nil {
		return err
	}
	r := request{
		method: http.MethodPatch,
		path:   c.urlOfObject(obj),
		query:  "force=true&fieldManager=" + manager,
		format: applyPatch,
	}
	return r.sendJSON(c, fields)
}

// Post sends a body to a subresource, such as a pod's binding.
func (c *Context) Post(obj metav1.Object, subresource string, body any) error {
	return request{method: http.MethodPost, path: c.urlOfObject(obj, subresource)}.sendJSON(c, body)
}

// CreateSubresource sends a body to a subresource, such as a ServiceAccount's token, and reads the response into body.
func (c *Context) CreateSubresource(obj metav1.Object, subresource string, body metav1.Object) error {
	return request{method: http.MethodPost, path: c.urlOfObject(obj, subresource)}.exchange(c, body)
}

// Delete deletes an object, and its dependents in the background. It is not an error if the object is already gone.
func (c *Context) Delete(obj metav1.Object) error {
	return c.DeleteWith(obj, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
}

// DeleteWith is [Context.Delete] with the given options.
func (c *Context) DeleteWith(obj metav1.Object, options metav1.DeleteOptions) error {
	return c.delete(c.urlOfObject(obj), options)
}

// DeleteStored is [Context.Delete] for a stored object of any kind.
func (c *Context) DeleteStored(o *object.Object, policy metav1.DeletionPropagation) error {
	return c.delete(c.urlOfStored(o), metav1.DeleteOptions{PropagationPolicy: &policy})
}

func (c *Context) delete(url string, options metav1.DeleteOptions) error {
	err := request{method: http.MethodDelete, path: url}.sendJSON(c, options)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (c *Context) urlOfCollection(obj metav1.Object) string {
	return collectionURL(c.typeOf(obj).Resource, obj.GetNamespace())
}

func (c *Context) urlOfObject(obj metav1.Object, subresource ...string) string {
	return path.Join(c.urlOfCollection(obj), obj.GetName(), path.Join(subresource...))
}

// urlOfStored prefers the version that the object is stored in, which needs no conversion.
// If that version is no longer served, it uses the first version that is.
func (c *Context) urlOfStored(o *object.Object) string {
	storedVersion := object.As[metav1.TypeMeta](o).GroupVersionKind().Version
	version := "v1"
	for _, served := range slices.Backward(apiserver.Resources(c.loop.Tree)) {
		if served.GroupResource() != o.Resource {
			continue
		}
		version = served.Version
		if version == storedVersion {
			break
		}
	}
	return path.Join(collectionURL(o.Resource.WithVersion(version), o.Namespace), o.Name)
}
