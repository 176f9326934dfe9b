// Package podstate reads a pod's status the way kubectl and the controllers do.
package podstate

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Finished reports whether the pod's phase is Succeeded or Failed.
func Finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Active reports whether the pod counts as a replica: neither finished nor being deleted.
func Active(pod *corev1.Pod) bool { return !Finished(pod) && pod.DeletionTimestamp == nil }

// Ready reports whether the pod's Ready condition is true.
func Ready(pod *corev1.Pod) bool {
	c := Condition(pod, corev1.PodReady)
	return c != nil && c.Status == corev1.ConditionTrue
}

// Serving reports whether the pod is both active and ready.
func Serving(pod *corev1.Pod) bool { return Active(pod) && Ready(pod) }

// IsSidecar reports whether an init container keeps running beside the others.
func IsSidecar(c corev1.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// Condition returns one of the pod's conditions, or nil.
func Condition(pod *corev1.Pod, kind corev1.PodConditionType) *corev1.PodCondition {
	i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		return nil
	}
	return &pod.Status.Conditions[i]
}

// SetCondition adds or replaces a condition. It changes the transition time only if the status changes.
func SetCondition(pod *corev1.Pod, next corev1.PodCondition, now metav1.Time) {
	next.LastTransitionTime = now
	current := Condition(pod, next.Type)
	if current == nil {
		pod.Status.Conditions = append(pod.Status.Conditions, next)
		return
	}
	if current.Status == next.Status {
		next.LastTransitionTime = current.LastTransitionTime
	}
	*current = next
}

// StatusText returns the STATUS column of `kubectl get pods`. It follows upstream's printPod.
func StatusText(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil && !Finished(pod) {
		return "Terminating"
	}
	if text := initStatusText(pod); text != "" {
		return text
	}
	var first, firstError string
	anyReady := false
	for _, status := range pod.Status.ContainerStatuses {
		first = cmp.Or(first, reasonOf(status.State))
		if ended := status.State.Terminated; ended != nil && ended.ExitCode != 0 {
			firstError = cmp.Or(firstError, ended.Reason)
		}
		anyReady = anyReady || status.Ready && status.State.Running != nil
	}
	switch {
	case first == "Completed" && anyReady && Ready(pod):
		return "Running"
	case first == "Completed" && anyReady:
		return cmp.Or(firstError, "NotReady")
	case first == "Completed":
		return cmp.Or(firstError, first)
	case first != "":
		return first
	}
	if c := Condition(pod, corev1.PodScheduled); c != nil && c.Reason == corev1.PodReasonSchedulingGated {
		return c.Reason
	}
	return cmp.Or(pod.Status.Reason, string(pod.Status.Phase))
}

// initStatusText describes the first init container that holds the pod back, or returns "".
func initStatusText(pod *corev1.Pod) string {
	// A sidecar that exits later does not make the pod initialize again, unless no main container has more to say.
	if c := Condition(pod, corev1.PodInitialized); c != nil && c.Status == corev1.ConditionTrue {
		hasReason := func(status corev1.ContainerStatus) bool { return reasonOf(status.State) != "" }
		if slices.ContainsFunc(pod.Status.ContainerStatuses, hasReason) {
			return ""
		}
	}
	for i, status := range pod.Status.InitContainerStatuses {
		isSidecar := i < len(pod.Spec.InitContainers) && IsSidecar(pod.Spec.InitContainers[i])
		hasStarted := isSidecar && status.Started != nil && *status.Started
		if ended := status.State.Terminated; ended != nil && ended.ExitCode == 0 || hasStarted {
			continue
		}
		if reason := reasonOf(status.State); reason != "" && reason != "PodInitializing" {
			return "Init:" + reason
		}
		return fmt.Sprintf("Init:%d/%d", i, len(pod.Spec.InitContainers))
	}
	return ""
}

func reasonOf(state corev1.ContainerState) string {
	switch {
	case state.Waiting != nil:
		return state.Waiting.Reason
	case state.Terminated != nil:
		return state.Terminated.Reason
	}
	return ""
}
