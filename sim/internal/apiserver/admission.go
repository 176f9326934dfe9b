package apiserver

import (
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/cache"
	"oplab/sim/internal/apiserver/custom"
	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/registry"
)

func init() {
	// Each copy operation of a JSON patch can double an object. kube-apiserver sets this same limit when it starts.
	jsonpatch.AccumulatedCopySizeLimit = registry.MaxBodyBytes
}

// admissionServer implements [policy.Server]. Through it, admission reads policies' parameters and charges quotas.
type admissionServer struct{}

func (admissionServer) Resources(cluster object.Reader) []*registry.Resource {
	return Resources(cluster)
}

func (admissionServer) Endpoint(
	cluster *registry.Backend, resource schema.GroupVersionResource,
) (*registry.Endpoint, error) {
	if endpoints := kinds.All().Endpoints[resource]; endpoints != nil {
		return endpoints[""], nil
	}
	versions, err := definitionOf(cluster, resource).Compile()
	if err != nil {
		return nil, err
	}
	endpoints, err := versions[resource.Version].EndpointsIn(cluster)
	return endpoints[""], err
}

// maxMergeSchemaBytes bounds the merge schemas of custom kinds that a process keeps for mutating policies.
const maxMergeSchemaBytes = 16 << 20

var (
	builtinMergeSchema = sync.OnceValue(func() managedfields.TypeConverter {
		return applyconfigurations.NewTypeConverter(kinds.Scheme)
	})
	customMergeSchemas = cache.New[string, managedfields.TypeConverter](maxMergeSchemaBytes)
)

func (admissionServer) MergeSchema(cluster object.Reader, r *registry.Resource) (managedfields.TypeConverter, error) {
	if !r.Custom && clientscheme.Scheme.Recognizes(r.GroupVersionKind()) {
		return builtinMergeSchema(), nil
	}
	if !r.Custom {
		return managedfields.NewDeducedTypeConverter(), nil // client-go has no schema for CRDs and APIServices.
	}
	definition := definitionOf(cluster, r.GroupVersionResource)
	size := definition.CompiledBytes / 4
	return customMergeSchemas.Get(definition.Digest()+r.Version, size, func() (managedfields.TypeConverter, error) {
		versions, err := definition.Compile()
		if err != nil {
			return nil, err
		}
		return managedfields.NewTypeConverter(versions[r.Version].OpenAPI.Components.Schemas, false)
	})
}

func definitionOf(cluster object.Reader, resource schema.GroupVersionResource) *custom.Definition {
	return custom.Read(cluster.Get(custom.Definitions, "", resource.GroupResource().String()))
}
