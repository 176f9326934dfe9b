package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
)

// burstReplicas is the most pods that one pass creates or deletes, as upstream.
const burstReplicas = 500

func replicaSetController() *loop.Controller {
	return &loop.Controller{
		Name: "replicaset", Reconcile: reconcileReplicaSet,
		For: object.ResourceOf[appsv1.ReplicaSet](), Owns: []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
		Watches: []loop.Watch{
			adopters[appsv1.ReplicaSet, corev1.Pod](func(rs *appsv1.ReplicaSet) *metav1.LabelSelector { return rs.Spec.Selector }),
		},
	}
}

// reconcileReplicaSet keeps the number of pods at spec.replicas. It follows syncReplicaSet.
func reconcileReplicaSet(c *loop.Context, key loop.Key) (loop.Result, error) {
	rs := object.Get[appsv1.ReplicaSet](c, key.Namespace, key.Name)
	if rs == nil {
		return done, nil // Its pods name it as their owner, so the garbage collector removes them.
	}
	owned, err := claim[corev1.Pod](c, rs, rs.Spec.Selector)
	if err != nil {
		return done, err
	}

	// A pod that is shutting down no longer counts, so its replacement starts at once.
	pods := keep(owned, podstate.Active)
	want, see := int(*rs.Spec.Replicas), len(pods)
	decision := observe.Decision{Want: words.Count(want, "pod"), See: words.Count(see, "pod"), Do: "nothing"}

	var failure *appsv1.ReplicaSetCondition
	var names []string
	switch {
	case rs.DeletionTimestamp != nil:
	case see < want:
		names, err = createPods(c, rs, &rs.Spec.Template, min(want-see, burstReplicas))
		decision, failure = acted(decision, "add", "create", names), replicaFailure(c, "FailedCreate", err)
	case see > want:
		names, err = deletePods(c, rs, leastUseful(pods)[:min(see-want, burstReplicas)])
		decision, failure = acted(decision, "remove", "delete", names), replicaFailure(c, "FailedDelete", err)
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

// acted completes a decision with the pods that were created or deleted.
func acted(d observe.Decision, do, verb string, pods []string) observe.Decision {
	d.Do = "retry"
	if len(pods) > 0 {
		what := words.Name(pods, "pod")
		d.Do, d.Did, d.Write = fmt.Sprintf("%s %d", do, len(pods)), verb+"d "+what, verb+" "+what
	}
	return d
}

func replicaFailure(c *loop.Context, reason string, err error) *appsv1.ReplicaSetCondition {
	if err == nil {
		return nil
	}
	return &appsv1.ReplicaSetCondition{
		Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue, LastTransitionTime: c.Timestamp(), Reason: reason, Message: err.Error(),
	}
}

// countReplicas fills in the status, and returns how long until another pod has been ready for minReadySeconds.
func countReplicas(rs *appsv1.ReplicaSet, pods []*corev1.Pod, now time.Time) (recheck time.Duration) {
	rs.Status = appsv1.ReplicaSetStatus{Replicas: int32(len(pods)), ObservedGeneration: rs.Generation, Conditions: rs.Status.Conditions}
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

// leastUseful sorts first the pods that are cheapest to lose. It follows ActivePodsWithRanks.
func leastUseful(pods []*corev1.Pod) []*corev1.Pod {
	onNode := map[string]int{}
	for _, pod := range pods {
		onNode[pod.Spec.NodeName]++
	}
	progress := func(pod *corev1.Pod) int {
		return len(keep([]bool{pod.Spec.NodeName != "", pod.Status.Phase == corev1.PodRunning, podstate.Ready(pod)}, func(b bool) bool { return b }))
	}
	return slices.SortedStableFunc(slices.Values(pods), func(a, b *corev1.Pod) int {
		return cmp.Or(
			cmp.Compare(progress(a), progress(b)),
			cmp.Compare(onNode[b.Spec.NodeName], onNode[a.Spec.NodeName]),
			b.CreationTimestamp.Compare(a.CreationTimestamp.Time),
		)
	})
}
