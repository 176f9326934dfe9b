package builtin

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
)

// burstReplicas is the most pods that one pass creates or deletes, as it is upstream.
const burstReplicas = 500

func podFrom(owner metav1.Object, template *corev1.PodTemplateSpec) *corev1.Pod {
	return &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: owner.GetNamespace(), GenerateName: owner.GetName() + "-", OwnerReferences: loop.ControlledBy(owner),
		Labels: template.Labels, Annotations: template.Annotations, Finalizers: template.Finalizers,
	}}
}

// createPods creates n pods from a template. It stops at the first error, and returns the names of the created pods.
func createPods(c *loop.Context, owner metav1.Object, template *corev1.PodTemplateSpec, n int) ([]string, error) {
	pods := make([]*corev1.Pod, n)
	for i := range pods {
		pods[i] = podFrom(owner, template)
	}
	return createEach(c, owner, pods)
}

func createEach(c *loop.Context, owner metav1.Object, pods []*corev1.Pod) (names []string, err error) {
	for _, pod := range pods {
		if err := c.Create(pod); err != nil {
			c.Warn(owner, "FailedCreate", "Error creating: %v", err)
			return names, err
		}
		c.Event(owner, "SuccessfulCreate", "Created pod: %s", pod.Name)
		names = append(names, pod.Name)
	}
	return names, nil
}

// deletePods stops at the first error, and returns the names of the deleted pods.
func deletePods(c *loop.Context, owner metav1.Object, pods []*corev1.Pod) (names []string, err error) {
	for _, pod := range pods {
		if err := c.Delete(pod); err != nil {
			c.Warn(owner, "FailedDelete", "Error deleting: %v", err)
			return names, err
		}
		c.Event(owner, "SuccessfulDelete", "Deleted pod: %s", pod.Name)
		names = append(names, pod.Name)
	}
	return names, nil
}

// podDecision returns the decision of a controller that has counted its pods, and has not acted yet.
func podDecision(want, see int32) observe.Decision {
	return observe.Decision{Want: words.Count(want, "pod"), See: words.Count(see, "pod"), Do: "nothing"}
}

// withAction completes a decision with the pods that were created or deleted. No pods means that the request failed.
func withAction(d observe.Decision, do, verb string, pods []string) observe.Decision {
	if len(pods) == 0 {
		d.Do = "retry"
		return d
	}
	what := words.Name(pods, "pod")
	d.Do = fmt.Sprintf("%s %d", do, len(pods))
	d.Did = verb + "d " + what
	d.Write = verb + " " + what
	return d
}

// markDisrupted records in a pod's status why the pod is about to be deleted.
func markDisrupted(c *loop.Context, pod *corev1.Pod, reason, message string) error {
	next := pod.DeepCopy()
	setDisrupted(next, reason, message, c.Timestamp())
	return c.Patch(pod, next, "status")
}

func setDisrupted(pod *corev1.Pod, reason, message string, now metav1.Time) {
	podstate.SetCondition(pod, corev1.PodCondition{
		Type:    corev1.DisruptionTarget,
		Status:  corev1.ConditionTrue,
		Reason:  reason,
		Message: message,
	}, now)
}

// podsOn returns the pods that are bound to a node.
func podsOn(cluster object.Reader, node string) []*corev1.Pod {
	return object.Where[corev1.Pod](cluster, "", func(o *object.Object) bool { return o.Node == node })
}

// availability decides which of a workload's pods are available, which means ready for at least minReadySeconds.
type availability struct {
	now             time.Time
	minReadySeconds int32
}

// remaining returns how much longer a ready pod must stay ready. It is zero for a pod that is not ready.
func (a availability) remaining(pod *corev1.Pod) time.Duration {
	if !podstate.Ready(pod) {
		return 0
	}
	since := podstate.Condition(pod, corev1.PodReady).LastTransitionTime
	return max(0, since.Add(seconds(a.minReadySeconds)).Sub(a.now))
}

func (a availability) has(pod *corev1.Pod) bool {
	return podstate.Serving(pod) && a.remaining(pod) == 0
}

// next returns the time until another of the pods becomes available, or zero.
func (a availability) next(pods []*corev1.Pod) (wait time.Duration) {
	for _, pod := range pods {
		wait = sooner(wait, a.remaining(pod))
	}
	return wait
}
