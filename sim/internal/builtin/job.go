package builtin

import (
	"errors"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/object"
	"oplab/internal/observe"
	"oplab/internal/podstate"
	"oplab/internal/words"
	"oplab/sim/internal/loop"
)

// The delay before a failed pod is replaced doubles between these bounds, as upstream.
const (
	firstJobRetry = 10 * time.Second
	lastJobRetry  = 10 * time.Minute
)

func jobController() *loop.Controller {
	return &loop.Controller{
		Name: "job", Reconcile: reconcileJob,
		For: object.ResourceOf[batchv1.Job](), Owns: []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
	}
}

// reconcileJob runs pods until enough have succeeded or too many have failed. It follows syncJob.
func reconcileJob(c *loop.Context, key loop.Key) (loop.Result, error) {
	job := object.Get[batchv1.Job](c, key.Namespace, key.Name)
	if job == nil || job.DeletionTimestamp != nil || jobFinished(job) {
		return done, nil
	}
	pods := keep(object.Owned[corev1.Pod](c, job.UID), func(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil })
	active := keep(pods, podstate.Active)
	next := job.DeepCopy()
	failures, lastFailure := countJobPods(&next.Status, pods)
	status := &next.Status
	if status.StartTime == nil && !*job.Spec.Suspend {
		status.StartTime = new(c.Timestamp())
	}

	// With no number of completions, the first success ends the Job.
	remaining := *job.Spec.Parallelism
	if job.Spec.Completions != nil {
		remaining = *job.Spec.Completions - status.Succeeded
	} else if status.Succeeded > 0 {
		remaining = status.Active
	}
	want := max(0, min(*job.Spec.Parallelism, remaining))
	switch {
	case failures > *job.Spec.BackoffLimit:
		want = 0
		finishJob(c, next, "BackoffLimitExceeded", "Job has reached the specified backoff limit", batchv1.JobFailureTarget, batchv1.JobFailed)
		c.Warn(job, "BackoffLimitExceeded", "Job has reached the specified backoff limit")
	case remaining <= 0 && status.Active == 0:
		status.CompletionTime = new(c.Timestamp())
		finishJob(c, next, "CompletionsReached", "Reached expected number of succeeded pods", batchv1.JobSuccessCriteriaMet, batchv1.JobComplete)
		c.Event(job, "Completed", "Job completed")
	case *job.Spec.Suspend:
		want = 0
	}

	result := loop.Result{Decision: observe.Decision{Want: words.Count(want, "pod"), See: words.Count(status.Active, "pod"), Do: "nothing"}}
	var names []string
	var err error
	switch wait := lastFailure.Add(loop.Backoff(firstJobRetry, lastJobRetry, int(status.Failed)-1)).Sub(c.Now()); {
	case status.Active > want:
		names, err = deletePods(c, job, leastUseful(active)[:status.Active-want])
		result.Decision, status.Active = acted(result.Decision, "remove", "delete", names), want
	case status.Active < want && wait > 0:
		result.Decision.Do, result.RequeueAfter = "wait", wait
	case status.Active < want:
		names, err = createPods(c, job, &job.Spec.Template, min(int(want-status.Active), burstReplicas))
		result.Decision = acted(result.Decision, "add", "create", names)
	}
	return result, errors.Join(err, c.UpdateStatus(job, next))
}

// countJobPods fills in the status. Both failed pods and restarted containers count against the back-off limit.
func countJobPods(status *batchv1.JobStatus, pods []*corev1.Pod) (failures int32, lastFailure time.Time) {
	status.Active, status.Succeeded, status.Failed, status.Ready = 0, 0, 0, new(int32(0))
	for _, pod := range pods {
		switch pod.Status.Phase {
		case corev1.PodSucceeded:
			status.Succeeded++
		case corev1.PodFailed:
			status.Failed++
		default:
			status.Active++
		}
		if podstate.Ready(pod) {
			*status.Ready++
		}
		for _, container := range pod.Status.ContainerStatuses {
			failures += container.RestartCount
			if ended := container.State.Terminated; ended != nil && pod.Status.Phase == corev1.PodFailed && ended.FinishedAt.After(lastFailure) {
				lastFailure = ended.FinishedAt.Time
			}
		}
	}
	return failures + status.Failed, lastFailure
}

func finishJob(c *loop.Context, job *batchv1.Job, reason, message string, kinds ...batchv1.JobConditionType) {
	for _, kind := range kinds {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{
			Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: message,
			LastProbeTime: c.Timestamp(), LastTransitionTime: c.Timestamp(),
		})
	}
}

func jobFinished(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed
	})
}
