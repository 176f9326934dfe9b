package builtin

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

// A Job's pod has a finalizer until its outcome is in the Job's status, so the pod cannot be removed before it is
// counted. A pod that has the finalizer is called tracked.

// count updates the numbers of pods in the status. It adds the pods that have ended since the last pass.
func (p *jobPass) count() error {
	status := &p.job.Status
	terminating := func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil && !podstate.Finished(pod) }
	status.Active = int32(len(p.active))
	status.Ready = new(countFunc(p.active, podstate.Ready))
	status.Terminating = new(countFunc(p.pods, terminating))
	status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{}
	for _, pod := range p.pods {
		// A deleted pod counts as failed at once, unless the policy is to wait until the pod has stopped on its node.
		waitsForStop := *p.job.Spec.PodReplacementPolicy == batchv1.Failed && pod.Spec.NodeName != ""
		ended := podstate.Finished(pod) || pod.DeletionTimestamp != nil && !waitsForStop
		if !isTracked(pod) || !ended {
			continue
		}
		if err := untrack(p.c, pod); err != nil {
			return err
		}
		switch {
		case pod.Status.Phase != corev1.PodSucceeded:
			p.countFailure(pod)
		case *p.job.Spec.CompletionMode != batchv1.IndexedCompletion:
			status.Succeeded++
		case p.succeeded.add(indexOf(pod)):
			status.Succeeded++
			status.CompletedIndexes = p.succeeded.String()
		}
	}
	if p.job.Spec.BackoffLimitPerIndex != nil {
		status.FailedIndexes = new(p.failed.String())
	}
	return nil
}

// countFailure counts a failed pod according to the Job's podFailurePolicy and backoffLimitPerIndex.
func (p *jobPass) countFailure(pod *corev1.Pod) {
	action, message := failureAction(p.job, pod)
	if action == batchv1.PodFailurePolicyActionIgnore {
		return
	}
	p.job.Status.Failed++
	isDecided := jobIs(p.job, batchv1.JobFailureTarget) || jobIs(p.job, batchv1.JobSuccessCriteriaMet)
	if action == batchv1.PodFailurePolicyActionFailJob && !isDecided {
		p.setCondition(batchv1.JobFailureTarget, true, batchv1.JobReasonPodFailurePolicy, message)
	}
	limit := p.job.Spec.BackoffLimitPerIndex
	if limit != nil && (action == batchv1.PodFailurePolicyActionFailIndex || earlierFailures(pod) >= int(*limit)) {
		p.failed.add(indexOf(pod))
	}
}

// failureAction returns the action of the first rule in a Job's podFailurePolicy that a failed pod matches.
func failureAction(job *batchv1.Job, pod *corev1.Pod) (action batchv1.PodFailurePolicyAction, message string) {
	for i, rule := range ptr.Deref(job.Spec.PodFailurePolicy, batchv1.PodFailurePolicy{}).Rules {
		if cause := failureCause(pod, rule); cause != "" {
			return rule.Action, fmt.Sprintf("%s matching %s rule at index %d", cause, rule.Action, i)
		}
	}
	return batchv1.PodFailurePolicyActionCount, ""
}

// failureCause describes why a pod matches a rule. It returns "" if the pod does not match.
func failureCause(pod *corev1.Pod, rule batchv1.PodFailurePolicyRule) string {
	for _, container := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		if matchesExitCodes(container, rule.OnExitCodes) {
			return fmt.Sprintf("Container %s for pod %s/%s failed with exit code %d",
				container.Name, pod.Namespace, pod.Name, container.State.Terminated.ExitCode)
		}
	}
	for _, pattern := range rule.OnPodConditions {
		if condition := podstate.Condition(pod, pattern.Type); condition != nil && condition.Status == pattern.Status {
			return fmt.Sprintf("Pod %s/%s has condition %s", pod.Namespace, pod.Name, pattern.Type)
		}
	}
	return ""
}

func matchesExitCodes(container corev1.ContainerStatus, codes *batchv1.PodFailurePolicyOnExitCodesRequirement) bool {
	ended := container.State.Terminated
	if codes == nil || ended == nil || ended.ExitCode == 0 {
		return false
	}
	if codes.ContainerName != nil && *codes.ContainerName != container.Name {
		return false
	}
	listed := slices.Contains(codes.Values, ended.ExitCode)
	return listed == (codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn)
}

// restarts counts the restarts of containers in the active pods. With OnFailure, they count towards backoffLimit.
func (p *jobPass) restarts() (total int32) {
	if p.job.Spec.Template.Spec.RestartPolicy != corev1.RestartPolicyOnFailure {
		return 0
	}
	for _, pod := range p.active {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			total += container.RestartCount
		}
	}
	return total
}

func isTracked(pod *corev1.Pod) bool {
	return slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer)
}

func untrack(c *loop.Context, pod *corev1.Pod) error {
	next := pod.DeepCopy()
	next.Finalizers = without(next.Finalizers, batchv1.JobTrackingFinalizer)
	return c.Patch(pod, next)
}

// jobPodReleaser removes the finalizer from the pods that no Job will count any more.
func jobPodReleaser() *loop.Controller {
	tracked := func(objects ...*object.Object) (keys []loop.Key) {
		for _, o := range objects {
			if slices.Contains(o.Finalizers, batchv1.JobTrackingFinalizer) {
				keys = append(keys, loop.KeyOf(o))
			}
		}
		return keys
	}
	return &loop.Controller{
		Name: "job-orphans",
		Watches: []loop.Watch{
			loop.Watching[corev1.Pod](func(_ object.Reader, pod *object.Object) []loop.Key { return tracked(pod) }),
			loop.Watching[batchv1.Job](func(cluster object.Reader, job *object.Object) []loop.Key {
				if isCounting(cluster.Get(job.Resource, job.Namespace, job.Name), job.UID) {
					return nil
				}
				return tracked(cluster.Dependents(job.UID)...)
			}),
		},
		Reconcile: func(c *loop.Context, key loop.Key) (loop.Result, error) {
			pod := object.Get[corev1.Pod](c, key.Namespace, key.Name)
			if pod == nil || !isTracked(pod) {
				return done, nil
			}
			if owner := metav1.GetControllerOf(pod); owner != nil {
				job := c.Get(object.ResourceOf[batchv1.Job](), pod.Namespace, owner.Name)
				if isCounting(job, owner.UID) {
					return done, nil
				}
			}
			return done, untrack(c, pod)
		},
	}
}

// isCounting reports whether the Job that has a UID still exists and counts its pods.
func isCounting(job *object.Object, uid types.UID) bool {
	return job != nil && job.UID == uid && !job.Deleting && !jobFinished(object.As[batchv1.Job](job))
}
