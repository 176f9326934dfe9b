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
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/registry"
)

// Create stores a new object, and leaves the server's answer in it.
func (c *Context) Create(obj metav1.Object) error {
	return c.exchange(request{method: http.MethodPost, path: urlOf(c.typeOf(obj).Resource, obj.GetNamespace())}, obj)
}

// DryRun sends a creation through admission, and stores nothing.
func (c *Context) DryRun(obj metav1.Object) error {
	return c.exchange(request{method: http.MethodPost, path: urlOf(c.typeOf(obj).Resource, obj.GetNamespace()), query: "dryRun=All"}, obj)
}

// Update replaces an object or one of its subresources, and leaves the server's answer in it.
func (c *Context) Update(obj metav1.Object, subresource ...string) error {
	return c.exchange(request{method: http.MethodPut, path: c.urlOfObject(obj, subresource...)}, obj)
}

// UpdateStatus writes next's status, unless it is the same as current's. Both must have a field named Status.
func (c *Context) UpdateStatus(current, next metav1.Object) error {
	status := func(obj metav1.Object) any { return reflect.ValueOf(obj).Elem().FieldByName("Status").Interface() }
	// Once next has been written, current no longer says what is stored.
	if current.GetResourceVersion() == next.GetResourceVersion() && equality.Semantic.DeepEqual(status(current), status(next)) {
		return nil
	}
	return c.Update(next, "status")
}

// Patch sends what differs between current and next as a merge patch, or nothing if they are
// the same. Fields that their Go type does not have are left alone.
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
	return c.tell(request{method: http.MethodPatch, path: c.urlOfObject(obj, subresource...), format: string(types.MergePatchType)}, patch)
}

// Apply is a forced server-side apply. What the manager applied before, and obj now leaves out, is removed.
func (c *Context) Apply(obj metav1.Object, manager string) error {
	fields, err := withKind(obj, c.typeOf(obj).Kind)
	if err != nil {
		return err
	}
	return c.tell(request{
		method: http.MethodPatch, path: c.urlOfObject(obj), query: "force=true&fieldManager=" + manager, format: string(types.ApplyYAMLPatchType),
	}, fields)
}

// Post sends a body to a subresource such as a pod's binding.
func (c *Context) Post(obj metav1.Object, subresource string, body any) error {
	return c.tell(request{method: http.MethodPost, path: c.urlOfObject(obj, subresource)}, body)
}

// Ask sends a question to a subresource such as a ServiceAccount's token, and leaves the server's answer in it.
func (c *Context) Ask(obj metav1.Object, subresource string, question metav1.Object) error {
	return c.exchange(request{method: http.MethodPost, path: c.urlOfObject(obj, subresource)}, question)
}

// Delete deletes an object, and its dependents in the background. One that is already gone is no error.
func (c *Context) Delete(obj metav1.Object) error {
	return c.DeleteWith(obj, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
}

// DeleteWith is Delete with the given options.
func (c *Context) DeleteWith(obj metav1.Object, options metav1.DeleteOptions) error {
	return c.delete(c.urlOfObject(obj), options)
}

// DeleteStored is Delete for an object of any kind.
func (c *Context) DeleteStored(o *object.Object, policy metav1.DeletionPropagation) error {
	return c.delete(c.urlOfStored(o), metav1.DeleteOptions{PropagationPolicy: &policy})
}

// PatchMetadata replaces one field in the metadata of an object of any kind.
func (c *Context) PatchMetadata(o *object.Object, field string, value any) error {
	return c.MergeStored(o, map[string]any{"metadata": map[string]any{field: value}})
}

// MergeStored is Merge for an object of any kind.
func (c *Context) MergeStored(o *object.Object, patch any) error {
	return c.tell(request{method: http.MethodPatch, path: c.urlOfStored(o), format: string(types.MergePatchType)}, patch)
}

func (c *Context) delete(url string, options metav1.DeleteOptions) error {
	if err := c.tell(request{method: http.MethodDelete, path: url}, options); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

// ControlledBy returns the owner references of an object that owner manages.
func ControlledBy(owner metav1.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, object.TypeOf(owner).Kind)}
}

func urlOf(resource schema.GroupVersionResource, namespace string) string {
	if namespace == "" {
		return path.Join("/", registry.Root(resource.GroupVersion()), resource.Resource)
	}
	return path.Join("/", registry.Root(resource.GroupVersion()), "namespaces", namespace, resource.Resource)
}

func (c *Context) urlOfObject(obj metav1.Object, subresource ...string) string {
	return path.Join(urlOf(c.typeOf(obj).Resource, obj.GetNamespace()), obj.GetName(), path.Join(subresource...))
}

func (c *Context) urlOfStored(o *object.Object) string {
	// The version that it is stored in needs no conversion, but may no longer be served.
	version, stored := "v1", object.As[metav1.TypeMeta](o).GroupVersionKind().Version
	for _, served := range slices.Backward(apiserver.Resources(c.loop.Tree)) {
		if served.GroupResource() == o.Resource {
			if version = served.Version; version == stored {
				break
			}
		}
	}
	return path.Join(urlOf(o.Resource.WithVersion(version), o.Namespace), o.Name)
}
