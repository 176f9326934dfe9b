package expr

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

// The functions in this file send a manifest from the lesson's folder to the API server as a dry run.
// A goal can then check a learner's schema by what the schema does, however it was written.

// APIPath returns the path at which the API server serves a version of a group.
func APIPath(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api/" + version.Version
	}
	return "/apis/" + version.String()
}

// stored returns the object that the API server would store for a manifest.
func (c cluster) stored(args arguments) (any, error) { return c.dryRun(args.text(0)) }

// accepts reports whether the API server would store a manifest. A missing file is an error, and not a refusal.
func (c cluster) accepts(args arguments) (any, error) {
	_, err := c.dryRun(args.text(0))
	if _, found := c.world.LessonFile(args.text(0)); !found {
		return nil, err
	}
	return err == nil, nil
}

func (c cluster) dryRun(name string) (map[string]any, error) {
	manifest, found := c.world.LessonFile(name)
	if !found {
		return nil, fmt.Errorf("the lesson's folder has no file %q", name)
	}
	var o unstructured.Unstructured
	if err := yaml.Unmarshal(manifest, &o); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	host, transport := c.world.ScratchAPI()
	address := host + c.collectionPath(&o) + "?dryRun=All&fieldValidation=Strict"
	ctx := context.Background()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(manifest))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/yaml")
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body) // The body is in memory, so reading it cannot fail.
	if response.StatusCode != http.StatusCreated {
		return nil, fmt.Errorf("%s was refused: %s", name, body)
	}
	err = o.UnmarshalJSON(body)
	return o.Object, err
}

// collectionPath returns the path to which a client posts an object to create it.
func (c cluster) collectionPath(o *unstructured.Unstructured) string {
	gvk := o.GroupVersionKind()
	kind, namespace := c.locate(gvk.GroupKind().String(), cmp.Or(o.GetNamespace(), metav1.NamespaceDefault))
	prefix := APIPath(gvk.GroupVersion())
	if namespace != "" {
		prefix = path.Join(prefix, "namespaces", namespace)
	}
	return path.Join(prefix, kind.Resource.Resource)
}
