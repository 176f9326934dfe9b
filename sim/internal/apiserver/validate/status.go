package validate

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// The checks in this file are for writes to the status subresource.

// count is a number in a status, with the name of its field.
type count struct {
	name  string
	value int32
}

func (f Field) counts(all ...count) {
	for _, c := range all {
		nonNegative(f.child(c.name), &c.value)
	}
}

// partsOf checks that no part is greater than the whole. The whole's name is only for the message.
func (f Field) partsOf(whole count, parts ...count) {
	for _, part := range parts {
		f.child(part.name).invalidIf(part.value > whole.value, part.value, "cannot be greater than "+whole.name)
	}
}

func (f Field) collisions(count, old *int32) {
	decremented := old != nil && (count == nil || *count < *old)
	f.child("collisionCount").invalidIf(decremented, ptr.Deref(count, 0), "cannot be decremented")
}

// DeploymentStatus follows ValidateDeploymentStatusUpdate.
func DeploymentStatus(f Field, d, old *appsv1.Deployment) {
	at, status := f.child("status"), d.Status
	updated := count{"updatedReplicas", status.UpdatedReplicas}
	ready := count{"readyReplicas", status.ReadyReplicas}
	available := count{"availableReplicas", status.AvailableReplicas}
	nonNegative(at.child("observedGeneration"), &status.ObservedGeneration)
	at.counts(count{"replicas", status.Replicas}, updated, ready, available)
	nonNegative(at.child("unavailableReplicas"), &status.UnavailableReplicas)
	nonNegative(at.child("terminatingReplicas"), status.TerminatingReplicas)
	nonNegative(at.child("collisionCount"), status.CollisionCount)
	at.partsOf(count{"status.replicas", status.Replicas}, updated, ready, available)
	at.partsOf(ready, available)
	at.collisions(status.CollisionCount, old.Status.CollisionCount)
}

// ReplicaSetStatus follows ValidateReplicaSetStatus.
func ReplicaSetStatus(f Field, rs, _ *appsv1.ReplicaSet) {
	at, status := f.child("status"), rs.Status
	labeled := count{"fullyLabeledReplicas", status.FullyLabeledReplicas}
	ready := count{"readyReplicas", status.ReadyReplicas}
	available := count{"availableReplicas", status.AvailableReplicas}
	at.counts(count{"replicas", status.Replicas}, labeled, ready, available)
	nonNegative(at.child("observedGeneration"), &status.ObservedGeneration)
	nonNegative(at.child("terminatingReplicas"), status.TerminatingReplicas)
	at.partsOf(count{"status.replicas", status.Replicas}, labeled, ready, available)
	at.partsOf(ready, available)
}

// ReplicationControllerStatus follows ValidateReplicationControllerStatus, which has the rules of a ReplicaSet.
func ReplicationControllerStatus(f Field, rc, _ *corev1.ReplicationController) {
	status := appsv1.ReplicaSetStatus{
		ObservedGeneration:   rc.Status.ObservedGeneration,
		Replicas:             rc.Status.Replicas,
		FullyLabeledReplicas: rc.Status.FullyLabeledReplicas,
		ReadyReplicas:        rc.Status.ReadyReplicas,
		AvailableReplicas:    rc.Status.AvailableReplicas,
	}
	ReplicaSetStatus(f, &appsv1.ReplicaSet{Status: status}, nil)
}

// StatefulSetStatus follows ValidateStatefulSetStatusUpdate.
func StatefulSetStatus(f Field, set, old *appsv1.StatefulSet) {
	at, status := f.child("status"), set.Status
	ready := count{"readyReplicas", status.ReadyReplicas}
	current := count{"currentReplicas", status.CurrentReplicas}
	updated := count{"updatedReplicas", status.UpdatedReplicas}
	available := count{"availableReplicas", status.AvailableReplicas}
	at.counts(count{"replicas", status.Replicas}, ready, current, updated, available)
	nonNegative(at.child("observedGeneration"), &status.ObservedGeneration)
	nonNegative(at.child("collisionCount"), status.CollisionCount)
	at.partsOf(count{"status.replicas", status.Replicas}, ready, current, updated, available)
	at.partsOf(count{"status.readyReplicas", status.ReadyReplicas}, available)
	at.collisions(status.CollisionCount, old.Status.CollisionCount)
}

