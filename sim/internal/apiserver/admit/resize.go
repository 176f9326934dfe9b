package admit

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"

	"oplab/internal/cluster/object"
)

// checkPodResize refuses requests that the pod's node could not meet even if it were empty.
// It follows the PodResizeValidator plugin.
func checkPodResize(cluster object.Reader, pod, old *corev1.Pod) error {
	if pod.Spec.NodeName == "" || pod.Generation == old.Generation {
		return nil
	}
	node := object.Get[corev1.Node](cluster, "", pod.Spec.NodeName)
	if node == nil {
		return fmt.Errorf("node %q not found", pod.Spec.NodeName)
	}
	const format = "%s, requested: %d, allocatable: %d"
	var lacking []string
	wants, has := resource.PodRequests(pod, resource.PodResourcesOptions{}), node.Status.Allocatable
	if wants.Cpu().Cmp(*has.Cpu()) > 0 {
		lacking = append(lacking, fmt.Sprintf(format, "cpu", wants.Cpu().MilliValue(), has.Cpu().MilliValue()))
	}
	if wants.Memory().Cmp(*has.Memory()) > 0 {
		lacking = append(lacking, fmt.Sprintf(format, "memory", wants.Memory().Value(), has.Memory().Value()))
	}
	if len(lacking) == 0 {
		return nil
	}
	return fmt.Errorf("node didn't have enough allocatable resources: %s", strings.Join(lacking, "; "))
}
