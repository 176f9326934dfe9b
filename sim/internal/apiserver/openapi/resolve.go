package openapi

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/cel/openapi/resolver"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

// Resolver finds the schemas of a cluster's kinds in the documents that the cluster serves.
// It follows resolver.ClientDiscoveryResolver, which would download them.
type Resolver struct {
	Cluster object.Reader
	Served  []*registry.Resource
}

// ResolveSchema returns a kind's schema, with each reference replaced by the schema that it names.
func (r Resolver) ResolveSchema(kind schema.GroupVersionKind) (*spec.Schema, error) {
	document, err := v3(r.Cluster, r.Served, registry.Root(kind.GroupVersion()))
	if err != nil {
		return nil, err
	}
	if document == nil {
		return nil, resolver.ErrSchemaNotFound
	}
	lookUp := func(ref string) (*spec.Schema, bool) {
		found, exists := document.Components.Schemas[strings.TrimPrefix(ref, "#/components/schemas/")]
		return found, exists
	}
	for name, candidate := range document.Components.Schemas {
		var kinds []metav1.GroupVersionKind
		err := candidate.Extensions.GetObject("x-kubernetes-group-version-kind", &kinds)
		if err == nil && slices.Contains(kinds, metav1.GroupVersionKind(kind)) {
			return resolver.PopulateRefs(lookUp, name)
		}
	}
	return nil, resolver.ErrSchemaNotFound
}
