package builtin

import (
	"cmp"
	"errors"
	"math"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

func jobController() *loop.Controller {
	return &loop.Controller{
		Name:      "job",
		Reconcile: reconcileJob,
		For:       object.ResourceOf[batchv1.Job](),
		Owns:      []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
	}
}

// jobPass is one pass over a Job. It holds a copy of the Job, and fills in the status of that copy.
type jobPass struct {
	c            *loop.Context
	job          *batchv1.Job
	pods, active []*corev1.Pod
	// succeeded and failed hold the indexes that are done, if the Job is indexed.
	succeeded, failed indexes
}

// reconcileJob runs pods until enough have succeeded or too many have failed. It follows syncJob.
func reconcileJob(c *loop.Context, key loop.Key) (loop.Result, error) {
	job := object.Get[batchv1.Job](c, key.Namespace, key.Name)
	if job == nil || job.DeletionTimestamp != nil || jobFinished(job) ||
		ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName {
		return done, nil
	}
	p := &jobPass{
		c:         c,
		job:       job.DeepCopy(),
		pods:      object.Owned[corev1.Pod](c, job.UID),
		succeeded: parseIndexes(job.Status.CompletedIndexes),
		failed:    parseIndexes(ptr.Deref(job.Status.FailedIndexes, "")),
	}
	p.active = filter(p.pods, podstate.Active)
	if err := p.count(); err != nil {
		return done, errors.Join(err, c.UpdateStatus(job, p.job))
	}
	p.updateSuspension()
	deadline := p.updateOutcome()
	result, err := p.resize()
	if deadline > 0 && (result.RequeueAfter == 0 || deadline < result.RequeueAfter) {
		result.RequeueAfter = deadline
	}
	return result, errors.Join(err, c.UpdateStatus(job, p.job))
}

// updateSuspension sets the Suspended condition and the start time. Resuming a Job resets its start time.
func (p *jobPass) updateSuspension() {
	status := &p.job.Status
	switch suspend := *p.job.Spec.Suspend; {
	case suspend && !jobIs(p.job, batchv1.JobSuspended):
		p.setCondition(batchv1.JobSuspended, true, "JobSuspended", "Job suspended")
		p.c.Event(p.job, "Suspended", "Job suspended")
	case !suspend && jobIs(p.job, batchv1.JobSuspended):
		p.setCondition(batchv1.JobSuspended, false, "JobResumed", "Job resumed")
		p.c.Event(p.job, "Resumed", "Job resumed")
		status.StartTime = new(p.c.Timestamp())
	case !suspend && status.StartTime == nil:
		status.StartTime = new(p.c.Timestamp())
	}
}

// updateOutcome decides whether the Job has failed or succeeded, and returns the time left until its deadline.
// The Job is finished only after its pods have stopped.
func (p *jobPass) updateOutcome() (deadline time.Duration) {
	spec, status := p.job.Spec, &p.job.Status
	timed := spec.ActiveDeadlineSeconds != nil && !*spec.Suspend
	if timed {
		deadline = status.StartTime.Add(seconds(*spec.ActiveDeadlineSeconds)).Sub(p.c.Now())
	}
	switch restarts := p.restarts(); {
	case jobIs(p.job, batchv1.JobFailureTarget) || jobIs(p.job, batchv1.JobSuccessCriteriaMet):
	case status.Failed > *spec.BackoffLimit || restarts > 0 && restarts >= *spec.BackoffLimit:
		p.setCondition(batchv1.JobFailureTarget, true,
			batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit")
	case timed && deadline <= 0:
		p.setCondition(batchv1.JobFailureTarget, true,
			batchv1.JobReasonDeadlineExceeded, "Job was active longer than specified deadline")
	case p.applyIndexPolicies():
	case p.remaining() <= 0 && len(p.active) == 0:
		p.setCondition(batchv1.JobSuccessCriteriaMet, true,
			batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods")
	default:
		return deadline
	}
	if len(p.active) > 0 || *status.Terminating > 0 {
		return 0
	}
	if verdict := jobCondition(p.job, batchv1.JobFailureTarget); verdict != nil {
		p.c.Warn(p.job, verdict.Reason, "%s", verdict.Message)
		p.setCondition(batchv1.JobFailed, true, verdict.Reason, verdict.Message)
	} else {
		verdict = jobCondition(p.job, batchv1.JobSuccessCriteriaMet)
		p.c.Event(p.job, "Completed", "Job completed")
		p.setCondition(batchv1.JobComplete, true, verdict.Reason, verdict.Message)
		status.CompletionTime = new(p.c.Timestamp())
	}
	return 0
}

// remaining returns how many more pods must succeed.
// If spec.completions is not set, the Job starts no more pods after the first success.
func (p *jobPass) remaining() int32 {
	switch spec, status := p.job.Spec, p.job.Status; {
	case spec.Completions != nil:
		return *spec.Completions - status.Succeeded - int32(p.failed.size())
	case status.Succeeded > 0:
		return status.Active
	}
	return math.MaxInt32
}

// resize creates or deletes pods until the desired number is running.
func (p *jobPass) resize() (result loop.Result, err error) {
	spec, status := p.job.Spec, &p.job.Status
	want := max(0, min(*spec.Parallelism, p.remaining()))
	failing := jobIs(p.job, batchv1.JobFailureTarget)
	if failing || *spec.Suspend || jobIs(p.job, batchv1.JobSuccessCriteriaMet) {
		want = 0
	}
	missing := want - status.Active
	if *spec.PodReplacementPolicy == batchv1.Failed {
		missing -= *status.Terminating
	}
	var pods []*corev1.Pod
	if missing > 0 {
		pods, result.RequeueAfter = p.newPods(min(int(missing), burstReplicas))
	}
	result.Decision = podDecision(want, status.Active)

	var names []string
	switch {
	case status.Active > want:
		surplus := sortedForDeletion(p.active)[:status.Active-want]
		if !failing { // A pod that is deleted only because it is not needed must not count as failed.
			for _, pod := range surplus {
				err = errors.Join(err, untrack(p.c, pod))
			}
		}
		if err == nil {
			names, err = deletePods(p.c, p.job, surplus)
		}
		result.Decision = withAction(result.Decision, "remove", "delete", names)
		status.Active = want
	case len(pods) > 0:
		names, err = createEach(p.c, p.job, pods)
		result.Decision = withAction(result.Decision, "add", "create", names)
	case missing > 0:
		result.Decision.Do = "wait"
	}
	return result, err
}

func (p *jobPass) setCondition(kind batchv1.JobConditionType, holds bool, reason, message string) {
	next := batchv1.JobCondition{
		Type:               kind,
		Status:             conditionStatus(holds),
		Reason:             reason,
		Message:            message,
		LastProbeTime:      p.c.Timestamp(),
		LastTransitionTime: p.c.Timestamp(),
	}
	if current := jobCondition(p.job, kind); current != nil {
		*current = next
	} else {
		p.job.Status.Conditions = append(p.job.Status.Conditions, next)
	}
}

func jobCondition(job *batchv1.Job, kind batchv1.JobConditionType) *batchv1.JobCondition {
	for i := range job.Status.Conditions {
		if condition := &job.Status.Conditions[i]; condition.Type == kind {
			return condition
		}
	}
	return nil
}

func jobIs(job *batchv1.Job, kind batchv1.JobConditionType) bool {
	condition := jobCondition(job, kind)
	return condition != nil && condition.Status == corev1.ConditionTrue
}

func jobFinished(job *batchv1.Job) bool {
	return jobIs(job, batchv1.JobComplete) || jobIs(job, batchv1.JobFailed)
}

func jobExpirer() *loop.Controller {
	return &loop.Controller{Name: "ttl-after-finished", Reconcile: expireJob, For: object.ResourceOf[batchv1.Job]()}
}

// expireJob deletes a Job and its pods once ttlSecondsAfterFinished has passed.
func expireJob(c *loop.Context, key loop.Key) (loop.Result, error) {
	job := object.Get[batchv1.Job](c, key.Namespace, key.Name)
	if job == nil || job.DeletionTimestamp != nil || job.Spec.TTLSecondsAfterFinished == nil || !jobFinished(job) {
		return done, nil
	}
	finished := cmp.Or(jobCondition(job, batchv1.JobComplete), jobCondition(job, batchv1.JobFailed))
	expires := finished.LastTransitionTime.Add(seconds(*job.Spec.TTLSecondsAfterFinished))
	if left := expires.Sub(c.Now()); left > 0 {
		return loop.Result{RequeueAfter: left}, nil
	}
	return done, c.DeleteWith(job, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)})
}
