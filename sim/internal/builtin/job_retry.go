package builtin

import (
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/loop"
)

// The delay before a failed pod is replaced doubles between these bounds, as it does upstream.
const (
	firstJobRetry = 10 * time.Second
	lastJobRetry  = 10 * time.Minute
)

// newPods returns the next n pods of a Job. It leaves out the pods that must wait because of earlier failures, and
// returns the shortest such wait.
func (p *jobPass) newPods(n int) (pods []*corev1.Pod, soonest time.Duration) {
	perIndex := p.job.Spec.BackoffLimitPerIndex != nil
	if wait := retryTime(p.pods).Sub(p.c.Now()); wait > 0 && !perIndex {
		return nil, wait
	}
	taken := slices.Concat(p.succeeded, p.failed)
	earlier := map[int][]*corev1.Pod{}
	for _, pod := range p.pods {
		earlier[indexOf(pod)] = append(earlier[indexOf(pod)], pod)
	}
	for _, pod := range p.active {
		taken = append(taken, indexRange{indexOf(pod), indexOf(pod)})
	}
	taken = taken.merged()
	for index := taken.firstMissing(0); n > 0; index, n = taken.firstMissing(index+1), n-1 {
		pod := podFrom(p.job, p.job.Spec.Template.DeepCopy())
		pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer)
		if *p.job.Spec.CompletionMode == batchv1.IndexedCompletion {
			setIndex(pod, p.job.Name, index)
		}
		if perIndex {
			failures := strconv.Itoa(p.failuresOf(earlier[index]))
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobIndexFailureCountAnnotation, failures)
		}
		if wait := retryTime(earlier[index]).Sub(p.c.Now()); wait <= 0 || !perIndex {
			pods = append(pods, pod)
		} else if soonest == 0 || wait < soonest {
			soonest = wait
		}
	}
	return pods, soonest
}

// failuresOf returns how often an index has failed, given its pods.
func (p *jobPass) failuresOf(pods []*corev1.Pod) (failures int) {
	for _, pod := range pods {
		n := earlierFailures(pod)
		action, _ := failureAction(p.job, pod)
		if pod.Status.Phase == corev1.PodFailed && action != batchv1.PodFailurePolicyActionIgnore {
			n++
		}
		failures = max(failures, n)
	}
	return failures
}

// earlierFailures returns how often a pod's index had failed when the pod was created.
func earlierFailures(pod *corev1.Pod) int {
	n, _ := strconv.Atoi(pod.Annotations[batchv1.JobIndexFailureCountAnnotation])
	return n
}

// retryTime returns when the failed ones among some pods may be replaced. Only the failures since the last success
// count. It follows newBackoffRecord.
func retryTime(pods []*corev1.Pod) time.Time {
	var lastSuccess, lastFailure time.Time
	for _, pod := range pods {
		if pod.Status.Phase == corev1.PodSucceeded && finishTime(pod).After(lastSuccess) {
			lastSuccess = finishTime(pod)
		}
	}
	failures := 0
	for _, pod := range pods {
		if pod.Status.Phase != corev1.PodFailed || !finishTime(pod).After(lastSuccess) {
			continue
		}
		failures++
		if finishTime(pod).After(lastFailure) {
			lastFailure = finishTime(pod)
		}
	}
	return lastFailure.Add(loop.Backoff(firstJobRetry, lastJobRetry, failures-1))
}

// finishTime returns when a pod's last container exited, or zero.
func finishTime(pod *corev1.Pod) (last time.Time) {
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if ended := container.State.Terminated; ended != nil && ended.FinishedAt.After(last) {
			last = ended.FinishedAt.Time
		}
	}
	return last
}
