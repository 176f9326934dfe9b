package loop

import (
	"encoding/json"
	"net/http"
	"path"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Dynamic sends requests for one version of any resource in one namespace, like client-go's dynamic client.
// Unlike the reads of a [Context], its reads go through the API server, so they can fail.
type Dynamic struct {
	Context   *Context
	Resource  schema.GroupVersionResource
	Namespace string
}

// Read gets an object, or lists all objects if name is empty. It returns only the error.
func (d Dynamic) Read(name string) error {
	_, err := request{method: http.MethodGet, path: d.url(name)}.send(d.Context, nil)
	return err
}

// Scale returns an object's scale subresource.
func (d Dynamic) Scale(name string) (*autoscalingv1.Scale, error) {
	data, err := request{method: http.MethodGet, path: d.url(name, "scale")}.send(d.Context, nil)
	if err != nil {
		return nil, err
	}
	scale := &autoscalingv1.Scale{}
	return scale, json.Unmarshal(data, scale)
}

// UpdateScale writes an object's scale subresource.
func (d Dynamic) UpdateScale(scale *autoscalingv1.Scale) error {
	return request{method: http.MethodPut, path: d.url(scale.Name, "scale")}.exchangeJSON(d.Context, scale)
}

func (d Dynamic) url(parts ...string) string {
	return path.Join(collectionURL(d.Resource, d.Namespace), path.Join(parts...))
}
