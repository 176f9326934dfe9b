package custom

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
)

var patchTypes = []string{string(types.JSONPatchType), string(types.MergePatchType), string(types.ApplyYAMLPatchType)}

// EndpointsIn returns the endpoints that serve a request to a cluster. Upstream passes no context to a converter,
// so a CRD with a conversion webhook gets new endpoints, whose converter knows the cluster.
func (v *Version) EndpointsIn(backend *registry.Backend) (registry.Endpoints, error) {
	webhook := v.compiler.webhook
	if webhook == nil {
		return v.Endpoints, nil
	}
	bound := *v.compiler.shape
	bound.converter = webhookConverter{bound.converter, backend, webhook.ClientConfig}
	bound.unsafe = bound.converter
	return v.newEndpoints(&bound)
}

func (v *Version) newEndpoints(s *shape) (registry.Endpoints, error) {
	storage, err := v.newStorage(registry.InMemory{
		Kind:      v.resource.Kind,
		Codec:     s.storageCodec(v.compiler.storedAs, v.resource.Version),
		CallsPods: v.compiler.webhook != nil,
	})
	if err != nil {
		return nil, err
	}
	whole := registry.NewREST(storage.CustomResource.Store)

	scope := v.resource.Scope()
	scope.Serializer = s
	scope.StandardSerializers = textFormats
	scope.ParameterCodec = runtime.NewParameterCodec(kinds.Scheme)
	scope.Authorizer = rbac.Authorizer
	scope.Creater = creater{}
	scope.Typer = typer{}
	scope.Defaulter = s
	scope.Convertor = s.converter
	scope.UnsafeConvertor = s.unsafe
	scope.TableConvertor = whole
	endpoints := registry.Endpoints{"": {Storage: whole, Scope: scope}}
	if v.statusStrategy != nil {
		endpoints["status"] = &registry.Endpoint{Storage: whole.Part(v.statusStrategy), Scope: scope}
	}
	if storage.Scale != nil {
		scope.Kind = scaleKind
		scope.Serializer = kinds.Codecs
		scope.TableConvertor = nil
		endpoints["scale"] = &registry.Endpoint{Storage: storage.Scale, Scope: scope}
	}
	for name, endpoint := range endpoints {
		endpoint.Scope.Subresource = name
		endpoint.PatchTypes = patchTypes
		if err := endpoint.TrackFields(v.compiler.fieldTypes, true); err != nil {
			return nil, err
		}
	}
	return endpoints, nil
}
