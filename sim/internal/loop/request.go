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

	"oplab/internal/object"
	"oplab/sim/internal/apiserver"
)

// request is an HTTP request that a controller makes in memory.
type request struct {
	method, path, query string
	// format is the body's media type. The default is JSON.
	format string
}

// tell sends a body, and reports only whether the server took it.
func (c *Context) tell(r request, body any) error {
	data, err := json.Marshal(body)
	if err == nil {
		_, err = c.send(r, data)
	}
	return err
}

// exchange sends an object, and leaves the server's answer in it.
func (c *Context) exchange(r request, obj metav1.Object) (err error) {
	var body any = obj
	if custom, ok := obj.(object.Custom); ok { // The server needs to be told its kind.
		if body, err = withKind(obj, custom.CustomKind()); err != nil {
			return err
		}
	}
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	answer, err := c.send(r, data)
	if err != nil {
		return err
	}
	reflect.ValueOf(obj).Elem().SetZero() // Its maps may be shared with the cache.
	return json.Unmarshal(answer, obj)
}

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
	if pod := c.container; pod != nil && object.Get[corev1.ServiceAccount](c.loop.Tree, pod.Pod.Namespace, pod.ServiceAccount) == nil {
		return nil, apierrors.NewUnauthorized("Unauthorized") // A token dies with its ServiceAccount.
	}
	sent, err := http.NewRequestWithContext(context.Background(), r.method, "/", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	sent.URL.Path, sent.URL.RawQuery = r.path, r.query
	sent.Header.Set("User-Agent", c.agent)
	sent.Header.Set("Content-Type", cmp.Or(r.format, runtime.ContentTypeJSON))

	response := httptest.NewRecorder()
	apiserver.Serve(c.loop.Backend, c.user, response, sent)
	if response.Code < http.StatusBadRequest {
		return response.Body.Bytes(), nil
	}
	refusal := &apierrors.StatusError{}
	if err := json.Unmarshal(response.Body.Bytes(), &refusal.ErrStatus); err != nil {
		return nil, err
	}
	return nil, refusal
}
