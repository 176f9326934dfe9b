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
