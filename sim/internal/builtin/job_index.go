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
)

// indexes is a set of an indexed Job's pod numbers, as sorted runs that do not touch.
type indexes []indexRun

type indexRun struct{ first, last int }

// parseIndexes reads the form in a Job's status, such as 0-2,5.
func parseIndexes(text string) (set indexes) {
	for part := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(part, "-")
		first, err := strconv.Atoi(from)
		if last, _ := strconv.Atoi(to); err == nil {
			set = append(set, indexRun{first, max(first, last)})
		}
	}
	return set.merged()
}

func (set indexes) merged() (runs indexes) {
	slices.SortFunc(set, func(a, b indexRun) int { return cmp.Compare(a.first, b.first) })
	for _, run := range set {
		if n := len(runs); n > 0 && run.first <= runs[n-1].last+1 {
			runs[n-1].last = max(runs[n-1].last, run.last)
		} else {
			runs = append(runs, run)
		}
	}
	return runs
}

// add reports whether the index is new.
func (set *indexes) add(index int) bool {
	if index < 0 || set.firstMissing(index) != index {
		return false
	}
	*set = append(*set, indexRun{index, index}).merged()
	return true
}

// firstMissing returns the lowest index that is not in the set, and not below from.
func (set indexes) firstMissing(from int) int {
	for _, run := range set {
		if run.first <= from && from <= run.last {
			return run.last + 1
		}
	}
	return from
}

func (set indexes) String() string {
	var parts []string
	for _, run := range set {
		switch run.last - run.first {
		case 0:
			parts = append(parts, strconv.Itoa(run.first))
		case 1:
			parts = append(parts, fmt.Sprintf("%d,%d", run.first, run.last))
		default:
			parts = append(parts, fmt.Sprintf("%d-%d", run.first, run.last))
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

// giveIndex tells a pod its index: in its name, host name, labels and environment.
func giveIndex(pod *corev1.Pod, job string, index int) {
	const key = batchv1.JobCompletionIndexAnnotation
	pod.Spec.Hostname = fmt.Sprintf("%s-%d", job, index)
	pod.GenerateName = pod.Spec.Hostname + "-"
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, strconv.Itoa(index))
	metav1.SetMetaDataLabel(&pod.ObjectMeta, key, strconv.Itoa(index))
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			containers[i].Env = append(containers[i].Env, corev1.EnvVar{
				Name: "JOB_COMPLETION_INDEX", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['" + key + "']"}},
			})
		}
	}
}
