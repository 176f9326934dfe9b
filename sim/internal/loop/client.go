package loop

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"reflect"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/registry"
)

// Create stores a new object, and leaves the server's answer in it.
func (c *Context) Create(obj metav1.Object) error {
	return c.exchange(http.MethodPost, urlOf(c.typeOf(obj).Resource, obj.GetNamespace()), obj)
}

// DryRun sends a creation through admission, and stores nothing.
func (c *Context) DryRun(obj metav1.Object) error {
	return c.exchange(http.MethodPost, urlOf(c.typeOf(obj).Resource, obj.GetNamespace())+dryRun, obj)
}

const dryRun = "?dryRun=All"

// Update replaces an object or one of its subresources, and leaves the server's answer in it.
func (c *Context) Update(obj metav1.Object, subresource ...string) error {
	return c.exchange(http.MethodPut, path.Join(c.urlOfObject(obj), path.Join(subresource...)), obj)
}

// UpdateStatus writes next's status, unless next is the same as current.
func (c *Context) UpdateStatus(current, next metav1.Object) error {
	if equality.Semantic.DeepEqual(current, next) {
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
	_, err := c.send(http.MethodPatch, path.Join(c.urlOfObject(obj), path.Join(subresource...)), patch)
	return err
}

// Post sends a body to a subresource such as a pod's binding.
func (c *Context) Post(obj metav1.Object, subresource string, body any) error {
	_, err := c.send(http.MethodPost, path.Join(c.urlOfObject(obj), subresource), body)
	return err
}

// Ask sends a question to a subresource such as a ServiceAccount's token, and leaves the server's answer in it.
func (c *Context) Ask(obj metav1.Object, subresource string, question metav1.Object) error {
	return c.exchange(http.MethodPost, path.Join(c.urlOfObject(obj), subresource), question)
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
	_, err := c.send(http.MethodPatch, c.urlOfStored(o), patch)
	return err
}

func (c *Context) delete(url string, options metav1.DeleteOptions) error {
	if _, err := c.send(http.MethodDelete, url, options); !apierrors.IsNotFound(err) {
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

func (c *Context) urlOfObject(obj metav1.Object) string {
	return path.Join(urlOf(c.typeOf(obj).Resource, obj.GetNamespace()), obj.GetName())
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

func (c *Context) exchange(method, url string, obj metav1.Object) error {
	var body any = obj
	if custom, ok := obj.(object.Custom); ok { // The server needs to be told its kind.
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
		if err != nil {
			return err
		}
		fields["apiVersion"], fields["kind"] = custom.CustomKind().ToAPIVersionAndKind()
		body = fields
	}
	answer, err := c.send(method, url, body)
	if err != nil {
		return err
	}
	reflect.ValueOf(obj).Elem().SetZero() // Its maps may be shared with the cache.
	return json.Unmarshal(answer, obj)
}

// send makes an HTTP request in memory.
func (c *Context) send(method, url string, body any) ([]byte, error) {
	if c.denied != nil {
		return nil, c.denied
	}
	if pod := c.container; pod != nil && object.Get[corev1.ServiceAccount](c.loop.Tree, pod.Pod.Namespace, pod.ServiceAccount) == nil {
		return nil, apierrors.NewUnauthorized("Unauthorized") // A token dies with its ServiceAccount.
	}
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(context.Background(), method, "/", bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var isDry bool
	if request.URL.Path, isDry = strings.CutSuffix(url, dryRun); isDry {
		request.URL.RawQuery = dryRun[1:]
	}
	request.Header.Set("User-Agent", c.agent)
	request.Header.Set("Content-Type", runtime.ContentTypeJSON)
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", string(types.MergePatchType))
	}

	response := httptest.NewRecorder()
	apiserver.Serve(c.loop.Backend, c.user, response, request)
	if response.Code < http.StatusBadRequest {
		return response.Body.Bytes(), nil
	}
	refusal := &apierrors.StatusError{}
	if err := json.Unmarshal(response.Body.Bytes(), &refusal.ErrStatus); err != nil {
		return nil, err
	}
	return nil, refusal
}
