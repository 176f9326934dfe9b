package kinds

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

var jobs = kind[batchv1.Job]{
	categories: []string{"all"}, countsGenerations: true, orphansByDefault: true,
	defaults: func(job *batchv1.Job) {
		spec := &job.Spec
		if spec.Parallelism == nil {
			orDefault(&spec.Completions, new(int32(1)))
		}
		orDefault(&spec.Parallelism, new(int32(1)))
		if spec.BackoffLimitPerIndex != nil {
			orDefault(&spec.BackoffLimit, new(int32(math.MaxInt32)))
		}
		orDefault(&spec.BackoffLimit, new(int32(6)))
		orDefault(&spec.CompletionMode, new(batchv1.NonIndexedCompletion))
		orDefault(&spec.Suspend, new(false))
		orDefault(&spec.ManualSelector, new(false))
		defaultFailurePolicy(spec.PodFailurePolicy)
		if spec.PodFailurePolicy != nil {
			orDefault(&spec.PodReplacementPolicy, new(batchv1.Failed))
		}
		orDefault(&spec.PodReplacementPolicy, new(batchv1.TerminatingOrFailed))
		if len(job.Labels) == 0 {
			job.Labels = spec.Template.Labels
		}
		defaultPodSpec(&spec.Template.Spec)
	},
	prepare: func(_ context.Context, job, old *batchv1.Job) {
		if old == nil && !*job.Spec.ManualSelector {
			generateSelector(job)
		}
	},
	validate: validate.Job,
	selectable: func(job *batchv1.Job) fields.Set {
		return fields.Set{"status.successful": fmt.Sprint(job.Status.Succeeded)}
	},
	columns: append([]column[batchv1.Job]{
		col("Status", jobStatus),
		col("Completions", func(job *batchv1.Job) any {
			if job.Spec.Completions == nil && *job.Spec.Parallelism > 1 {
				return fmt.Sprintf("%d/1 of %d", job.Status.Succeeded, *job.Spec.Parallelism)
			}
			return fmt.Sprintf("%d/%d", job.Status.Succeeded, ptr.Deref(job.Spec.Completions, 1))
		}),
		{name: "Duration", cell: func(job *batchv1.Job, end time.Time) any {
			if job.Status.StartTime == nil {
				return ""
			}
			if job.Status.CompletionTime != nil {
				end = job.Status.CompletionTime.Time
			}
			return registry.Age(job.Status.StartTime.Time, end)
		}},
	}, templateColumns(func(job *batchv1.Job) (*corev1.PodSpec, *metav1.LabelSelector) {
		return &job.Spec.Template.Spec, job.Spec.Selector
	})...),
}

func defaultFailurePolicy(policy *batchv1.PodFailurePolicy) {
	for _, rule := range ptr.Deref(policy, batchv1.PodFailurePolicy{}).Rules {
		for i := range rule.OnPodConditions {
			orDefault(&rule.OnPodConditions[i].Status, corev1.ConditionTrue)
		}
	}
}

// generateSelector makes a Job select its pods by its UID, so that no other Job can select them.
func generateSelector(job *batchv1.Job) {
	template := &job.Spec.Template.ObjectMeta
	for _, prefix := range []string{"", "batch.kubernetes.io/"} {
		metav1.SetMetaDataLabel(template, prefix+"job-name", job.Name)
		metav1.SetMetaDataLabel(template, prefix+"controller-uid", string(job.UID))
	}
	if len(job.Labels) == 0 {
		job.Labels = template.Labels
	}
	orDefault(&job.Spec.Selector, &metav1.LabelSelector{})
	metav1.AddLabelToSelector(job.Spec.Selector, batchv1.ControllerUidLabel, string(job.UID))
}

func jobStatus(job *batchv1.Job) any {
	has := func(kind batchv1.JobConditionType) bool {
		return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
			return c.Type == kind && c.Status == corev1.ConditionTrue
		})
	}
	if job.DeletionTimestamp != nil && !has(batchv1.JobComplete) && !has(batchv1.JobFailed) {
		return "Terminating"
	}
	for _, kind := range []batchv1.JobConditionType{
		batchv1.JobComplete, batchv1.JobFailed, batchv1.JobSuspended,
		batchv1.JobFailureTarget, batchv1.JobSuccessCriteriaMet,
	} {
		if has(kind) {
			return string(kind)
		}
	}
	return "Running"
}
