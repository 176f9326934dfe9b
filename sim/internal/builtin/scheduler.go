package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

func schedulerController() *loop.Controller {
	unscheduled := func(cluster object.Reader, _ *object.Object) (keys []loop.Key) {
		for _, pod := range cluster.List(object.ResourceOf[corev1.Pod](), "") {
			if pod.Node == "" {
				keys = append(keys, loop.KeyOf(pod))
			}
		}
		return keys
	}
	return &loop.Controller{
		Name: "scheduler", Reconcile: schedule, For: object.ResourceOf[corev1.Pod](),
		Component: corev1.DefaultSchedulerName, Agent: "kube-scheduler",
		User: &user.DefaultInfo{Name: user.KubeScheduler, Groups: []string{user.AllAuthenticated}},
		Watches: []loop.Watch{
			loop.Watching[corev1.Node](unscheduled),
			loop.Watching[corev1.PersistentVolumeClaim](unscheduled),
			loop.Watching[corev1.Pod](func(cluster object.Reader, pod *object.Object) []loop.Key {
				if cluster.Get(pod.Resource, pod.Namespace, pod.Name) != nil || pod.Node == "" {
					return nil
				}
				return unscheduled(cluster, pod) // The pod is gone, so its node has room for another pod.
			}),
		},
	}
}

// schedule binds a pod to a node. A pod is scheduled only once, and never moves. It follows scheduleOne.
func schedule(c *loop.Context, key loop.Key) (loop.Result, error) {
	pod := object.Get[corev1.Pod](c, key.Namespace, key.Name)
	if pod == nil || pod.Spec.NodeName != "" || !podstate.Active(pod) {
		return done, nil
	}
	if pod.Spec.SchedulerName != corev1.DefaultSchedulerName || len(pod.Spec.SchedulingGates) > 0 {
		return done, nil
	}
	nodes := object.List[corev1.Node](c, "")
	claims, obstacle := claimsOf(c, pod)
	if obstacle != "" {
		return done, leavePending(c, pod, len(nodes), obstacle)
	}

	placed := map[string][]*corev1.Pod{}
	for _, other := range object.Where[corev1.Pod](c, "", func(o *object.Object) bool { return o.Node != "" }) {
		if !podstate.Finished(other) {
			placed[other.Spec.NodeName] = append(placed[other.Spec.NodeName], other)
		}
	}
	refusals := map[string]int{}
	feasible := filter(nodes, func(node *corev1.Node) bool {
		reason := filterNode(c, pod, claims, node, placed[node.Name])
		refusals[reason]++
		return reason == ""
	})
	if len(feasible) == 0 {
		var reasons []string
		for reason, n := range refusals {
			reasons = append(reasons, fmt.Sprintf("%d %s", n, reason))
		}
		slices.Sort(reasons)
		return done, leavePending(c, pod, len(nodes), strings.Join(reasons, ", "))
	}

	// The best node has the fewest pods of the same workload, and then the fewest pods in all.
	// The search starts at a random node, which decides between equal nodes.
	first := c.Chance().IntN(len(feasible))
	node := slices.MinFunc(slices.Concat(feasible[first:], feasible[:first]), func(a, b *corev1.Node) int {
		return cmp.Or(
			cmp.Compare(spreadPenalty(pod, placed[a.Name]), spreadPenalty(pod, placed[b.Name])),
			cmp.Compare(len(placed[a.Name]), len(placed[b.Name])),
		)
	})

	if waiting, err := requestVolumes(c, claims, node); waiting || err != nil {
		return done, err // Binding the claims triggers another pass.
	}
	binding := &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name},
		Target:     corev1.ObjectReference{Kind: "Node", Name: node.Name},
	}
	if err := c.Post(pod, "binding", binding); err != nil {
		return done, err
	}
	c.Event(pod, "Scheduled", "Successfully assigned %s/%s to %s", pod.Namespace, pod.Name, node.Name)
	return done, nil
}

// claimsOf returns a pod's PersistentVolumeClaims. If a claim keeps the pod off every node, obstacle says why.
func claimsOf(cluster object.Reader, pod *corev1.Pod) (claims []*corev1.PersistentVolumeClaim, obstacle string) {
	for _, name := range claimNames(pod) {
		claim := object.Get[corev1.PersistentVolumeClaim](cluster, pod.Namespace, name)
		switch {
		case claim == nil:
			return nil, fmt.Sprintf("persistentvolumeclaim %q not found", name)
		case claim.DeletionTimestamp != nil:
			return nil, fmt.Sprintf("persistentvolumeclaim %q is being deleted", name)
		case claim.Status.Phase != corev1.ClaimBound && !waitsForConsumer(classOf(cluster, claim)):
			return nil, "pod has unbound immediate PersistentVolumeClaims"
		}
		claims = append(claims, claim)
	}
	return claims, ""
}

func claimNames(pod *corev1.Pod) (names []string) {
	for _, v := range pod.Spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			names = append(names, v.PersistentVolumeClaim.ClaimName)
		}
	}
	return names
}

func classOf(cluster object.Reader, claim *corev1.PersistentVolumeClaim) *storagev1.StorageClass {
	return object.Get[storagev1.StorageClass](cluster, "", ptr.Deref(claim.Spec.StorageClassName, ""))
}

func waitsForConsumer(class *storagev1.StorageClass) bool {
	return class != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
}

// requestVolumes tells the provisioner on which node the unbound claims are needed, and reports whether there are any.
func requestVolumes(
	c *loop.Context,
	claims []*corev1.PersistentVolumeClaim,
	node *corev1.Node,
) (waiting bool, err error) {
	for _, claim := range claims {
		if claim.Status.Phase == corev1.ClaimBound {
			continue
		}
		waiting = true
		next := claim.DeepCopy()
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, volume.AnnSelectedNode, node.Name)
		if err := c.Patch(claim, next); err != nil {
			return true, err
		}
	}
	return waiting, nil
}

// leavePending reports that no node can take a pod, unless the pod's status already has the same message.
func leavePending(c *loop.Context, pod *corev1.Pod, nodes int, reasons string) error {
	message := fmt.Sprintf("0/%d nodes are available: %s.", nodes, reasons)
	if current := podstate.Condition(pod, corev1.PodScheduled); current != nil && current.Message == message {
		return nil
	}
	c.Warn(pod, "FailedScheduling", "%s", message)
	c.RecordProblem(pod, "no node", "stays Pending: no node can take it")
	next := pod.DeepCopy()
	podstate.SetCondition(next, corev1.PodCondition{
		Type:    corev1.PodScheduled,
		Status:  corev1.ConditionFalse,
		Reason:  corev1.PodReasonUnschedulable,
		Message: message,
	}, c.Timestamp())
	return c.UpdateStatus(pod, next)
}
