package kinds

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"

	"oplab/sim/internal/apiserver/celsize"
)

// definitionStrategy checks a CRD's rules with [celsize] before upstream's validation, which compiles them and
// evaluates them on the schema's defaults.
type definitionStrategy struct{ upstreamStrategy }

type upstreamStrategy interface {
	rest.RESTCreateStrategy
	rest.RESTUpdateStrategy
	rest.ResetFieldsStrategy
}

func (s definitionStrategy) Validate(ctx context.Context, obj runtime.Object) field.ErrorList {
	if refused := refusedRules(obj.(*crd)); len(refused) > 0 {
		return refused
	}
	return s.upstreamStrategy.Validate(ctx, obj)
}

// ValidateUpdate accepts an unchanged spec, so a saved CRD with a refused rule can still lose its finalizers.
func (s definitionStrategy) ValidateUpdate(ctx context.Context, obj, old runtime.Object) field.ErrorList {
	refused := refusedRules(obj.(*crd))
	if len(refused) > 0 && !equality.Semantic.DeepEqual(obj.(*crd).Spec, old.(*crd).Spec) {
		return refused
	}
	return s.upstreamStrategy.ValidateUpdate(ctx, obj, old)
}

func refusedRules(definition *crd) field.ErrorList {
	// Conversion moves a schema that all the versions share to spec.validation.
	spec := field.NewPath("spec")
	refused := refusedRulesIn(spec.Child("validation"), definition.Spec.Validation)
	for i, v := range definition.Spec.Versions {
		refused = append(refused, refusedRulesIn(spec.Child("versions").Index(i).Child("schema"), v.Schema)...)
	}
	return refused
}

func refusedRulesIn(path *field.Path, schema *apiextensions.CustomResourceValidation) (refused field.ErrorList) {
	if schema == nil {
		return nil
	}
	validation.SchemaHas(schema.OpenAPIV3Schema, func(s *apiextensions.JSONSchemaProps) bool {
		for _, rule := range s.XValidations {
			for _, expression := range []string{rule.Rule, rule.MessageExpression} {
				if err := celsize.Check(expression); err != nil {
					refused = append(refused, field.Invalid(path.Child("openAPIV3Schema"), expression, err.Error()))
				}
			}
		}
		return false // Every nested schema is visited.
	})
	// SchemaHas visits properties in map order.
	slices.SortFunc(refused, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return refused
}
