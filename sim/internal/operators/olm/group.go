package olm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// allNamespaces is the value in an OperatorGroup's status that stands for every namespace.
var allNamespaces = []string{""}

func (g *operatorGroup) targets(cluster object.Reader) (names []string) {
	if len(g.Spec.TargetNamespaces) > 0 {
		return g.Spec.TargetNamespaces
	}
	if g.Spec.Selector == nil {
		return allNamespaces
	}
	selected := object.Matching(object.Selector(g.Spec.Selector))
	for _, namespace := range object.Where[corev1.Namespace](cluster, "", selected) {
		names = append(names, namespace.Name)
	}
	return names
}

func reconcileGroup(c *loop.Context, g *operatorGroup) (loop.Result, error) {
	next := new(*g)
	next.Status.Namespaces = g.targets(c)
	return loop.Result{}, c.Patch(g, next, "status")
}

// membership returns the namespaces that an operator must watch.
// If the operator fits no OperatorGroup, it returns the transition to the phase Failed.
func membership(c *loop.Context, v *csv) ([]string, transition) {
	groups := object.List[operatorGroup](c, v.Namespace)
	if len(groups) == 0 {
		return nil, transition{failed, "NoOperatorGroup", "csv in namespace with no operatorgroups"}
	}
	if len(groups) > 1 {
		const message = "csv created in namespace with multiple operatorgroups, can't pick one automatically"
		return nil, transition{failed, "TooManyOperatorGroups", message}
	}
	targets := groups[0].targets(c)
	mode := "MultiNamespace"
	what := fmt.Sprint(len(targets), " namespaces")
	switch {
	case slices.Equal(targets, allNamespaces):
		mode, what = "AllNamespaces", "all namespaces"
	case slices.Equal(targets, []string{v.Namespace}):
		mode, what = "OwnNamespace", "own namespace"
	case len(targets) == 1:
		mode, what = "SingleNamespace", "one namespace"
	}
	if !slices.Contains(v.Spec.InstallModes, installMode{mode, true}) {
		message := mode + " InstallModeType not supported, cannot configure to watch " + what
		return nil, transition{failed, "UnsupportedOperatorGroup", message}
	}
	return targets, transition{}
}

// annotateGroup annotates a ClusterServiceVersion with its OperatorGroup. It reports whether it had to write.
func annotateGroup(c *loop.Context, v *csv, targets []string) (bool, error) {
	annotations := map[string]string{
		"olm.operatorGroup": object.List[operatorGroup](c, v.Namespace)[0].Name, "olm.operatorNamespace": v.Namespace,
		"olm.targetNamespaces": strings.Join(targets, ","),
	}
	if maps.Equal(v.Annotations, labels.Merge(v.Annotations, annotations)) {
		return false, nil
	}
	return true, c.Merge(v, map[string]any{"metadata": map[string]any{"annotations": annotations}})
}

// copyInto keeps a copy of a ClusterServiceVersion in each target namespace, so that users there can see it.
// It deletes the copies in all other namespaces.
func copyInto(c *loop.Context, v *csv, targets []string) error {
	for _, namespace := range c.List(object.ResourceOf[corev1.Namespace](), "") {
		targeted := slices.Equal(targets, allNamespaces) || slices.Contains(targets, namespace.Name)
		wanted := targeted && namespace.Name != v.Namespace && !namespace.Deleting
		current := object.Get[csv](c, namespace.Name, v.Name)
		if current != nil && current.Labels[labelCopiedFrom] != v.Namespace {
			// This object has the same name, but it is not a copy of v.
			continue
		}
		if current == nil && (!wanted || v.Status.Phase != succeeded) {
			// A copy is created only after the operator is installed.
			continue
		}
		var err error
		switch {
		case !wanted:
			err = c.Delete(current)
		case current == nil:
			current = &csv{
				ObjectMeta: metav1.ObjectMeta{
					Namespace: namespace.Name,
					Name:      v.Name,
					Labels:    map[string]string{labelCopiedFrom: v.Namespace},
				},
				Spec: v.Spec,
			}
			err = c.Create(current)
		}
		if next := new(*current); wanted && err == nil {
			next.Status.Phase = v.Status.Phase
			next.Status.Reason = "Copied"
			next.Status.Message = "The operator is running in " + v.Namespace + " but is managing this namespace"
			err = c.Patch(current, next, "status")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
