package builtin

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/podstate"
)

// conditionOrder is the order of the kubelet's conditions. Any other condition comes before them.
var conditionOrder = []corev1.PodConditionType{
	corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady,
	corev1.PodScheduled,
}

// setConditions sets the kubelet's conditions in a pod whose phase is up to date. Incomplete names the init containers
// that have not done their work, and unready names the other containers that are not ready.
func setConditions(s *podSync, pod *corev1.Pod, incomplete, unready []string) {
	put := func(condition corev1.PodCondition) {
		condition.ObservedGeneration = pod.Generation
		podstate.SetCondition(pod, condition, s.c.Timestamp())
	}
	set := func(kind corev1.PodConditionType, lacking []string, reason, state string) {
		condition := corev1.PodCondition{Type: kind, Status: conditionStatus(len(lacking) == 0)}
		switch {
		case pod.Status.Phase == corev1.PodSucceeded && reason != "":
			condition.Reason = "PodCompleted"
		case pod.Status.Phase == corev1.PodFailed && kind != corev1.PodInitialized && reason != "":
			condition.Reason = "PodFailed"
		case len(lacking) > 0:
			condition.Reason = reason
			condition.Message = fmt.Sprintf("containers with %s status: [%s]", state, strings.Join(lacking, " "))
		}
		put(condition)
	}
	set(corev1.PodInitialized, incomplete, "ContainersNotInitialized", "incomplete")
	if message := unmetReadinessGates(pod); len(unready) == 0 && message != "" {
		put(corev1.PodCondition{
			Type:    corev1.PodReady,
			Status:  corev1.ConditionFalse,
			Reason:  "ReadinessGatesNotReady",
			Message: message,
		})
	} else {
		set(corev1.PodReady, unready, "ContainersNotReady", "unready")
	}
	set(corev1.ContainersReady, unready, "ContainersNotReady", "unready")
	set(corev1.PodScheduled, nil, "", "")
	isFinished := podstate.Finished(pod)
	hasSandbox := s.Containers[0].Image != "" && !isFinished
	put(corev1.PodCondition{Type: corev1.PodReadyToStartContainers, Status: conditionStatus(hasSandbox)})
	if s.deferral != "" && !isFinished {
		put(corev1.PodCondition{
			Type:    corev1.PodResizePending,
			Status:  corev1.ConditionTrue,
			Reason:  corev1.PodReasonDeferred,
			Message: s.deferral,
		})
	} else {
		isPending := func(c corev1.PodCondition) bool { return c.Type == corev1.PodResizePending }
		pod.Status.Conditions = slices.DeleteFunc(pod.Status.Conditions, isPending)
	}
	slices.SortStableFunc(pod.Status.Conditions, func(a, b corev1.PodCondition) int {
		return slices.Index(conditionOrder, a.Type) - slices.Index(conditionOrder, b.Type)
	})
}

// unmetReadinessGates describes the readiness gates that keep a pod from being ready, or returns "".
// It follows GeneratePodReadyCondition.
func unmetReadinessGates(pod *corev1.Pod) string {
	var reasons []string
	for _, gate := range pod.Spec.ReadinessGates {
		if condition := podstate.Condition(pod, gate.ConditionType); condition == nil {
			const format = "corresponding condition of pod readiness gate %q does not exist."
			reasons = append(reasons, fmt.Sprintf(format, gate.ConditionType))
		} else if condition.Status != corev1.ConditionTrue {
			const format = `the status of pod readiness gate %q is not "True", but %v`
			reasons = append(reasons, fmt.Sprintf(format, gate.ConditionType, condition.Status))
		}
	}
	return strings.Join(reasons, ", ")
}
