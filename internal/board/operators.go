package board

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	installed   time.Time
}

func (o *operator) runsAs(workload metav1.Object) {
	o.deployments, o.homes = append(o.deployments, workload.GetUID()), append(o.homes, workload.GetNamespace())
	o.installed = workload.GetCreationTimestamp().Time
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
				o.runsAs(d)
			}
		}
		for _, set := range sets {
			if runs(set.Spec.Template.Spec) {
				o.runsAs(set)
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

// cameWith reports whether a kind is one of an operator's lesser ones: in its domain, installed with it, and not its main kind.
func cameWith(view *observe.View, operators []*operator, kind observe.Kind) bool {
	crd := view.Get(object.ResourceOf[apiextensionsv1.CustomResourceDefinition](), "", kind.Resource.String())
	return crd != nil && slices.ContainsFunc(operators, func(op *operator) bool {
		return op.Main && op.Kind.GroupKind() != kind.GroupKind() && strings.HasSuffix(kind.Group, op.Kind.Group) && op.installed.Sub(crd.Created).Abs() < sameInstall
	})
}

// sameInstall is how far apart two objects of one install may have been created.
const sameInstall = 5 * time.Second
