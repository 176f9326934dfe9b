package builtin

import (
	"cmp"
	"errors"
	"slices"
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
	owned, err := adopt[corev1.Pod](c, rs, rs.Spec.Selector)
	if err != nil {
		return done, err
	}

	// A pod that is shutting down no longer counts, so its replacement starts at once.
	pods := filter(owned, podstate.Active)
	want, see := int(*rs.Spec.Replicas), len(pods)
	decision := podDecision(int32(want), int32(see))

	var failure *appsv1.ReplicaSetCondition
	var names []string
	switch {
	case rs.DeletionTimestamp != nil:
	case see < want:
		names, err = createPods(c, rs, &rs.Spec.Template, min(want-see, burstReplicas))
		decision = withAction(decision, "add", "create", names)
		failure = replicaFailure(c, "FailedCreate", err)
	case see > want:
		names, err = deletePods(c, rs, sortedForDeletion(pods)[:min(see-want, burstReplicas)])
		decision = withAction(decision, "remove", "delete", names)
		failure = replicaFailure(c, "FailedDelete", err)
	}

	next := rs.DeepCopy()
	recheck := countReplicas(next, pods, c.Now())
	if failure == nil {
		next.Status.Conditions = nil
	} else if len(rs.Status.Conditions) == 0 {
		next.Status.Conditions = []appsv1.ReplicaSetCondition{*failure}
	}
	return loop.Result{Decision: decision, RequeueAfter: recheck}, errors.Join(err, c.UpdateStatus(rs, next))
}

func replicaFailure(c *loop.Context, reason string, err error) *appsv1.ReplicaSetCondition {
	if err == nil {
		return nil
	}
	return &appsv1.ReplicaSetCondition{
		Type:               appsv1.ReplicaSetReplicaFailure,
		Status:             corev1.ConditionTrue,
		LastTransitionTime: c.Timestamp(),
		Reason:             reason,
		Message:            err.Error(),
	}
}

// countReplicas fills in the status. It returns the time until the next pod has been ready for minReadySeconds.
func countReplicas(rs *appsv1.ReplicaSet, pods []*corev1.Pod, now time.Time) (recheck time.Duration) {
	rs.Status = appsv1.ReplicaSetStatus{
		Replicas:           int32(len(pods)),
		ObservedGeneration: rs.Generation,
		Conditions:         rs.Status.Conditions,
	}
	for _, pod := range pods {
		if labels.SelectorFromValidatedSet(rs.Spec.Template.Labels).Matches(labels.Set(pod.Labels)) {
			rs.Status.FullyLabeledReplicas++
		}
		if !podstate.Ready(pod) {
			continue
		}
		rs.Status.ReadyReplicas++
		since := podstate.Condition(pod, corev1.PodReady).LastTransitionTime
		if wait := since.Add(seconds(rs.Spec.MinReadySeconds)).Sub(now); wait <= 0 {
			rs.Status.AvailableReplicas++
		} else if recheck == 0 || wait < recheck {
			recheck = wait
		}
	}
	return recheck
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
			cmp.Compare(onNode[b.Spec.NodeName], onNode[a.Spec.NodeName]),
			b.CreationTimestamp.Compare(a.CreationTimestamp.Time),
		)
	})
}
