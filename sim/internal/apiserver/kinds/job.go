package kinds

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"oplab/sim/internal/apiserver/registry"
)

var jobs = kind[batchv1.Job]{
	categories: []string{"all"}, countsGenerations: true, orphans: true,
	defaults: func(job *batchv1.Job) {
		spec := &job.Spec
		if spec.Parallelism == nil {
			orDefault(&spec.Completions, new(int32(1)))
		}
		orDefault(&spec.Parallelism, new(int32(1)))
		orDefault(&spec.BackoffLimit, new(int32(6)))
		orDefault(&spec.CompletionMode, new(batchv1.NonIndexedCompletion))
		orDefault(&spec.Suspend, new(false))
		orDefault(&spec.ManualSelector, new(false))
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
	validate: func(job *batchv1.Job) field.ErrorList {
		errs := validation.ValidateNonnegativeField(int64(*job.Spec.Parallelism), specPath.Child("parallelism"))
		errs = append(errs, validateTemplate("job", job.Spec.Selector, &job.Spec.Template)...)
		return append(errs, validateRunsOnce(&job.Spec.Template.Spec, specPath.Child("template", "spec"))...)
	},
	validateUpdate: func(job, old *batchv1.Job) field.ErrorList {
		errs := validation.ValidateImmutableField(job.Spec.Selector, old.Spec.Selector, specPath.Child("selector"))
		return append(errs, validation.ValidateImmutableField(job.Spec.Template, old.Spec.Template, specPath.Child("template"))...)
	},
	columns: append([]column[batchv1.Job]{
		col("Status", jobStatus),
		col("Completions", func(job *batchv1.Job) any {
			if job.Spec.Completions == nil {
				return fmt.Sprintf("%d/1 of %d", job.Status.Succeeded, *job.Spec.Parallelism)
			}
			return fmt.Sprintf("%d/%d", job.Status.Succeeded, *job.Spec.Completions)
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

func validateRunsOnce(pod *corev1.PodSpec, path *field.Path) field.ErrorList {
	if pod.RestartPolicy == corev1.RestartPolicyAlways {
		return field.ErrorList{field.Required(path.Child("restartPolicy"), `valid values: "OnFailure", "Never"`)}
	}
	return nil
}

// generateSelector ties a Job's pods to its UID, so that no other Job can claim them.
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
	for _, c := range job.Status.Conditions {
		if c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed || c.Type == batchv1.JobSuspended) {
			return string(c.Type)
		}
	}
	if job.DeletionTimestamp != nil {
		return "Terminating"
	}
	return "Running"
}
