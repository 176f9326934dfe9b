package kinds

import (
	"context"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	generatedopenapi "k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresourcedefinition"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresourcedefinition/tableconvertor"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/endpoints/openapi"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kube-openapi/pkg/builder3"
	"k8s.io/kube-openapi/pkg/common"

	"oplab/sim/internal/apiserver/registry"
)

// definitions is the CustomResourceDefinition kind, with upstream's own defaults and validation.
type definitions struct{}

type crd = apiextensions.CustomResourceDefinition

func (definitions) build() *builder {
	b := newBuilder(&registry.Resource{
		GroupVersionResource: apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"),
		Kind:                 "CustomResourceDefinition", Singular: "customresourcedefinition",
		ShortNames: []string{"crd", "crds"}, Categories: []string{"api-extensions"}, Verbs: registry.AllVerbs,
	})
	schemas, err := builder3.BuildOpenAPIDefinitionsForResources(&common.OpenAPIV3Config{
		GetDefinitions:    generatedopenapi.GetOpenAPIDefinitions,
		GetDefinitionName: openapi.NewDefinitionNamer(Scheme).GetDefinitionName,
	}, apiextensionsv1.CustomResourceDefinition{}.OpenAPIModelName())
	must(err)
	b.hub = apiextensions.SchemeGroupVersion
	b.types, err = managedfields.NewTypeConverter(schemas, false)
	must(err)

	whole := definitionStrategy{customresourcedefinition.NewStrategy(Scheme)}
	b.serve(&genericregistry.Store{
		NewFunc:        func() runtime.Object { return &crd{} },
		NewListFunc:    func() runtime.Object { return &apiextensions.CustomResourceDefinitionList{} },
		CreateStrategy: whole, UpdateStrategy: whole, DeleteStrategy: whole, ResetFieldsStrategy: whole,
		TableConvertor: tableconvertor.New(),
	}, customresourcedefinition.GetAttrs, read[apiextensionsv1.CustomResourceDefinition])
	b.endpoint("", b.resource.GroupVersionKind(), definitionREST{b.rest})
	status := b.rest.Part(customresourcedefinition.NewStatusStrategy(Scheme))
	b.subresource("status", b.resource.GroupVersionKind(), status, registry.PartVerbs...)
	return b
}

// definitionREST keeps a deleted CRD until its objects are gone.
type definitionREST struct{ registry.REST }

func (r definitionREST) Delete(
	ctx context.Context, name string, validate rest.ValidateObjectFunc, options *metav1.DeleteOptions,
) (runtime.Object, bool, error) {
	out, err := r.Amend(ctx, name, options.DryRun, options.Preconditions, func(obj runtime.Object) error {
		definition := obj.(*crd)
		if err := validate(ctx, definition); err != nil || definition.DeletionTimestamp != nil {
			return err
		}
		definition.DeletionTimestamp = new(now(ctx))
		if !slices.Contains(definition.Finalizers, apiextensions.CustomResourceCleanupFinalizer) {
			definition.Finalizers = append(definition.Finalizers, apiextensions.CustomResourceCleanupFinalizer)
		}
		terminating := apiextensions.CustomResourceDefinitionCondition{
			Type: apiextensions.Terminating, Status: apiextensions.ConditionTrue, LastTransitionTime: now(ctx),
			Reason:  "InstanceDeletionPending",
			Message: "CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon",
		}
		definition.Status.Conditions = append(definition.Status.Conditions, terminating)
		return nil
	})
	return out, false, err
}

// DeleteCollection calls Delete for each CRD, so that the objects of each CRD are deleted too.
func (r definitionREST) DeleteCollection(
	ctx context.Context, validate rest.ValidateObjectFunc,
	options *metav1.DeleteOptions, selection *metainternalversion.ListOptions,
) (runtime.Object, error) {
	list, err := r.List(ctx, selection)
	if err != nil {
		return nil, err
	}
	for _, definition := range list.(*apiextensions.CustomResourceDefinitionList).Items {
		if _, _, err := r.Delete(ctx, definition.Name, validate, options); err != nil {
			return nil, err
		}
	}
	return list, nil
}
