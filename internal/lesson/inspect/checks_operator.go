package inspect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
)

// A pod counts as stuck if it is not ready after startsWithin, or if it is ready and its controllers have not started
// after worksWithin.
const (
	startsWithin = 5 * time.Minute
	worksWithin  = 10 * time.Second
)

// whyNotWorking says why no controller runs in an operator's workload. The result has no title.
func (in checker) whyNotWorking(workload *object.Object, w *observe.Watcher) Check {
	ref := workload.Ref()
	check := in.whyDown(workload, w.Crash)
	containers := object.As[appsv1.ReplicaSet](workload).Spec.Template.Spec.Containers
	pod := in.newestPodOf(workload)
	switch {
	case pod == nil:
	case !slices.ContainsFunc(containers, w.Image.RunsIn):
		if check.State != Failed {
			check.Detail = fmt.Sprintf("The %s has the image %s.", ref, containers[0].Image)
		}
		check.State = Failed
		check.Detail += " The controller runs only in the image " + describeImage(w.Image) + "."
		check.Command = kubectl("get", ref) + " -o wide"
	case check.State == Waiting && podstate.Ready(pod) && in.Now.Sub(pod.CreationTimestamp.Time) > worksWithin:
		check.State = Failed
		check.Detail = fmt.Sprintf("The pod of %s runs, but its controllers have not started. Its log says why.", ref)
		check.Command = "kubectl logs " + quote(pod.Name) + inNamespace(pod.Namespace)
	}
	return check
}

func describeImage(image observe.Image) string {
	if image.Subcommand == "" {
		return image.Repository
	}
	return image.Repository + ", with the command " + image.Subcommand
}

// checkStandby says why an operator's pod is not the leader.
func (in checker) checkStandby(w *observe.Watcher) Check {
	ref := w.Standby.Lease
	check := Check{
		State:   Failed,
		Title:   "Its controller is not the leader.",
		Detail:  fmt.Sprintf("%s cannot take the %s: %s", w.Name, ref, sentence(w.Standby.Failure)),
		Command: kubectl("get", ref),
	}
	if w.Standby.Failure != "" {
		return check
	}
	check.State = Waiting
	check.Detail = fmt.Sprintf("%s takes the %s at its next try.", w.Name, ref)
	if lease := object.As[coordinationv1.Lease](ref.In(in)); lease != nil {
		check.Link = linkTo(ref)
		if holder := ptr.Deref(lease.Spec.HolderIdentity, ""); holder != "" {
			check.Detail = fmt.Sprintf("%s waits for the %s to expire. Its holder is %s", w.Name, ref, sentence(holder))
		}
	}
	return check
}

// newestPodOf returns the newest pod of a workload that is not being deleted, or nil.
func (in checker) newestPodOf(workload *object.Object) *corev1.Pod {
	selector := object.As[appsv1.ReplicaSet](workload).Spec.Selector
	pods := object.Where[corev1.Pod](in, workload.Namespace, func(o *object.Object) bool {
		return !o.Deleting && object.Selects(selector, o.Labels)
	})
	if len(pods) == 0 {
		return nil
	}
	return slices.MaxFunc(pods, func(a, b *corev1.Pod) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
}

// unmetCondition returns the message of a pod's first false condition, after a space, or "".
func unmetCondition(pod *object.Object) string {
	for _, condition := range conditionsOf(pod) {
		if condition.Status == metav1.ConditionFalse && condition.Message != "" {
			return " Its status says: " + sentence(condition.Message)
		}
	}
	return ""
}

// repositoryOf returns an image's name without its tag and digest.
func repositoryOf(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}

// isTypoOf reports whether two names differ in one place, by at most two letters.
func isTypoOf(typed, name string) bool {
	const maxLetters = 2
	for typed != "" && name != "" && typed[0] == name[0] {
		typed, name = typed[1:], name[1:]
	}
	for typed != "" && name != "" && typed[len(typed)-1] == name[len(name)-1] {
		typed, name = typed[:len(typed)-1], name[:len(name)-1]
	}
	return typed != name && max(len(typed), len(name)) <= maxLetters
}
