package loop

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/registry"
)

// These are media types.
const (
	mergePatch = string(types.MergePatchType)
	applyPatch = string(types.ApplyYAMLPatchType)
	// onlyMetadata asks for the cheapest response that every kind can give.
	onlyMetadata = runtime.ContentTypeProtobuf + ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
)

var protobufSerializer = protobuf.NewSerializer(kinds.Scheme, kinds.Scheme)

// request is an HTTP request that a controller makes in memory.
type request struct {
	method, path, query string
	// format is the media type of the body, and accept is the media type of the response. Each defaults to JSON.
	format, accept string
}

// sendJSON sends a body as JSON, and ignores the body of the response.
func (r request) sendJSON(c *Context, body any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	r.accept = onlyMetadata
	_, err = r.send(c, data)
	return err
}

// exchange sends an object, and reads the response into the same object.
// As in kube-controller-manager, a built-in kind is sent as protobuf, which is much faster to decode than JSON.
func (r request) exchange(c *Context, obj metav1.Object) error {
	builtIn, isBuiltIn := obj.(runtime.Object)
	_, isUnstructured := obj.(runtime.Unstructured)
	if isUnstructured || !isBuiltIn {
		return r.exchangeJSON(c, obj)
	}
	// The object is copied because encoding writes to each Quantity, which may be shared with the cache.
	data, err := runtime.Encode(protobufSerializer, builtIn.DeepCopyObject())
	if err != nil {
		return err
	}
	r.format = runtime.ContentTypeProtobuf
	r.accept = runtime.ContentTypeProtobuf
	response, err := r.send(c, data)
	if err != nil {
		return err
	}
	reset(obj)
	return runtime.DecodeInto(protobufSerializer, response, builtIn)
}

func (r request) exchangeJSON(c *Context, obj metav1.Object) error {
	fields, err := withKind(obj, c.typeOf(obj).Kind)
	if err != nil {
		return err
	}
	data, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	response, err := r.send(c, data)
	if err != nil {
		return err
	}
	reset(obj)
	return json.Unmarshal(response, obj)
}

// send passes the request to the API server as the context's user, and returns the body of the response.
func (r request) send(c *Context, body []byte) ([]byte, error) {
	if c.denied != nil {
		return nil, c.denied
	}
	who := c.user
	if c.hasLostAccount() {
		who = nil
	}
	sent, err := http.NewRequestWithContext(context.Background(), r.method, "/", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	sent.URL.Path = r.path
	sent.URL.RawQuery = r.query
	sent.Header.Set("User-Agent", c.agent)
	sent.Header.Set("Content-Type", cmp.Or(r.format, runtime.ContentTypeJSON))
	sent.Header.Set("Accept", cmp.Or(r.accept, runtime.ContentTypeJSON))

	origin := c.origin
	if origin == nil {
		origin = &object.Origin{Controller: c.agent, Command: c.loop.command}
	}
	response := httptest.NewRecorder()
	c.loop.serve(who, origin, response, sent, body)
	if response.Code >= http.StatusBadRequest {
		return nil, &apierrors.StatusError{ErrStatus: errorStatus(response)}
	}
	return response.Body.Bytes(), nil
}

// reset empties an object before a response is read into it, because its maps may be shared with the cache.
func reset(obj metav1.Object) { reflect.ValueOf(obj).Elem().SetZero() }

// withKind returns an object's fields, including apiVersion and kind.
func withKind(obj metav1.Object, kind schema.GroupVersionKind) (map[string]any, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return nil, err
	}
	fields["apiVersion"], fields["kind"] = kind.ToAPIVersionAndKind()
	return fields, nil
}

// collectionURL returns the path of a resource's objects in a namespace.
func collectionURL(resource schema.GroupVersionResource, namespace string) string {
	if namespace == "" {
		return path.Join("/", registry.Root(resource.GroupVersion()), resource.Resource)
	}
	return path.Join("/", registry.Root(resource.GroupVersion()), "namespaces", namespace, resource.Resource)
}
