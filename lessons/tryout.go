package lessons

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// apiPath returns where the API server serves a group's version.
func apiPath(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api/" + version.Version
	}
	return "/apis/" + version.String()
}

// tryOut asks what the API server would store of a manifest in the lesson's folder. So a goal can
// judge a schema by what it does, however it was written. It asks a copy of the cluster, which leaves no trace.
func (s scene) tryOut(name string) (map[string]any, error) {
	manifest, found := s.run.lesson.files[inHome(name)]
	if !found {
		return nil, fmt.Errorf("the lesson's folder has no file %q", name)
	}
	var o unstructured.Unstructured
	if err := yaml.Unmarshal(manifest, &o); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	kind, namespace := s.locate(o.GroupVersionKind().GroupKind().String(), cmp.Or(o.GetNamespace(), metav1.NamespaceDefault))
	at := apiPath(o.GroupVersionKind().GroupVersion())
	if namespace != "" {
		at = path.Join(at, "namespaces", namespace)
	}
	config := s.run.cluster.Snapshot().Fork().Config()
	address := config.Host + path.Join(at, kind.Resource.Resource) + "?dryRun=All&fieldValidation=Strict"
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, address, bytes.NewReader(manifest))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/yaml")
	response, err := config.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body) // It is in memory.
	if response.StatusCode != http.StatusCreated {
		return nil, fmt.Errorf("%s was refused: %s", name, body)
	}
	err = o.UnmarshalJSON(body)
	return o.Object, err
}
