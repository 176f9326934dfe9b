package builtin

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/scheduler"
)

// resizeRetry is how often the kubelet checks whether a deferred resize fits.
const resizeRetry = time.Minute

// resourcesInUse returns the resources that a running container was last reported to have, or nil.
func resourcesInUse(pod *corev1.Pod, container string) *corev1.ResourceRequirements {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name == container {
			return status.Resources
		}
	}
	return nil
}

// whyResizeWaits returns the reason if a pod's new requests do not fit beside the node's other pods, or "".
func whyResizeWaits(c *loop.Context, pod *corev1.Pod, specs []corev1.Container) string {
	grows := func(spec corev1.Container) bool {
		was := resourcesInUse(pod, spec.Name)
		is := spec.Resources.Requests
		return was != nil && (is.Cpu().Cmp(*was.Requests.Cpu()) > 0 || is.Memory().Cmp(*was.Requests.Memory()) > 0)
	}
	if pod.DeletionTimestamp != nil || !slices.ContainsFunc(specs, grows) {
		return ""
	}
	reason, message := scheduler.Admit(c, c.Stored(pod), object.Get[corev1.Node](c, "", pod.Spec.NodeName))
	if reason != "OutOfcpu" && reason != "OutOfmemory" {
		return ""
	}
	return message
}

// resizeNeedsRestart reports whether a resource has changed whose resizePolicy asks for a restart.
func resizeNeedsRestart(pod *corev1.Pod, spec *corev1.Container) bool {
	was, is := resourcesInUse(pod, spec.Name), spec.Resources
	return was != nil && slices.ContainsFunc(spec.ResizePolicy, func(policy corev1.ContainerResizePolicy) bool {
		name := policy.ResourceName
		isSame := was.Requests[name].Equal(is.Requests[name]) && was.Limits[name].Equal(is.Limits[name])
		return !isSame && policy.RestartPolicy == corev1.RestartContainer
	})
}

// createSandbox reports whether a pod's memory limit leaves room for its first process. The usual reason why it does
// not is a quantity such as 128m, which is a fraction of one byte.
func createSandbox(s *podSync) bool {
	const leastMemory = 1 << 20
	hasRoom := func(spec corev1.Container) bool {
		limit := spec.Resources.Limits.Memory()
		return limit.IsZero() || limit.CmpInt64(leastMemory) >= 0
	}
	if slices.ContainsFunc(s.specs, hasRoom) {
		return true
	}
	s.c.Warn(s.pod, "FailedCreatePodSandBox", "Failed to create pod sandbox: rpc error: code = Unknown desc = "+
		"failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: "+
		"unable to start container process: container init was OOM-killed (memory limit too low?)")
	return false
}
