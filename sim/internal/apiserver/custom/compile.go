package custom

import (
	"cmp"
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
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"oplab/sim/internal/apiserver/celsize"
	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/registry"
)

// Version is one served version of a compiled CRD.
type Version struct {
	// Endpoints call no conversion webhook. To serve a request, use [Version.EndpointsIn].
	Endpoints registry.Endpoints
	OpenAPI   *spec3.OpenAPI

	compiler *compiler
	resource *registry.Resource
	// newStorage and statusStrategy hold the version's compiled validation.
	newStorage     func(registry.InMemory) (customresource.CustomResourceStorage, error)
	statusStrategy registry.PartStrategy
}

// compiler holds what a CRD's versions share.
type compiler struct {
	crd          *apiextensionsv1.CustomResourceDefinition
	shape        *shape
	props        map[string]*apiextensions.JSONSchemaProps
	replicaPaths managedfields.ResourcePathMappings
	fieldTypes   managedfields.TypeConverter
	storedAs     string
	// webhook is nil unless the CRD has a conversion webhook.
	webhook *apiextensionsv1.WebhookConversion
}

func compile(crd *apiextensionsv1.CustomResourceDefinition) (map[string]*Version, error) {
	// Upstream's converter would dial the webhook's address, which this server never does.
	webhook := crd.Spec.Conversion.Webhook
	crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
	c := &compiler{
		crd:          crd,
		webhook:      webhook,
		props:        map[string]*apiextensions.JSONSchemaProps{},
		replicaPaths: managedfields.ResourcePathMappings{},
		shape: &shape{
			kind:    schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Status.AcceptedNames.Kind},
			schemas: map[string]*structural.Structural{},
		},
	}
	var err error
	if c.shape.converter, c.shape.unsafe, err = new(conversion.CRConverterFactory).NewConverter(crd); err != nil {
		return nil, err
	}
	if c.storedAs, err = apihelpers.GetCRDStorageVersion(crd); err != nil {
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
		versions[v.Name] = &Version{OpenAPI: document, compiler: c, resource: describe(crd, v)}
	}
	if c.fieldTypes, err = managedfields.NewTypeConverter(models, false); err != nil {
		return nil, err
	}
	for _, v := range crd.Spec.Versions {
		if err := c.complete(versions[v.Name], v); err != nil {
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
	(&structural.Visitor{Structural: replaceRefusedRules}).Visit(s)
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

// replaceRefusedRules makes each rule that [celsize] refuses fail with the reason. A saved cluster may hold such a
// rule, and the objects of its CRD can still be read and deleted. The result says whether the schema was changed.
func replaceRefusedRules(s *structural.Structural) (changed bool) {
	for i, rule := range s.XValidations {
		if err := cmp.Or(celsize.Check(rule.Rule), celsize.Check(rule.MessageExpression)); err != nil {
			s.XValidations[i] = apiextensionsv1.ValidationRule{Rule: "false", Message: err.Error()}
			changed = true
		}
	}
	return changed
}

// complete compiles a version's validation, and builds its endpoints.
func (c *compiler) complete(version *Version, v apiextensionsv1.CustomResourceDefinitionVersion) error {
	props := c.props[v.Name]
	var subresources apiextensions.CustomResourceSubresources
	if v.Subresources != nil {
		if err := kinds.Scheme.Convert(v.Subresources, &subresources, nil); err != nil {
			return err
		}
	}
	validator, _, err := validation.NewSchemaValidator(props)
	if err != nil {
		return err
	}
	var statusValidator validation.SchemaValidator
	if status, declared := props.Properties["status"]; declared {
		if statusValidator, _, err = validation.NewSchemaValidator(&status); err != nil {
			return err
		}
	}

	resource := version.resource
	strategy := customresource.NewStrategy(typer{}, resource.Namespaced, resource.GroupVersionKind(),
		validator, statusValidator, c.shape.schemas[v.Name],
		subresources.Status, subresources.Scale, v.SelectableFields)
	if subresources.Status != nil {
		version.statusStrategy = customresource.NewStatusStrategy(strategy)
	}
	singular := schema.GroupResource{Group: resource.Group, Resource: resource.Singular}
	listKind := resource.GroupVersion().WithKind(c.crd.Status.AcceptedNames.ListKind)
	version.newStorage = func(memory registry.InMemory) (customresource.CustomResourceStorage, error) {
		return customresource.NewStorage(resource.GroupResource(), singular, resource.GroupVersionKind(), listKind,
			strategy, memory, resource.Categories, newTable(v.AdditionalPrinterColumns), c.replicaPaths)
	}
	version.Endpoints, err = version.newEndpoints(c.shape)
	return err
}
