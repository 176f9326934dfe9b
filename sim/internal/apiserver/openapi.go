package apiserver

import (
	"errors"

	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/kube-openapi/pkg/handler3"
	"k8s.io/kube-openapi/pkg/spec3"

	"oplab/internal/object"
	"oplab/sim/internal/apiserver/custom"
	"oplab/sim/internal/apiserver/registry"
)

const openAPIRoot = "openapi/v3"

var errNoOpenAPI = errors.New("not simulated: only custom resources have OpenAPI here, in version 3")

// openAPI returns the index, or the schemas of one group and version of custom resources.
func openAPI(cluster object.Reader, path string) (any, error) {
	index := handler3.OpenAPIV3Discovery{Paths: map[string]handler3.OpenAPIV3DiscoveryGroupVersion{}}
	var documents []*spec3.OpenAPI
	for _, r := range Resources(cluster) {
		root := registry.Root(r.GroupVersion())
		index.Paths[root] = handler3.OpenAPIV3DiscoveryGroupVersion{ServerRelativeURL: "/" + openAPIRoot + "/" + root}
		if r.Custom && path == openAPIRoot+"/"+root {
			versions, err := custom.Read(cluster.Get(custom.Definitions, "", r.GroupResource().String())).Compile()
			if err != nil {
				return nil, apierrors.NewInternalError(err)
			}
			documents = append(documents, versions[r.Version].OpenAPI)
		}
	}
	switch {
	case path == openAPIRoot:
		return index, nil
	case len(documents) > 0:
		return builder.MergeSpecsV3(documents...)
	}
	return nil, errNoOpenAPI
}
