package builtin

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

func cronJobController() *loop.Controller {
	return &loop.Controller{
		Name:      "cronjob",
		Reconcile: reconcileCronJob,
		For:       object.ResourceOf[batchv1.CronJob](),
		Owns:      []schema.GroupResource{object.ResourceOf[batchv1.Job]()},
	}
}

// reconcileCronJob starts a Job for the latest scheduled time that has no Job yet. It follows syncCronJob.
func reconcileCronJob(c *loop.Context, key loop.Key) (loop.Result, error) {
	cronJob := object.Get[batchv1.CronJob](c, key.Namespace, key.Name)
	if cronJob == nil || cronJob.DeletionTimestamp != nil {
		return done, nil
	}
	schedule, err := cron.ParseStandard("TZ=" + ptr.Deref(cronJob.Spec.TimeZone, "UTC") + " " + cronJob.Spec.Schedule)
	if err != nil {
		return done, err
	}
	next := cronJob.DeepCopy()
	active, err := reviewJobs(c, next)
	var result loop.Result
	if err == nil && !*cronJob.Spec.Suspend {
		result.RequeueAfter = max(0, schedule.Next(c.Now()).Sub(c.Now()))
		if due := lastDue(cronJob, schedule, c.Now()); !due.IsZero() {
			err = startJob(c, next, active, due)
		}
	}
	return result, errors.Join(err, c.UpdateStatus(cronJob, next))
}

// lastDue returns the latest scheduled time since the last Job.
// It returns zero if there is no such time, or if the starting deadline for that time has passed.
func lastDue(cronJob *batchv1.CronJob, schedule cron.Schedule, now time.Time) (due time.Time) {
	since := ptr.Deref(cronJob.Status.LastScheduleTime, cronJob.CreationTimestamp).Time
	if deadline := cronJob.Spec.StartingDeadlineSeconds; deadline != nil {
		if earliest := now.Add(-seconds(*deadline)); since.Before(earliest) {
			since = earliest
		}
	}
	for at := schedule.Next(since); !at.IsZero() && !at.After(now); at = schedule.Next(at) {
		due = at
	}
	return due
}

// reviewJobs lists the running Jobs in the status, and deletes the finished Jobs that exceed the history limits.
func reviewJobs(c *loop.Context, cronJob *batchv1.CronJob) (active []*batchv1.Job, err error) {
	jobs := object.Owned[batchv1.Job](c, cronJob.UID)
	newestFirst := func(a, b *batchv1.Job) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) }
	slices.SortStableFunc(jobs, newestFirst)
	status := &cronJob.Status
	started := sets.New[types.UID]()
	for _, ref := range status.Active {
		started.Insert(ref.UID)
	}
	status.Active = nil
	successesToKeep := *cronJob.Spec.SuccessfulJobsHistoryLimit
	failuresToKeep := *cronJob.Spec.FailedJobsHistoryLimit
	for _, job := range jobs {
		switch finished := jobFinished(job); {
		case !finished && started.Has(job.UID):
			active = append(active, job)
			status.Active = append(status.Active, jobReference(job))
			continue
		case !finished:
			c.Warn(cronJob, "UnexpectedJob", "Saw a job that the controller did not create or forgot: %s", job.Name)
			continue
		case started.Has(job.UID):
			last := job.Status.Conditions[len(job.Status.Conditions)-1]
			c.Event(cronJob, "SawCompletedJob", "Saw completed job: %s, condition: %s", job.Name, last.Type)
		}
		completed := job.Status.CompletionTime
		if completed != nil && (status.LastSuccessfulTime == nil || status.LastSuccessfulTime.Before(completed)) {
			status.LastSuccessfulTime = completed
		}
		toKeep := &failuresToKeep
		if completed != nil {
			toKeep = &successesToKeep
		}
		*toKeep--
		if *toKeep < 0 {
			err = errors.Join(err, deleteJob(c, cronJob, job))
		}
	}
	return active, err
}

func jobReference(job *batchv1.Job) corev1.ObjectReference {
	return corev1.ObjectReference{
		APIVersion: "batch/v1",
		Kind:       "Job",
		Namespace:  job.Namespace,
		Name:       job.Name,
		UID:        job.UID,
	}
}

func deleteJob(c *loop.Context, cronJob *batchv1.CronJob, job *batchv1.Job) error {
	err := c.Delete(job)
	if err == nil {
		c.Event(cronJob, "SuccessfulDelete", "Deleted job %s", job.Name)
	}
	return err
}

func startJob(c *loop.Context, cronJob *batchv1.CronJob, active []*batchv1.Job, due time.Time) error {
	for _, job := range active {
		switch cronJob.Spec.ConcurrencyPolicy {
		case batchv1.ForbidConcurrent:
			c.Event(cronJob, "JobAlreadyActive",
				"Not starting job because prior execution is running and concurrency policy is Forbid")
			return nil
		case batchv1.ReplaceConcurrent:
			if err := deleteJob(c, cronJob, job); err != nil {
				return err
			}
		}
	}
	template := cronJob.Spec.JobTemplate
	scheduledAt := labels.Set{batchv1.CronJobScheduledTimestampAnnotation: due.Format(time.RFC3339)}
	job := &batchv1.Job{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace:       cronJob.Namespace,
		Name:            fmt.Sprintf("%s-%d", cronJob.Name, due.Unix()/60),
		OwnerReferences: loop.ControlledBy(cronJob),
		Labels:          template.Labels,
		Annotations:     labels.Merge(template.Annotations, scheduledAt),
	}}
	if object.Get[batchv1.Job](c, job.Namespace, job.Name) == nil {
		if err := c.Create(job); err != nil {
			c.Warn(cronJob, "FailedCreate", "Error creating job: %v", err)
			return err
		}
		c.Event(cronJob, "SuccessfulCreate", "Created job %s", job.Name)
		cronJob.Status.Active = append(cronJob.Status.Active, jobReference(job))
	}
	cronJob.Status.LastScheduleTime = &metav1.Time{Time: due}
	return nil
}
