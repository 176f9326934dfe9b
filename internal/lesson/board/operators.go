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

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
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

func installedOperators(view *observe.View) []*operator {
	all, operators := make([]operator, len(view.Operators)), make([]*operator, len(view.Operators))
	for i, known := range view.Operators {
		all[i].Operator, operators[i] = known, &all[i]
	}
	runBy := func(spec *corev1.PodSpec, note func(*operator)) {
		for _, o := range operators {
			for i := range spec.Containers {
				if c := &spec.Containers[i]; strings.HasPrefix(c.Image, o.Image.Repository) && o.Image.RunsIn(*c) {
					note(o)
					break
				}
			}
		}
	}
	for _, pod := range object.List[corev1.Pod](view, "") {
		runBy(&pod.Spec, func(o *operator) { o.pods = append(o.pods, pod) })
	}
	for _, d := range object.List[appsv1.Deployment](view, "") {
		runBy(&d.Spec.Template.Spec, func(o *operator) { o.runsAs(d) })
	}
	for _, set := range object.List[appsv1.StatefulSet](view, "") {
		runBy(&set.Spec.Template.Spec, func(o *operator) { o.runsAs(set) })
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
