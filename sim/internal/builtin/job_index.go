package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// indexes is a set of an indexed Job's completion indexes. Its ranges are sorted, and no two are adjacent.
type indexes []indexRange

type indexRange struct{ first, last int }

// parseIndexes reads the form in a Job's status, such as 0-2,5.
func parseIndexes(text string) (set indexes) {
	for part := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(part, "-")
		first, err := strconv.Atoi(from)
		if last, _ := strconv.Atoi(to); err == nil {
			set = append(set, indexRange{first, max(first, last)})
		}
	}
	return set.merged()
}

func (set indexes) merged() (ranges indexes) {
	slices.SortFunc(set, func(a, b indexRange) int { return cmp.Compare(a.first, b.first) })
	for _, r := range set {
		if n := len(ranges); n > 0 && r.first <= ranges[n-1].last+1 {
			ranges[n-1].last = max(ranges[n-1].last, r.last)
		} else {
			ranges = append(ranges, r)
		}
	}
	return ranges
}

// add adds an index to the set, and reports whether the index is new.
func (set *indexes) add(index int) bool {
	if index < 0 || set.firstMissing(index) != index {
		return false
	}
	*set = append(*set, indexRange{index, index}).merged()
	return true
}

// firstMissing returns the lowest index that is not in the set, and not below from.
func (set indexes) firstMissing(from int) int {
	for _, r := range set {
		if r.first <= from && from <= r.last {
			return r.last + 1
		}
	}
	return from
}

func (set indexes) size() (n int) {
	for _, r := range set {
		n += r.last - r.first + 1
	}
	return n
}

// applyIndexPolicies decides the outcome of a Job from its failed indexes and its successPolicy, if they are enough
// for that. It reports whether they were.
func (p *jobPass) applyIndexPolicies() bool {
	spec := p.job.Spec
	switch failed := p.failed.size(); {
	case spec.MaxFailedIndexes != nil && failed > int(*spec.MaxFailedIndexes):
		p.setCondition(batchv1.JobFailureTarget, true, batchv1.JobReasonMaxFailedIndexesExceeded,
			"Job has exceeded the specified maximal number of failed indexes")
		return true
	case failed > 0 && p.remaining() <= 0:
		p.setCondition(batchv1.JobFailureTarget, true, batchv1.JobReasonFailedIndexes, "Job has failed indexes")
		return true
	}
	for i, rule := range ptr.Deref(spec.SuccessPolicy, batchv1.SuccessPolicy{}).Rules {
		if p.succeeded.satisfies(rule) {
			message := fmt.Sprint("Matched rules at index ", i)
			p.setCondition(batchv1.JobSuccessCriteriaMet, true, batchv1.JobReasonSuccessPolicy, message)
			return true
		}
	}
	return false
}

// satisfies reports whether a set of succeeded indexes meets a rule. It follows matchSuccessPolicy.
func (set indexes) satisfies(rule batchv1.SuccessPolicyRule) bool {
	count, needed := set.size(), 0
	if rule.SucceededIndexes != nil {
		listed := parseIndexes(*rule.SucceededIndexes)
		needed = listed.size()
		count += needed - slices.Concat(set, listed).merged().size() // This leaves the indexes that are in both.
	}
	if rule.SucceededCount != nil {
		needed = int(*rule.SucceededCount)
	}
	return count > 0 && count >= needed
}

func (set indexes) String() string {
	var parts []string
	for _, r := range set {
		switch r.last - r.first {
		case 0:
			parts = append(parts, strconv.Itoa(r.first))
		case 1:
			parts = append(parts, fmt.Sprintf("%d,%d", r.first, r.last))
		default:
			parts = append(parts, fmt.Sprintf("%d-%d", r.first, r.last))
		}
	}
	return strings.Join(parts, ",")
}

// indexOf returns -1 for a pod that has no index.
func indexOf(pod *corev1.Pod) int {
	index, err := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
	if err != nil {
		return -1
	}
	return index
}

// setIndex puts an index in a pod's name, host name, annotations, labels and environment.
func setIndex(pod *corev1.Pod, job string, index int) {
	const key = batchv1.JobCompletionIndexAnnotation
	pod.Spec.Hostname = fmt.Sprintf("%s-%d", job, index)
	pod.GenerateName = pod.Spec.Hostname + "-"
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, strconv.Itoa(index))
	metav1.SetMetaDataLabel(&pod.ObjectMeta, key, strconv.Itoa(index))
	field := &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['" + key + "']"}
	variable := corev1.EnvVar{Name: "JOB_COMPLETION_INDEX", ValueFrom: &corev1.EnvVarSource{FieldRef: field}}
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			containers[i].Env = append(containers[i].Env, variable)
		}
	}
}
