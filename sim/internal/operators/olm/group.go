package olm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// allNamespaces is how a group's status says that it has no limit.
var allNamespaces = []string{""}

func (g *operatorGroup) targets(cluster object.Reader) (names []string) {
	if len(g.Spec.TargetNamespaces) > 0 {
		return g.Spec.TargetNamespaces
	}
	if g.Spec.Selector == nil {
		return allNamespaces
	}
	for _, namespace := range object.Where[corev1.Namespace](cluster, "", object.Matching(object.Selector(g.Spec.Selector))) {
		names = append(names, namespace.Name)
	}
	return names
}

func reconcileGroup(c *loop.Context, g *operatorGroup) (loop.Result, error) {
	next := new(*g)
	next.Status.Namespaces = g.targets(c)
	return loop.Result{}, c.Patch(g, next, "status")
}

// membership returns the namespaces that an operator is to watch, or else the failure of one that fits no group.
func membership(c *loop.Context, v *csv) ([]string, transition) {
	groups := object.List[operatorGroup](c, v.Namespace)
	if len(groups) == 0 {
		return nil, transition{failed, "NoOperatorGroup", "csv in namespace with no operatorgroups"}
	} else if len(groups) > 1 {
		return nil, transition{failed, "TooManyOperatorGroups", "csv created in namespace with multiple operatorgroups, can't pick one automatically"}
	}
	targets := groups[0].targets(c)
	mode, what := "MultiNamespace", fmt.Sprint(len(targets), " namespaces")
	switch {
	case slices.Equal(targets, allNamespaces):
		mode, what = "AllNamespaces", "all namespaces"
	case slices.Equal(targets, []string{v.Namespace}):
		mode, what = "OwnNamespace", "own namespace"
	case len(targets) == 1:
		mode, what = "SingleNamespace", "one namespace"
	}
	if !slices.Contains(v.Spec.InstallModes, installMode{mode, true}) {
		return nil, transition{failed, "UnsupportedOperatorGroup", mode + " InstallModeType not supported, cannot configure to watch " + what}
	}
	return targets, transition{}
}

// noteGroup writes on a ClusterServiceVersion which group it is a member of, and reports whether that took a write.
func noteGroup(c *loop.Context, v *csv, targets []string) (bool, error) {
	notes := map[string]string{
		"olm.operatorGroup": object.List[operatorGroup](c, v.Namespace)[0].Name, "olm.operatorNamespace": v.Namespace,
		"olm.targetNamespaces": strings.Join(targets, ","),
	}
	if maps.Equal(v.Annotations, labels.Merge(v.Annotations, notes)) {
		return false, nil
	}
	return true, c.Merge(v, map[string]any{"metadata": map[string]any{"annotations": notes}})
}

// copyInto keeps a copy of a ClusterServiceVersion in each namespace that it watches, so that people there can see it.
func copyInto(c *loop.Context, v *csv, targets []string) error {
	for _, namespace := range c.List(object.ResourceOf[corev1.Namespace](), "") {
		wanted := namespace.Name != v.Namespace && !namespace.Deleting && (slices.Equal(targets, allNamespaces) || slices.Contains(targets, namespace.Name))
		current := object.Get[csv](c, namespace.Name, v.Name)
		if current != nil && current.Labels[labelCopiedFrom] != v.Namespace || current == nil && (!wanted || v.Status.Phase != succeeded) {
			continue
		}
		var err error
		switch {
		case !wanted:
			err = c.Delete(current)
		case current == nil:
			current = &csv{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: v.Name, Labels: map[string]string{labelCopiedFrom: v.Namespace}}, Spec: v.Spec}
			err = c.Create(current)
		}
		if next := new(*current); wanted && err == nil {
			next.Status.Phase, next.Status.Reason = v.Status.Phase, "Copied"
			next.Status.Message = "The operator is running in " + v.Namespace + " but is managing this namespace"
			err = c.Patch(current, next, "status")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// summaries keeps an Operator object for as long as a CRD or a ClusterServiceVersion has its label. It never deletes one.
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
		Reconcile: func(c *loop.Context, key loop.Key) (_ loop.Result, err error) {
			if slices.ContainsFunc(slices.Concat(c.List(watches[0].Resource, ""), c.List(watches[1].Resource, "")), func(o *object.Object) bool {
				_, labelled := o.Labels[labelPart+key.Name]
				return labelled
			}) {
				_, err = kit.Keep(c, &summary{metav1.ObjectMeta{Name: key.Name}})
			}
			return loop.Result{}, err
		},
	}
}
