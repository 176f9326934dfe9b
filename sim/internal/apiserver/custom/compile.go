package custom

import (
	"fmt"
	"maps"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/conversion"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
)

// Version is one served version of a compiled CRD.
type Version struct {
	Endpoints registry.Endpoints
	OpenAPI   *spec3.OpenAPI
}

var patchTypes = []string{string(types.JSONPatchType), string(types.MergePatchType), string(types.ApplyYAMLPatchType)}

// compiler holds what a CRD's versions share.
type compiler struct {
	crd          *apiextensionsv1.CustomResourceDefinition
	shape        *shape
	props        map[string]*apiextensions.JSONSchemaProps
	replicaPaths managedfields.ResourcePathMappings
	fieldTypes   managedfields.TypeConverter
	unsafe       runtime.ObjectConvertor
}

func compile(crd *apiextensionsv1.CustomResourceDefinition) (map[string]*Version, error) {
	// Upstream's converter would dial the webhook's address, which this server never does.
	needsWebhook := crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter
	crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
	c := &compiler{
		crd:          crd,
		props:        map[string]*apiextensions.JSONSchemaProps{},
		replicaPaths: managedfields.ResourcePathMappings{},
		shape: &shape{
			kind:    schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Status.AcceptedNames.Kind},
			schemas: map[string]*structural.Structural{}, needsWebhook: needsWebhook,
		},
	}
	var err error
	if c.shape.converter, c.unsafe, err = new(conversion.CRConverterFactory).NewConverter(crd); err != nil {
		return nil, err
	}

	versions := map[string]*Version{}
	models := map[string]*spec.Schema{}
	for _, v := range crd.Spec.Versions {
		if err := c.readSchema(v); err != nil {
			return nil, fmt.Errorf("schema of %s: %w", v.Name, err)
		}
		document, err := builder.BuildOpenAPIV3(crd, v.Name, builder.Options{IncludeSelectableFields: true})
		if err != nil {
			return nil, fmt.Errorf("OpenAPI of %s: %w", v.Name, err)
		}
		maps.Copy(models, document.Components.Schemas)
		versions[v.Name] = &Version{OpenAPI: document}
	}
	if c.fieldTypes, err = managedfields.NewTypeConverter(models, false); err != nil {
		return nil, err
	}
	for _, v := range crd.Spec.Versions {
		if versions[v.Name].Endpoints, err = c.endpoints(v); err != nil {
			return nil, fmt.Errorf("endpoints of %s: %w", v.Name, err)
		}
	}
	return versions, nil
}

func (c *compiler) readSchema(v apiextensionsv1.CustomResourceDefinitionVersion) error {
	props := &apiextensions.JSONSchemaProps{}
	if err := kinds.Scheme.Convert(v.Schema.OpenAPIV3Schema, props, nil); err != nil {
		return err
	}
	s, err := structural.NewStructural(props)
	if err != nil {
		return err
	}
	s = s.DeepCopy()
	c.props[v.Name] = props
	c.shape.schemas[v.Name] = s

	var replicas fieldpath.Path
	if v.Subresources != nil && v.Subresources.Scale != nil {
		for _, name := range strings.Split(v.Subresources.Scale.SpecReplicasPath, ".")[1:] {
			replicas = append(replicas, fieldpath.FieldNameElement(name))
		}
	}
	c.replicaPaths[c.crd.Spec.Group+"/"+v.Name] = replicas
	return defaulting.PruneDefaults(s)
}

func (c *compiler) endpoints(v apiextensionsv1.CustomResourceDefinitionVersion) (registry.Endpoints, error) {
	resource := describe(c.crd, v)
	props := c.props[v.Name]
	var subresources apiextensions.CustomResourceSubresources
	if v.Subresources != nil {
		if err := kinds.Scheme.Convert(v.Subresources, &subresources, nil); err != nil {
			return nil, err
		}
	}
	validator, _, err := validation.NewSchemaValidator(props)
	if err != nil {
		return nil, err
	}
	var statusValidator validation.SchemaValidator
	if status, declared := props.Properties["status"]; declared {
		if statusValidator, _, err = validation.NewSchemaValidator(&status); err != nil {
			return nil, err
		}
	}
	storedAs, err := apihelpers.GetCRDStorageVersion(c.crd)
	if err != nil {
		return nil, err
	}

	strategy := customresource.NewStrategy(typer{}, resource.Namespaced, resource.GroupVersionKind(),
		validator, statusValidator, c.shape.schemas[v.Name],
		subresources.Status, subresources.Scale, v.SelectableFields)
	storage, err := customresource.NewStorage(
		resource.GroupResource(), schema.GroupResource{Group: resource.Group, Resource: resource.Singular},
		resource.GroupVersionKind(), resource.GroupVersion().WithKind(c.crd.Status.AcceptedNames.ListKind), strategy,
		registry.InMemory{Kind: resource.Kind, Codec: c.shape.storageCodec(storedAs, v.Name)},
		resource.Categories, newTable(v.AdditionalPrinterColumns), c.replicaPaths)
	if err != nil {
		return nil, err
	}
	whole := registry.NewREST(storage.CustomResource.Store)

	scope := resource.Scope()
	scope.Serializer = c.shape
	scope.StandardSerializers = textFormats
	scope.ParameterCodec = runtime.NewParameterCodec(kinds.Scheme)
	scope.Authorizer = rbac.Authorizer
	scope.Creater = creater{}
	scope.Typer = typer{}
	scope.Defaulter = c.shape
	scope.Convertor = c.shape.converter
	scope.UnsafeConvertor = c.unsafe
	scope.TableConvertor = whole
	endpoints := registry.Endpoints{"": {Storage: whole, Scope: scope}}
	if subresources.Status != nil {
		status := whole.Part(customresource.NewStatusStrategy(strategy))
		endpoints["status"] = &registry.Endpoint{Storage: status, Scope: scope}
	}
	if subresources.Scale != nil {
		scope.Kind = scaleKind
		scope.Serializer = kinds.Codecs
		scope.TableConvertor = nil
		endpoints["scale"] = &registry.Endpoint{Storage: storage.Scale, Scope: scope}
	}
	for name, endpoint := range endpoints {
		endpoint.Scope.Subresource = name
		endpoint.PatchTypes = patchTypes
		if err := endpoint.TrackFields(c.fieldTypes, true); err != nil {
			return nil, err
		}
	}
	return endpoints, nil
}
