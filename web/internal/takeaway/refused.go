package takeaway

import (
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
)

// separateRefused returns the manifests of the user's own objects that were stored before their CRD's schema became
// stricter, and removes them from e.own. A new cluster refuses these objects, so they are applied last, where the
// failure stops no other step.
func (e applier) separateRefused() (documents []document) {
	validators := map[schema.GroupVersionKind]validation.SchemaValidator{}
	for _, o := range e.objects {
		definition := e.definitionOf(o)
		if !e.own[o] || definition == nil || !hasChanged(definition) {
			continue
		}
		kind := schema.FromAPIVersionAndKind(e.servedVersion(o), o.Kind)
		if _, known := validators[kind]; !known {
			validators[kind] = validatorOf(definition, kind.Version)
		}
		if validators[kind] != nil && !validators[kind].Validate(o.Fields()).IsValid() {
			e.file.note("%s no longer matches the schema of its CRD. "+
				"The last step fails until you correct its manifest.",
				describe(o.Ref()))
			documents = append(documents, e.document(o))
			delete(e.own, o)
		}
	}
	return documents
}

// hasChanged reports whether an object's spec has changed since it was created.
func hasChanged(o *object.Object) bool {
	return lookUp(o.Fields(), "metadata", "generation") != int64(1)
}

// validatorOf returns nil if a CRD has no usable schema for a version.
func validatorOf(definition *object.Object, version string) validation.SchemaValidator {
	crd := object.As[apiextensionsv1.CustomResourceDefinition](definition)
	given, err := apihelpers.GetSchemaForVersion(crd, version)
	if err != nil || given == nil {
		return nil
	}
	var converted apiextensions.CustomResourceValidation
	convert := apiextensionsv1.Convert_v1_CustomResourceValidation_To_apiextensions_CustomResourceValidation
	if err := convert(given, &converted, nil); err != nil {
		return nil
	}
	validator, _, _ := validation.NewSchemaValidator(converted.OpenAPIV3Schema) // It is nil after an error.
	return validator
}
