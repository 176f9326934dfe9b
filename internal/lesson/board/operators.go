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

// operator is an operator from the catalog, with the parts of it that are installed.
type operator struct {
	observe.Operator
	pods []*corev1.Pod
	// deployments holds the Deployments and StatefulSets that run the operator.
	deployments []types.UID
	// namespaces holds the namespaces of those workloads.
	namespaces []string
	installed  time.Time
}

func (o *operator) addWorkload(workload metav1.Object) {
	o.deployments = append(o.deployments, workload.GetUID())
	o.namespaces = append(o.namespaces, workload.GetNamespace())
	o.installed = workload.GetCreationTimestamp().Time
}

func installedOperators(view *observe.View) []*operator {
	all := make([]operator, len(view.Operators))
	operators := make([]*operator, len(view.Operators))
	for i, known := range view.Operators {
		all[i].Operator = known
		operators[i] = &all[i]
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
		runBy(&d.Spec.Template.Spec, func(o *operator) { o.addWorkload(d) })
	}
	for _, set := range object.List[appsv1.StatefulSet](view, "") {
		runBy(&set.Spec.Template.Spec, func(o *operator) { o.addWorkload(set) })
	}
	return operators
}

// isOperatorWorkload reports whether an object runs an operator. Such an object is drawn in the lane of the operator's
// kind.
func isOperatorWorkload(operators []*operator, o *object.Object) bool {
	return slices.ContainsFunc(operators, func(op *operator) bool {
		isPod := func(pod *corev1.Pod) bool { return pod.UID == o.UID }
		return slices.Contains(op.deployments, o.UID) || slices.ContainsFunc(op.pods, isPod)
	})
}

// inOperatorNamespace reports whether an object is in an operator's own namespace. The default namespace does not
// count.
func inOperatorNamespace(operators []*operator, o *object.Object) bool {
	if o.Namespace == corev1.NamespaceDefault {
		return false
	}
	return slices.ContainsFunc(operators, func(op *operator) bool {
		return slices.Contains(op.namespaces, o.Namespace)
	})
}

// isSecondaryKind reports whether a kind belongs to an operator but is not its main kind. Such a kind is in the
// operator's domain, and was installed together with it.
func isSecondaryKind(view *observe.View, operators []*operator, kind observe.Kind) bool {
	crd := view.Get(object.ResourceOf[apiextensionsv1.CustomResourceDefinition](), "", kind.Resource.String())
	return crd != nil && slices.ContainsFunc(operators, func(op *operator) bool {
		return op.Main &&
			op.Kind.GroupKind() != kind.GroupKind() &&
			strings.HasSuffix(kind.Group, op.Kind.Group) &&
			op.installed.Sub(crd.Created).Abs() < maxInstallDuration
	})
}

// maxInstallDuration is the longest time between the creation of two objects of one install.
const maxInstallDuration = 5 * time.Second
