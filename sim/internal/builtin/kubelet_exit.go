package builtin

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/loop"
	"oplab/sim/internal/sandbox"
)

// shouldRestart applies the restart policy to a container that has exited. It follows ContainerShouldRestart.
// A container that was stopped as unhealthy counts as failed, whatever its exit code is.
func shouldRestart(pod *corev1.Pod, spec *corev1.Container, isInit bool, exitCode int32, unhealthy bool) bool {
	if slices.ContainsFunc(spec.RestartPolicyRules, func(rule corev1.ContainerRestartRule) bool {
		codes := rule.ExitCodes
		return codes != nil &&
			slices.Contains(codes.Values, exitCode) == (codes.Operator == corev1.ContainerRestartRuleOnExitCodesOpIn)
	}) {
		return true
	}
	policy := pod.Spec.RestartPolicy
	if spec.RestartPolicy != nil {
		policy = corev1.RestartPolicy(*spec.RestartPolicy)
	} else if isInit && policy == corev1.RestartPolicyAlways {
		policy = corev1.RestartPolicyOnFailure
	}
	failed := exitCode != 0 || unhealthy
	return policy == corev1.RestartPolicyAlways || policy == corev1.RestartPolicyOnFailure && failed
}

// resizeNeedsRestart reports whether a resource has changed whose resizePolicy asks for a restart.
func resizeNeedsRestart(pod *corev1.Pod, spec *corev1.Container) bool {
	if len(spec.ResizePolicy) == 0 {
		return false
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name != spec.Name || status.Resources == nil {
			continue
		}
		return slices.ContainsFunc(spec.ResizePolicy, func(policy corev1.ContainerResizePolicy) bool {
			name, was, is := policy.ResourceName, status.Resources, spec.Resources
			isSame := was.Requests[name].Equal(is.Requests[name]) && was.Limits[name].Equal(is.Limits[name])
			return !isSame && policy.RestartPolicy == corev1.RestartContainer
		})
	}
	return false
}

// messageFromLog returns the end of a failed run's log, if the container's terminationMessagePolicy asks for that.
func messageFromLog(spec *corev1.Container, run *loop.Run) string {
	const maxLines, maxBytes = 80, 2 << 10
	if spec.TerminationMessagePolicy != corev1.TerminationMessageFallbackToLogsOnError || run.ExitCode == 0 {
		return ""
	}
	var text strings.Builder
	for _, line := range run.Log[max(0, len(run.Log)-maxLines):] {
		if !strings.HasPrefix(line.Text, sandbox.NotePrefix) {
			text.WriteString(line.Text + "\n")
		}
	}
	return strings.ToValidUTF8(text.String()[max(0, text.Len()-maxBytes):], "")
}
