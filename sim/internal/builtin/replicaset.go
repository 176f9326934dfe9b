package builtin

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

func replicaSetController() *loop.Controller {
	selector := func(rs *appsv1.ReplicaSet) *metav1.LabelSelector { return rs.Spec.Selector }
	return &loop.Controller{
		Name:      "replicaset",
		Reconcile: reconcileReplicaSet,
		For:       object.ResourceOf[appsv1.ReplicaSet](),
		Owns:      []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
		Watches:   []loop.Watch{watchOrphans[appsv1.ReplicaSet, corev1.Pod](selector)},
	}
}

// reconcileReplicaSet keeps the number of pods at spec.replicas. It follows syncReplicaSet.
func reconcileReplicaSet(c *loop.Context, key loop.Key) (loop.Result, error) {
	rs := object.Get[appsv1.ReplicaSet](c, key.Namespace, key.Name)
	if rs == nil {
		return done, nil // Its pods name it as their owner, so the garbage collector removes them.
	}
	pods, err := adopt[corev1.Pod](c, rs, rs.Spec.Selector)
	if err != nil {
		return done, err
	}
	status, result, err := manageReplicas(c, rs, &rs.Spec, pods)

	next := rs.DeepCopy()
	next.Status = status
	if err != nil && len(rs.Status.Conditions) > 0 {
		next.Status.Conditions = rs.Status.Conditions // The condition describes the first failure.
	}
	return result, errors.Join(err, c.UpdateStatus(rs, next))
}

// manageReplicas creates or deletes pods until their owner has as many as the spec asks for.
// It returns the status for the owner to report, which has a condition if there is an error.
func manageReplicas(
	c *loop.Context, owner metav1.Object, spec *appsv1.ReplicaSetSpec, owned []*corev1.Pod,
) (status appsv1.ReplicaSetStatus, result loop.Result, err error) {
	// A pod that is shutting down no longer counts, so its replacement starts at once.
	pods := filter(owned, podstate.Active)
	want, see := int(*spec.Replicas), len(pods)
	result.Decision = podDecision(int32(want), int32(see))
	status, result.RequeueAfter = countReplicas(spec, pods, c.Now())
	status.TerminatingReplicas = new(countFunc(owned, isTerminating))
	status.ObservedGeneration = owner.GetGeneration()

	var names []string
	switch {
	case owner.GetDeletionTimestamp() != nil:
	case see < want:
		names, err = createPods(c, owner, &spec.Template, min(want-see, burstReplicas))
		result.Decision = withAction(result.Decision, "add", "create", names)
		status.Conditions = replicaFailure(c, "FailedCreate", err)
	case see > want:
		names, err = deletePods(c, owner, sortedForDeletion(pods)[:min(see-want, burstReplicas)])
		result.Decision = withAction(result.Decision, "remove", "delete", names)
		status.Conditions = replicaFailure(c, "FailedDelete", err)
	}
	return status, result, err
}

// isTerminating follows IsPodTerminating.
func isTerminating(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil && !podstate.Finished(pod)
}

func replicaFailure(c *loop.Context, reason string, err error) []appsv1.ReplicaSetCondition {
	if err == nil {
		return nil
	}
	return []appsv1.ReplicaSetCondition{{
		Type:               appsv1.ReplicaSetReplicaFailure,
		Status:             corev1.ConditionTrue,
		LastTransitionTime: c.Timestamp(),
		Reason:             reason,
		Message:            err.Error(),
	}}
}

// countReplicas also returns the time until the next pod has been ready for minReadySeconds.
func countReplicas(
	spec *appsv1.ReplicaSetSpec, pods []*corev1.Pod, now time.Time,
) (status appsv1.ReplicaSetStatus, recheck time.Duration) {
	status.Replicas = int32(len(pods))
	for _, pod := range pods {
		if labels.SelectorFromValidatedSet(spec.Template.Labels).Matches(labels.Set(pod.Labels)) {
			status.FullyLabeledReplicas++
		}
		if !podstate.Ready(pod) {
			continue
		}
		status.ReadyReplicas++
		since := podstate.Condition(pod, corev1.PodReady).LastTransitionTime
		if wait := since.Add(seconds(spec.MinReadySeconds)).Sub(now); wait <= 0 {
			status.AvailableReplicas++
		} else if recheck == 0 || wait < recheck {
			recheck = wait
		}
	}
	return status, recheck
}

// sortedForDeletion returns the pods in the order in which they should be deleted. It follows ActivePodsWithRanks.
func sortedForDeletion(pods []*corev1.Pod) []*corev1.Pod {
	onNode := map[string]int{}
	for _, pod := range pods {
		onNode[pod.Spec.NodeName]++
	}
	progress := func(pod *corev1.Pod) int32 {
		steps := []bool{pod.Spec.NodeName != "", pod.Status.Phase == corev1.PodRunning, podstate.Ready(pod)}
		return countFunc(steps, func(reached bool) bool { return reached })
	}
	return slices.SortedStableFunc(slices.Values(pods), func(a, b *corev1.Pod) int {
		return cmp.Or(
			cmp.Compare(progress(a), progress(b)),
			cmp.Compare(deletionCost(a), deletionCost(b)),
			cmp.Compare(onNode[b.Spec.NodeName], onNode[a.Spec.NodeName]),
			b.CreationTimestamp.Compare(a.CreationTimestamp.Time),
		)
	})
}

// deletionCost returns the cost that a pod's annotation gives to its deletion. The default is zero.
func deletionCost(pod *corev1.Pod) int64 {
	cost, _ := strconv.ParseInt(pod.Annotations[corev1.PodDeletionCost], 10, 32) // An invalid cost counts as zero.
	return cost
}
