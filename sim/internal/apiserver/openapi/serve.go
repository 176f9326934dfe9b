package openapi

import (
	"net/http"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/kube-openapi/pkg/handler"
	"k8s.io/kube-openapi/pkg/handler3"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/cache"
	"oplab/sim/internal/apiserver/custom"
	"oplab/sim/internal/apiserver/registry"
)

const (
	v2Path = "/openapi/v2"
	v3Path = "/openapi/v3"
	// maxV2Bytes bounds the version 2 documents that a process keeps.
	maxV2Bytes = 32 << 20
	// builtinV2Bytes is the size of a version 2 document with no CRD.
	// Each CRD was measured to add up to 60% of its compiled size.
	builtinV2Bytes = 2 << 20
)

// Serve answers a path under /openapi, and reports false if there is no such document.
func Serve(
	cluster object.Reader, resources []*registry.Resource, w http.ResponseWriter, r *http.Request,
) (bool, error) {
	switch path := strings.TrimSuffix(r.URL.Path, "/"); path {
	case v2Path:
		mux, err := v2(cluster)
		if err == nil {
			mux.ServeHTTP(w, r)
		}
		return true, err
	case v3Path:
		index := handler3.OpenAPIV3Discovery{Paths: map[string]handler3.OpenAPIV3DiscoveryGroupVersion{}}
		for _, resource := range resources {
			root := registry.Root(resource.GroupVersion())
			index.Paths[root] = handler3.OpenAPIV3DiscoveryGroupVersion{ServerRelativeURL: v3Path + "/" + root}
		}
		responsewriters.WriteRawJSON(http.StatusOK, index, w)
		return true, nil
	default:
		document, err := v3(cluster, resources, strings.TrimPrefix(path, v3Path+"/"))
		if document == nil || err != nil {
			return false, err
		}
		data, err := document.MarshalJSON()
		if err == nil {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(data) // An error means that the client has gone.
		}
		return true, err
	}
}

// v3 returns the document of one group and version, or nil.
func v3(cluster object.Reader, resources []*registry.Resource, root string) (*spec3.OpenAPI, error) {
	var documents []*spec3.OpenAPI
	for _, r := range resources {
		if registry.Root(r.GroupVersion()) != root {
			continue
		}
		if !r.Custom {
			return builtinV3()[r.GroupVersion()]()
		}
		versions, err := custom.Read(cluster.Get(custom.Definitions, "", r.GroupResource().String())).Compile()
		if err != nil {
			return nil, err
		}
		documents = append(documents, versions[r.Version].OpenAPI)
	}
	if documents == nil {
		return nil, nil
	}
	return builder.MergeSpecsV3(documents...)
}

var (
	v2Cache = cache.New[string, http.Handler](maxV2Bytes)
	// v2Lock allows only one document to be built at a time, because building one takes a lot of memory.
	v2Lock sync.Mutex
)

// v2 returns the handler of the one document that holds every kind. Clusters with the same CRDs share it.
func v2(cluster object.Reader) (http.Handler, error) {
	var all []*custom.Definition
	var key strings.Builder
	size := builtinV2Bytes
	for _, crd := range cluster.List(custom.Definitions, "") {
		all = append(all, custom.Read(crd))
		key.WriteString(custom.Read(crd).Digest())
		size += custom.Read(crd).CompiledBytes * 6 / 10
	}
	return v2Cache.Get(key.String(), size, func() (http.Handler, error) { return buildV2(all) })
}

func buildV2(all []*custom.Definition) (http.Handler, error) {
	v2Lock.Lock()
	defer v2Lock.Unlock()
	var parts []*spec.Swagger
	for _, definition := range all {
		more, err := definition.OpenAPIV2()
		if err != nil {
			return nil, err
		}
		parts = append(parts, more...)
	}
	whole, err := builtinV2()
	if err == nil {
		whole, err = builder.MergeSpecs(whole, parts...)
	}
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	handler.NewOpenAPIService(whole).RegisterOpenAPIVersionedService(v2Path, mux)
	return mux, nil
}
