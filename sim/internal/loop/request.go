package loop

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/kinds"
)

// request is an HTTP request that a controller makes in memory.
type request struct {
	method, path, query string
	// format is the body's media type, and accept the answer's. The default for each is JSON.
	format, accept string
}

// onlyMetadata asks for the cheapest answer that every kind can give.
const onlyMetadata = runtime.ContentTypeProtobuf + ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1"

var binary = protobuf.NewSerializer(kinds.Scheme, kinds.Scheme)

// tell sends a body, and reports only whether the server took it.
func (c *Context) tell(r request, body any) error {
	data, err := json.Marshal(body)
	if err == nil {
		r.accept = onlyMetadata
		_, err = c.send(r, data)
	}
	return err
}

// exchange sends an object, and leaves the server's answer in it.
// As in kube-controller-manager, a built-in kind travels as protobuf, which is far cheaper to read than JSON.
func (c *Context) exchange(r request, obj metav1.Object) error {
	builtIn, isBuiltIn := obj.(runtime.Object)
	if _, isPlain := obj.(runtime.Unstructured); isPlain || !isBuiltIn {
		return c.exchangeJSON(r, obj)
	}
	data, err := runtime.Encode(binary, builtIn.DeepCopyObject()) // Encoding writes to a Quantity, which may be shared.
	if err != nil {
		return err
	}
	r.format, r.accept = runtime.ContentTypeProtobuf, runtime.ContentTypeProtobuf
	answer, err := c.send(r, data)
	if err != nil {
		return err
	}
	forget(obj)
	return runtime.DecodeInto(binary, answer, builtIn)
}

func (c *Context) exchangeJSON(r request, obj metav1.Object) error {
	fields, err := withKind(obj, c.typeOf(obj).Kind)
	if err != nil {
		return err
	}
	data, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	answer, err := c.send(r, data)
	if err != nil {
		return err
	}
	forget(obj)
	return json.Unmarshal(answer, obj)
}

// forget empties an object before an answer is read into it, since its maps may be shared with the cache.
func forget(obj metav1.Object) { reflect.ValueOf(obj).Elem().SetZero() }

func withKind(obj metav1.Object, kind schema.GroupVersionKind) (map[string]any, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err == nil {
		fields["apiVersion"], fields["kind"] = kind.ToAPIVersionAndKind()
	}
	return fields, err
}

func (c *Context) send(r request, body []byte) ([]byte, error) {
	if c.denied != nil {
		return nil, c.denied
	}
	who := c.user
	if pod := c.container; pod != nil && object.Get[corev1.ServiceAccount](c.loop.Tree, pod.Pod.Namespace, pod.ServiceAccount) == nil {
		who = nil // A token dies with its ServiceAccount.
	}
	sent, err := http.NewRequestWithContext(context.Background(), r.method, "/", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	sent.URL.Path, sent.URL.RawQuery = r.path, r.query
	sent.Header.Set("User-Agent", c.agent)
	sent.Header.Set("Content-Type", cmp.Or(r.format, runtime.ContentTypeJSON))
	sent.Header.Set("Accept", cmp.Or(r.accept, runtime.ContentTypeJSON))

	response := httptest.NewRecorder()
	c.loop.serve(who, cmp.Or(c.origin, &object.Origin{Controller: c.agent, Command: c.loop.deed}), response, sent, body)
	if response.Code < http.StatusBadRequest {
		return response.Body.Bytes(), nil
	}
	return nil, &apierrors.StatusError{ErrStatus: refusalIn(response)}
}
