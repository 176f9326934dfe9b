package kinds

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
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
	if err := validate(ctx, obj); err != nil {
		return nil, err
	}
	_, err := b.pods.Amend(ctx, name, options.DryRun, nil, func(stored runtime.Object) error {
		pod := stored.(*corev1.Pod)
		if pod.Spec.NodeName != "" {
			return apierrors.NewConflict(corev1.Resource("pods/binding"), name,
				fmt.Errorf("pod %s is already assigned to node %q", name, pod.Spec.NodeName))
		}
		pod.Spec.NodeName = obj.(*corev1.Binding).Target.Name
		scheduled := corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue}
		podstate.SetCondition(pod, scheduled, now(ctx))
		return nil
	})
	return &metav1.Status{Status: metav1.StatusSuccess}, err
}

func now(ctx context.Context) metav1.Time { return registry.Timestamp(registry.From(ctx).Now()) }
