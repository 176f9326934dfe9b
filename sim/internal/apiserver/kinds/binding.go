package kinds

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"

	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/apiserver/registry"
)

// binding is the subresource that a scheduler uses to assign a pod to a node.
// It is the only way to set spec.nodeName on a pod that exists.
type binding struct{ pods registry.REST }

func (binding) New() runtime.Object { return &corev1.Binding{} }

func (b binding) Create(
	ctx context.Context, name string, obj runtime.Object,
	validate rest.ValidateObjectFunc, options *metav1.CreateOptions,
) (runtime.Object, error) {
	request := obj.(*corev1.Binding)
	if request.Name != name {
		return nil, apierrors.NewBadRequest("name in URL does not match name in Binding object")
	}
	if errs := checkTarget(request.Target); len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	if err := validate(ctx, obj); err != nil {
		return nil, err
	}
	_, err := b.pods.Amend(ctx, name, options.DryRun, nil, func(stored runtime.Object) error {
		pod := stored.(*corev1.Pod)
		if err := checkBindable(pod); err != nil {
			return apierrors.NewConflict(corev1.Resource("pods/binding"), name, err)
		}
		pod.Spec.NodeName = request.Target.Name
		pod.Status.NominatedNodeName = ""
		pod.Labels = labels.Merge(pod.Labels, request.Labels)
		pod.Annotations = labels.Merge(pod.Annotations, request.Annotations)
		scheduled := corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue}
		podstate.SetCondition(pod, scheduled, now(ctx))
		return nil
	})
	return &metav1.Status{Status: metav1.StatusSuccess}, err
}

// checkTarget follows ValidatePodBinding.
func checkTarget(target corev1.ObjectReference) (errs field.ErrorList) {
	if target.Kind != "" && target.Kind != "Node" {
		supported := []string{"Node", "<empty>"}
		errs = append(errs, field.NotSupported(field.NewPath("target", "kind"), target.Kind, supported))
	}
	if target.Name == "" {
		errs = append(errs, field.Required(field.NewPath("target", "name"), ""))
	}
	return errs
}

// checkBindable follows setPodNodeAndMetadata.
func checkBindable(pod *corev1.Pod) error {
	switch {
	case pod.DeletionTimestamp != nil:
		return fmt.Errorf("pod %s is being deleted, cannot be assigned to a host", pod.Name)
	case pod.Spec.NodeName != "":
		return fmt.Errorf("pod %s is already assigned to node %q", pod.Name, pod.Spec.NodeName)
	case len(pod.Spec.SchedulingGates) > 0:
		return fmt.Errorf("pod %s has non-empty .spec.schedulingGates", pod.Name)
	}
	return nil
}

func now(ctx context.Context) metav1.Time { return registry.Timestamp(registry.From(ctx).Now()) }
