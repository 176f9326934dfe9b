package olm

import (
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// summaries returns a controller that creates an Operator object while a CRD or a ClusterServiceVersion
// has that Operator's label. It never deletes an Operator.
func summaries() *loop.Controller {
	named := func(_ object.Reader, changed *object.Object) (keys []loop.Key) {
		for _, label := range slices.Sorted(maps.Keys(changed.Labels)) {
			if name, found := strings.CutPrefix(label, labelPart); found {
				keys = append(keys, loop.Key{Name: name})
			}
		}
		return keys
	}
	watches := []loop.Watch{loop.Watching[csv](named), loop.Watching[apiextensionsv1.CustomResourceDefinition](named)}
	return &loop.Controller{
		Name: "olm-summaries", For: object.ResourceOf[summary](), Watches: watches,
		Reconcile: func(c *loop.Context, key loop.Key) (loop.Result, error) {
			parts := slices.Concat(c.List(watches[0].Resource, ""), c.List(watches[1].Resource, ""))
			hasLabel := func(o *object.Object) bool {
				_, labelled := o.Labels[labelPart+key.Name]
				return labelled
			}
			if !slices.ContainsFunc(parts, hasLabel) {
				return loop.Result{}, nil
			}
			_, err := kit.CreateOrUpdateAll(c, &summary{metav1.ObjectMeta{Name: key.Name}})
			return loop.Result{}, err
		},
	}
}
