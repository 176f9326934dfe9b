package board

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/object"
	"oplab/internal/observe"
)

// operator is a catalog operator, as far as it is installed.
type operator struct {
	observe.Operator
	pods []*corev1.Pod
	// deployments are the Deployments and StatefulSets that run it, and homes their namespaces.
	deployments []types.UID
	homes       []string
}

func installedOperators(view *observe.View) (operators []*operator) {
	pods, deployments, sets := object.List[corev1.Pod](view, ""), object.List[appsv1.Deployment](view, ""), object.List[appsv1.StatefulSet](view, "")
	for _, known := range view.Operators {
		o := &operator{Operator: known}
		runs := func(spec corev1.PodSpec) bool { return slices.ContainsFunc(spec.Containers, o.Image.RunsIn) }
		for _, pod := range pods {
			if runs(pod.Spec) {
				o.pods = append(o.pods, pod)
			}
		}
		for _, d := range deployments {
			if runs(d.Spec.Template.Spec) {
				o.deployments, o.homes = append(o.deployments, d.UID), append(o.homes, d.Namespace)
			}
		}
		for _, set := range sets {
			if runs(set.Spec.Template.Spec) {
				o.deployments, o.homes = append(o.deployments, set.UID), append(o.homes, set.Namespace)
			}
		}
		operators = append(operators, o)
	}
	return operators
}

// partOf reports whether an object is an operator's own, and so drawn in the lane of the kind that it operates.
func partOf(operators []*operator, o *object.Object) bool {
	return slices.ContainsFunc(operators, func(op *operator) bool {
		return slices.Contains(op.deployments, o.UID) || slices.ContainsFunc(op.pods, func(pod *corev1.Pod) bool { return pod.UID == o.UID })
	})
}

// atHome reports whether an object is in a namespace that an operator has for itself.
func atHome(operators []*operator, o *object.Object) bool {
	return o.Namespace != corev1.NamespaceDefault && slices.ContainsFunc(operators, func(op *operator) bool { return slices.Contains(op.homes, o.Namespace) })
}
