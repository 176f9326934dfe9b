package validate

import (
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // A CronJob's time zone must not depend on the host.

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// Job follows ValidateJob and its update.
func Job(f Field, job, old *batchv1.Job) {
	at, spec := f.child("spec"), &job.Spec
	if old == nil && !*spec.ManualSelector {
		generated := labels.Set{
			"job-name":                 job.Name,
			batchv1.JobNameLabel:       job.Name,
			"controller-uid":           string(job.UID),
			batchv1.ControllerUidLabel: string(job.UID),
		}
		selector, err := metav1.LabelSelectorAsSelector(spec.Selector)
		at.child("selector").invalidIf(err == nil && !selector.Matches(generated), spec.Selector,
			"`selector` not auto-generated")
	}
	jobSpec(at, spec)
	at.child("selector").need(spec.Selector != nil)
	at.child("selector").selector(spec.Selector)
	selectsOwnPods(at, spec.Selector, &spec.Template)
	indexed := *spec.CompletionMode == batchv1.IndexedCompletion
	if last := ptr.Deref(spec.Completions, 0) - 1; indexed && last >= 0 {
		hostname := fmt.Sprintf("%s-%d", job.Name, last)
		f.child("metadata", "name").invalidIf(len(dnsLabel(hostname)) > 0, job.Name,
			"will not able to create pod with invalid DNS label: "+hostname)
	}
	if old == nil {
		adviseLabelName(f, job.Name, podNames)
		return
	}

	if !indexed {
		at.child("completions").immutable(spec.Completions, old.Spec.Completions)
	} else if spec.Completions != nil && differ(spec.Completions, old.Spec.Completions) {
		at.child("completions").invalidIf(*spec.Completions != *spec.Parallelism, *spec.Completions,
			"can only be modified in tandem with spec.parallelism")
	}
	at.child("selector").immutable(spec.Selector, old.Spec.Selector)
	was := old.Spec.Template.DeepCopy()
	if *old.Spec.Suspend && old.Status.StartTime == nil {
		// The scheduling fields of a suspended Job may change until it first runs, so that a job queue can place it.
		pod := spec.Template
		was.Labels = pod.Labels
		was.Annotations = pod.Annotations
		was.Spec.Affinity = pod.Spec.Affinity
		was.Spec.NodeSelector = pod.Spec.NodeSelector
		was.Spec.Tolerations = pod.Spec.Tolerations
		was.Spec.SchedulingGates = pod.Spec.SchedulingGates
	}
	at.child("template").immutable(&spec.Template, was)
	at.child("completionMode").immutable(spec.CompletionMode, old.Spec.CompletionMode)
	at.child("podFailurePolicy").immutable(spec.PodFailurePolicy, old.Spec.PodFailurePolicy)
	at.child("backoffLimitPerIndex").immutable(spec.BackoffLimitPerIndex, old.Spec.BackoffLimitPerIndex)
	at.child("successPolicy").immutable(spec.SuccessPolicy, old.Spec.SuccessPolicy)
}

func jobSpec(f Field, spec *batchv1.JobSpec) {
	nonNegative(f.child("parallelism"), spec.Parallelism)
	nonNegative(f.child("completions"), spec.Completions)
	nonNegative(f.child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds)
	nonNegative(f.child("backoffLimit"), spec.BackoffLimit)
	nonNegative(f.child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished)
	nilOrOneOf(f.child("completionMode"), spec.CompletionMode, batchv1.NonIndexedCompletion, batchv1.IndexedCompletion)
	if ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion {
		f.child("completions").need(spec.Completions != nil, "when completion mode is Indexed")
	}
	indexPolicies(f, spec)
	if spec.PodFailurePolicy != nil {
		for i, rule := range spec.PodFailurePolicy.Rules {
			failureRule(f.child("podFailurePolicy", "rules").index(i), rule, spec)
		}
	}
	nilOrOneOf(f.child("podReplacementPolicy"), spec.PodReplacementPolicy, batchv1.Failed, batchv1.TerminatingOrFailed)
	template(f.child("template"), &spec.Template)

	at := f.child("template", "spec", "restartPolicy")
	policy := spec.Template.Spec.RestartPolicy
	isSet := at.need(policy != corev1.RestartPolicyAlways, `valid values: "OnFailure", "Never"`)
	if isSet && oneOf(at, policy, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever) {
		at.invalidIf(spec.PodFailurePolicy != nil && policy != corev1.RestartPolicyNever, policy,
			`only "Never" is supported when podFailurePolicy is specified`)
	}
}

func failureRule(f Field, rule batchv1.PodFailurePolicyRule, spec *batchv1.JobSpec) {
	choice := func(f Field, value string, allowed ...string) {
		if f.need(value != "", fmt.Sprintf("valid values: %q", allowed)) {
			oneOf(f, value, allowed...)
		}
	}
	choice(f.child("action"), string(rule.Action), "Count", "FailIndex", "FailJob", "Ignore")
	failsIndex := rule.Action == batchv1.PodFailurePolicyActionFailIndex
	f.child("action").invalidIf(failsIndex && spec.BackoffLimitPerIndex == nil, rule.Action,
		"requires the backoffLimitPerIndex to be set")
	if codes := rule.OnExitCodes; codes != nil {
		values := f.child("onExitCodes", "values")
		choice(f.child("onExitCodes", "operator"), string(codes.Operator), "In", "NotIn")
		values.invalidIf(len(codes.Values) == 0, codes.Values, "at least one value is required")
		if i := slices.Index(codes.Values, 0); i >= 0 && codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn {
			values.index(i).invalid(0, "must not be 0 for the In operator")
		}
	}
	for i, condition := range rule.OnPodConditions {
		f.child("onPodConditions").index(i).child("type").is(qualifiedName, string(condition.Type))
	}
	f.invalidIf(rule.OnExitCodes != nil && len(rule.OnPodConditions) > 0, omitted,
		"specifying both OnExitCodes and OnPodConditions is not supported")
	f.invalidIf(rule.OnExitCodes == nil && len(rule.OnPodConditions) == 0, omitted,
		"specifying one of OnExitCodes and OnPodConditions is required")
}

// CronJob follows ValidateCronJobCreate and ValidateCronJobUpdate.
func CronJob(f Field, cronJob, old *batchv1.CronJob) {
	const maxName = 52 // A Job's name adds eleven characters, and must fit in a label.
	at, spec := f.child("spec"), &cronJob.Spec
	at.child("schedule").required(cronSchedule, spec.Schedule)
	nonNegative(at.child("startingDeadlineSeconds"), spec.StartingDeadlineSeconds)
	if spec.TimeZone != nil {
		at.child("timeZone").is(timeZone, *spec.TimeZone)
	}
	oneOf(at.child("concurrencyPolicy"), spec.ConcurrencyPolicy, batchv1.AllowConcurrent, batchv1.ForbidConcurrent,
		batchv1.ReplaceConcurrent)
	job := at.child("jobTemplate", "spec")
	jobSpec(job, &spec.JobTemplate.Spec)
	job.child("selector").invalidIf(spec.JobTemplate.Spec.Selector != nil, spec.JobTemplate.Spec.Selector,
		"`selector` will be auto-generated")
	nonNegative(at.child("successfulJobsHistoryLimit"), spec.SuccessfulJobsHistoryLimit)
	nonNegative(at.child("failedJobsHistoryLimit"), spec.FailedJobsHistoryLimit)
	if old == nil {
		f.child("metadata", "name").invalidIf(len(cronJob.Name) > maxName, cronJob.Name,
			"must be no more than 52 characters")
		adviseLabelName(f, cronJob.Name, podNames)
	}
}

func cronSchedule(schedule string) []string {
	if strings.Contains(schedule, "TZ") {
		return []string{"cannot use TZ or CRON_TZ in schedule, use timeZone field instead"}
	}
	if _, err := cron.ParseStandard(schedule); err != nil {
		return []string{err.Error()}
	}
	return nil
}

func timeZone(name string) []string {
	switch _, err := time.LoadLocation(name); {
	case name == "":
		return []string{"timeZone must be nil or non-empty string"}
	case strings.EqualFold(name, "Local"):
		return []string{"timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones"}
	case err != nil:
		return []string{"unknown time zone " + name}
	}
	return nil
}