// DaemonSetStatus follows ValidateDaemonSetStatusUpdate.
func DaemonSetStatus(f Field, set, old *appsv1.DaemonSet) {
	at, status := f.child("status"), set.Status
	nonNegative(at.child("currentNumberScheduled"), &status.CurrentNumberScheduled)
	nonNegative(at.child("numberMisscheduled"), &status.NumberMisscheduled)
	nonNegative(at.child("desiredNumberScheduled"), &status.DesiredNumberScheduled)
	nonNegative(at.child("numberReady"), &status.NumberReady)
	nonNegative(at.child("observedGeneration"), &status.ObservedGeneration)
	nonNegative(at.child("updatedNumberScheduled"), &status.UpdatedNumberScheduled)
	nonNegative(at.child("numberAvailable"), &status.NumberAvailable)
	nonNegative(at.child("numberUnavailable"), &status.NumberUnavailable)
	nonNegative(at.child("collisionCount"), status.CollisionCount)
	at.collisions(status.CollisionCount, old.Status.CollisionCount)
}

// BudgetStatus follows ValidatePodDisruptionBudgetStatusUpdate.
func BudgetStatus(f Field, budget, _ *policyv1.PodDisruptionBudget) {
	at, status := f.child("status"), budget.Status
	at.add(metavalidation.ValidateConditions(status.Conditions, at.child("conditions").path)...)
	nonNegative(at.child("disruptionsAllowed"), &status.DisruptionsAllowed)
	nonNegative(at.child("currentHealthy"), &status.CurrentHealthy)
	nonNegative(at.child("desiredHealthy"), &status.DesiredHealthy)
	nonNegative(at.child("expectedPods"), &status.ExpectedPods)
}

// AutoscalerStatus follows ValidateHorizontalPodAutoscalerStatusUpdate.
func AutoscalerStatus(f Field, autoscaler, _ *autoscalingv2.HorizontalPodAutoscaler) {
	nonNegative(f.child("status", "currentReplicas"), &autoscaler.Status.CurrentReplicas)
	nonNegative(f.child("status", "desiredReplicas"), &autoscaler.Status.DesiredReplicas)
}

// NamespaceStatus follows ValidateNamespaceStatusUpdate.
func NamespaceStatus(f Field, namespace, _ *corev1.Namespace) {
	at, phase := f.child("status", "Phase"), namespace.Status.Phase
	if namespace.DeletionTimestamp == nil {
		at.invalidIf(phase != corev1.NamespaceActive, phase, "may only be 'Active' if `deletionTimestamp` is empty")
		return
	}
	at.invalidIf(phase != corev1.NamespaceTerminating, phase,
		"may only be 'Terminating' if `deletionTimestamp` is not empty")
}

// NodeStatus follows ValidateNodeResources, and the check of the addresses in ValidateNodeUpdate.
func NodeStatus(f Field, node, old *corev1.Node) {
	nodeResources(f.child("status", "capacity"), node.Status.Capacity)
	nodeResources(f.child("status", "allocatable"), node.Status.Allocatable)
	if old == nil {
		return
	}
	seen := sets.New[corev1.NodeAddress]()
	for i, address := range node.Status.Addresses {
		unique(f.child("status", "addresses").index(i), seen, address)
	}
}

func nodeResources(f Field, amounts corev1.ResourceList) {
	for _, name := range sortedKeys(amounts) {
		quantityValue(f.child(string(name)), name, amounts[name])
	}
}

// ResourceQuotaStatus follows ValidateResourceQuotaStatusUpdate.
func ResourceQuotaStatus(f Field, q, _ *corev1.ResourceQuota) {
	quotaEntries(f.child("status", "hard"), q.Status.Hard)
	quotaEntries(f.child("status", "used"), q.Status.Used)
}
