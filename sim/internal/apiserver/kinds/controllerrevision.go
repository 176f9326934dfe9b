package kinds

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/sim/internal/apiserver/validate"
)

var controllerRevisions = kind[appsv1.ControllerRevision]{
	validate: validate.ControllerRevision,
	columns: []column[appsv1.ControllerRevision]{
		col("Controller", func(r *appsv1.ControllerRevision) any {
			owner := metav1.GetControllerOf(r)
			if owner == nil {
				return "<none>"
			}
			kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
			return strings.ToLower(kind.String()) + "/" + owner.Name
		}),
		col("Revision", func(r *appsv1.ControllerRevision) any { return r.Revision }),
		age[appsv1.ControllerRevision](),
	},
}
