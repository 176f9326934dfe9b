package kinds

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

var cronJobs = kind[batchv1.CronJob]{
	shortNames: []string{"cj"}, categories: []string{"all"}, countsGenerations: true,
	defaults: func(c *batchv1.CronJob) {
		orDefault(&c.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent)
		orDefault(&c.Spec.Suspend, new(false))
		orDefault(&c.Spec.SuccessfulJobsHistoryLimit, new(int32(3)))
		orDefault(&c.Spec.FailedJobsHistoryLimit, new(int32(1)))
		defaultFailurePolicy(c.Spec.JobTemplate.Spec.PodFailurePolicy)
		defaultPodSpec(&c.Spec.JobTemplate.Spec.Template.Spec)
	},
	validate: validate.CronJob,
	columns: append([]column[batchv1.CronJob]{
		col("Schedule", func(c *batchv1.CronJob) any { return c.Spec.Schedule }),
		col("Timezone", func(c *batchv1.CronJob) any { return ptr.Deref(c.Spec.TimeZone, "<none>") }),
		col("Suspend", func(c *batchv1.CronJob) any {
			if *c.Spec.Suspend {
				return "True"
			}
			return "False"
		}),
		col("Active", func(c *batchv1.CronJob) any { return int64(len(c.Status.Active)) }),
		{name: "Last Schedule", cell: func(c *batchv1.CronJob, now time.Time) any {
			if c.Status.LastScheduleTime == nil {
				return "<none>"
			}
			return registry.Age(c.Status.LastScheduleTime.Time, now)
		}},
	}, templateColumns(func(c *batchv1.CronJob) (*corev1.PodSpec, *metav1.LabelSelector) {
		return &c.Spec.JobTemplate.Spec.Template.Spec, c.Spec.JobTemplate.Spec.Selector
	})...),
}
