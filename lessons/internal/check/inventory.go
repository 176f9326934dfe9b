package check

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/lessons/internal/expr"
	"oplab/sim"
)

var crdResource = schema.GroupResource{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"}

// inventory holds everything that has existed at any time in the clusters of one lesson's check.
type inventory struct {
	kinds       []observe.Kind
	objects     map[schema.GroupResource]map[*object.Object]bool
	controllers map[string]bool
	// definitions holds a cluster that serves each definition, so that its schema can be read later.
	definitions map[definition]*sim.Snapshot
	// shapes and documents are caches for shapeOf.
	shapes    map[schema.GroupResource]shape
	documents map[document]schemas
}

// definition is one version of a kind, as one revision of a CRD defined it. crd is nil for a built-in kind.
type definition struct {
	kind     schema.GroupVersionKind
	resource schema.GroupResource
	crd      *object.Object
}

// document identifies an OpenAPI document.
type document struct {
	cluster *sim.Snapshot
	version schema.GroupVersion
}

func newInventory() *inventory {
	return &inventory{
		objects:     map[schema.GroupResource]map[*object.Object]bool{},
		controllers: map[string]bool{},
		definitions: map[definition]*sim.Snapshot{},
		shapes:      map[schema.GroupResource]shape{},
		documents:   map[document]schemas{},
	}
}

// add records everything that a cluster holds now.
func (in *inventory) add(cluster *sim.Cluster) {
	var view observe.View
	cluster.Inspect(func(c observe.Cluster) { view = c.View() })
	snapshot := cluster.Snapshot()
	for _, kind := range view.Kinds {
		defined := definition{kind.GroupVersionKind, kind.Resource, view.Get(crdResource, "", kind.Resource.String())}
		if in.definitions[defined] == nil {
			in.definitions[defined] = snapshot
			in.kinds = append(in.kinds, kind)
		}
		if in.objects[kind.Resource] == nil {
			in.objects[kind.Resource] = map[*object.Object]bool{}
		}
		for _, o := range view.List(kind.Resource, "") {
			in.objects[kind.Resource][o] = true
		}
	}
	for _, operator := range view.Operators {
		in.controllers[operator.Name] = true
	}
	for _, entry := range view.Journal {
		in.controllers[entry.Actor] = true
	}
}

// named returns every kind that has had a name or a short name.
func (in *inventory) named(name string) (found []observe.Kind) {
	for _, kind := range in.kinds {
		sameResource := func(other observe.Kind) bool { return other.Resource == kind.Resource }
		if !slices.ContainsFunc(found, sameResource) && (kind.Named(name) || slices.Contains(kind.ShortNames, name)) {
			found = append(found, kind)
		}
	}
	return found
}

// kindNames returns the singular and plural names of the kinds, each with and without its group.
func (in *inventory) kindNames() (names []string) {
	for _, kind := range in.kinds {
		names = append(names, kind.Kind, kind.Resource.Resource)
		names = append(names, strings.ToLower(kind.GroupKind().String()), kind.Resource.String())
	}
	return names
}

func (in *inventory) kindsWithObjects() (found []observe.Kind) {
	for resource, objects := range in.objects {
		if len(objects) > 0 {
			found = append(found, in.named(resource.String())...)
		}
	}
	return found
}

func (in *inventory) objectNames(kinds []observe.Kind) (names []string) {
	for _, kind := range kinds {
		for o := range in.objects[kind.Resource] {
			names = append(names, o.Name)
		}
	}
	return names
}

// shapeOf returns a shape with every schema that the kinds have had, and with all their objects as samples.
func (in *inventory) shapeOf(kinds ...observe.Kind) (all shape, err error) {
	for _, kind := range kinds {
		s, known := in.shapes[kind.Resource]
		if !known {
			if s, err = in.readShape(kind); err != nil {
				return shape{}, err
			}
			in.shapes[kind.Resource] = s
		}
		all = all.or(s)
	}
	return all, nil
}

func (in *inventory) readShape(kind observe.Kind) (shape, error) {
	s := shape{path: kind.Kind, custom: kind.Custom}
	for o := range in.objects[kind.Resource] {
		s.samples = append(s.samples, o.Fields())
	}
	for defined, cluster := range in.definitions {
		if defined.resource != kind.Resource {
			continue
		}
		all, err := in.schemasIn(document{cluster, defined.kind.GroupVersion()})
		if err != nil {
			return shape{}, err
		}
		for _, candidate := range all {
			var kinds []schema.GroupVersionKind
			err := candidate.Extensions.GetObject("x-kubernetes-group-version-kind", &kinds)
			if err == nil && slices.Contains(kinds, defined.kind) {
				s.schemas = append(s.schemas, all.resolve(candidate))
			}
		}
	}
	return s, nil
}

// schemasIn reads a cluster's OpenAPI document. A document that is not served has no schemas.
func (in *inventory) schemasIn(d document) (schemas, error) {
	if all, known := in.documents[d]; known {
		return all, nil
	}
	config := d.cluster.Fork().Config()
	address := config.Host + path.Join("/openapi/v3", expr.APIPath(d.version))
	request, err := http.NewRequestWithContext(context.Background(), http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := config.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	var openAPI struct {
		Components struct{ Schemas map[string]*spec.Schema }
	}
	if err := json.NewDecoder(response.Body).Decode(&openAPI); err != nil && response.StatusCode == http.StatusOK {
		return nil, fmt.Errorf("read the schemas of %s: %w", d.version, err)
	}
	in.documents[d] = openAPI.Components.Schemas
	return in.documents[d], nil
}
