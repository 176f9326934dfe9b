package kinds

import (
	"strings"
	"time"
	_ "time/tzdata" // A CronJob's time zone must not depend on the host.

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/apiserver/registry"
)

var cronJobs = kind[batchv1.CronJob]{
	shortNames: []string{"cj"}, categories: []string{"all"}, countsGenerations: true,
	defaults: func(c *batchv1.CronJob) {
		orDefault(&c.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent)
		orDefault(&c.Spec.Suspend, new(false))
		orDefault(&c.Spec.SuccessfulJobsHistoryLimit, new(int32(3)))
		orDefault(&c.Spec.FailedJobsHistoryLimit, new(int32(1)))
		defaultPodSpec(&c.Spec.JobTemplate.Spec.Template.Spec)
	},
	validate: validateCronJob,
	columns: append([]column[batchv1.CronJob]{
		col("Schedule", func(c *batchv1.CronJob) any { return c.Spec.Schedule }),
		col("Timezone", func(c *batchv1.CronJob) any { return ptr.Deref(c.Spec.TimeZone, "<none>") }),
		col("Suspend", func(c *batchv1.CronJob) any { return map[bool]string{true: "True", false: "False"}[*c.Spec.Suspend] }),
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

func validateCronJob(c *batchv1.CronJob) (errs field.ErrorList) {
	const maxName = 52 // A Job's name adds eleven characters, and must fit in a label.
	schedule := specPath.Child("schedule")
	if c.Spec.Schedule == "" {
		errs = append(errs, field.Required(schedule, ""))
	} else if strings.Contains(c.Spec.Schedule, "TZ") {
		errs = append(errs, field.Invalid(schedule, c.Spec.Schedule, "cannot use TZ or CRON_TZ in schedule, use timeZone field instead"))
	} else if _, err := cron.ParseStandard(c.Spec.Schedule); err != nil {
		errs = append(errs, field.Invalid(schedule, c.Spec.Schedule, err.Error()))
	}
	if _, err := time.LoadLocation(ptr.Deref(c.Spec.TimeZone, "UTC")); err != nil {
		errs = append(errs, field.Invalid(specPath.Child("timeZone"), c.Spec.TimeZone, err.Error()))
	}
	errs = append(errs, oneOf(specPath.Child("concurrencyPolicy"), c.Spec.ConcurrencyPolicy,
		batchv1.AllowConcurrent, batchv1.ForbidConcurrent, batchv1.ReplaceConcurrent)...)
	pod, path := &c.Spec.JobTemplate.Spec.Template.Spec, specPath.Child("jobTemplate", "spec", "template", "spec")
	errs = append(append(errs, validatePodSpec(pod, path)...), validateRunsOnce(pod, path)...)
	if len(c.Name) > maxName {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "name"), c.Name, "must be no more than 52 characters"))
	}
	return errs
}
