package builtin

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/internal/text/words"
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

// jobPass is one look at a Job, whose status it fills in.
type jobPass struct {
	c            *loop.Context
	job          *batchv1.Job
	pods, active []*corev1.Pod
	// succeeded holds the indexes that are done, if the Job is indexed.
	succeeded indexes
}

// reconcileJob runs pods until enough have succeeded or too many have failed. It follows syncJob.
func reconcileJob(c *loop.Context, key loop.Key) (loop.Result, error) {
	job := object.Get[batchv1.Job](c, key.Namespace, key.Name)
	if job == nil || job.DeletionTimestamp != nil || jobFinished(job) ||
		ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName {
		return done, nil
	}
	p := &jobPass{c: c, job: job.DeepCopy(), pods: object.Owned[corev1.Pod](c, job.UID), succeeded: parseIndexes(job.Status.CompletedIndexes)}
	p.active = keep(p.pods, podstate.Active)
	var result loop.Result
	err := p.count()
	if err == nil {
		p.noteSuspension()
		deadline := p.judge()
		if result, err = p.resize(); deadline > 0 && (result.RequeueAfter == 0 || deadline < result.RequeueAfter) {
			result.RequeueAfter = deadline
		}
	}
	return result, errors.Join(err, c.UpdateStatus(job, p.job))
}

// noteSuspension keeps the Suspended condition. A Job's time starts again when it is resumed.
func (p *jobPass) noteSuspension() {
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

// judge decides whether the Job has failed or succeeded, and returns the time left until its deadline.
// The Job is finished only once its pods have stopped.
func (p *jobPass) judge() (deadline time.Duration) {
	spec, status := p.job.Spec, &p.job.Status
	timed := spec.ActiveDeadlineSeconds != nil && !*spec.Suspend
	if timed {
		deadline = status.StartTime.Add(seconds(*spec.ActiveDeadlineSeconds)).Sub(p.c.Now())
	}
	switch restarts := p.restarts(); {
	case jobIs(p.job, batchv1.JobFailureTarget) || jobIs(p.job, batchv1.JobSuccessCriteriaMet):
	case status.Failed > *spec.BackoffLimit || restarts > 0 && restarts >= *spec.BackoffLimit:
		p.setCondition(batchv1.JobFailureTarget, true, batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit")
	case timed && deadline <= 0:
		p.setCondition(batchv1.JobFailureTarget, true, batchv1.JobReasonDeadlineExceeded, "Job was active longer than specified deadline")
	case p.remaining() <= 0 && len(p.active) == 0:
		p.setCondition(batchv1.JobSuccessCriteriaMet, true, batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods")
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

// remaining returns how many more pods must succeed. With no number of completions, the first success ends the Job.
func (p *jobPass) remaining() int32 {
	switch spec, status := p.job.Spec, p.job.Status; {
	case spec.Completions != nil:
		return *spec.Completions - status.Succeeded
	case status.Succeeded > 0:
		return status.Active
	}
	return math.MaxInt32
}

// resize creates or deletes pods until as many run as should.
func (p *jobPass) resize() (result loop.Result, err error) {
	spec, status := p.job.Spec, &p.job.Status
	want, failing := max(0, min(*spec.Parallelism, p.remaining())), jobIs(p.job, batchv1.JobFailureTarget)
	if failing || *spec.Suspend {
		want = 0
	}
	lacking := want - status.Active
	if *spec.PodReplacementPolicy == batchv1.Failed {
		lacking -= *status.Terminating
	}
	result.Decision = observe.Decision{Want: words.Count(want, "pod"), See: words.Count(status.Active, "pod"), Do: "nothing"}

	var names []string
	switch wait := p.lastFailure().Add(loop.Backoff(firstJobRetry, lastJobRetry, int(status.Failed)-1)).Sub(p.c.Now()); {
	case status.Active > want:
		surplus := leastUseful(p.active)[:status.Active-want]
		for i := 0; !failing && i < len(surplus); i++ { // A pod that is merely not needed has not failed.
			err = errors.Join(err, untrack(p.c, surplus[i]))
		}
		if err == nil {
			names, err = deletePods(p.c, p.job, surplus)
		}
		result.Decision, status.Active = acted(result.Decision, "remove", "delete", names), want
	case lacking > 0 && wait > 0:
		result.Decision.Do, result.RequeueAfter = "wait", wait
	case lacking > 0:
		names, err = createEach(p.c, p.job, p.newPods(min(int(lacking), burstReplicas)))
		result.Decision = acted(result.Decision, "add", "create", names)
	}
	return result, err
}

func (p *jobPass) newPods(n int) (pods []*corev1.Pod) {
	taken := map[int]bool{}
	for _, pod := range p.active {
		taken[indexOf(pod)] = true
	}
	for index := 0; len(pods) < n; index++ {
		if index = p.succeeded.firstMissing(index); taken[index] {
			continue
		}
		pod := podFrom(p.job, p.job.Spec.Template.DeepCopy())
		if pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer); *p.job.Spec.CompletionMode == batchv1.IndexedCompletion {
			giveIndex(pod, p.job.Name, index)
		}
		pods = append(pods, pod)
	}
	return pods
}

func (p *jobPass) setCondition(kind batchv1.JobConditionType, holds bool, reason, message string) {
	next := batchv1.JobCondition{
		Type: kind, Status: conditionStatus(holds), Reason: reason, Message: message, LastProbeTime: p.c.Timestamp(), LastTransitionTime: p.c.Timestamp(),
	}
	if current := jobCondition(p.job, kind); current != nil {
		*current = next
	} else {
		p.job.Status.Conditions = append(p.job.Status.Conditions, next)
	}
}

func jobCondition(job *batchv1.Job, kind batchv1.JobConditionType) *batchv1.JobCondition {
	if i := slices.IndexFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == kind }); i >= 0 {
		return &job.Status.Conditions[i]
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
	finished := cmp.Or(jobCondition(job, batchv1.JobComplete), jobCondition(job, batchv1.JobFailed)).LastTransitionTime
	if left := finished.Add(seconds(*job.Spec.TTLSecondsAfterFinished)).Sub(c.Now()); left > 0 {
		return loop.Result{RequeueAfter: left}, nil
	}
	return done, c.DeleteWith(job, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)})
}
