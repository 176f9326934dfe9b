package builtin

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	deploymentutil "k8s.io/kubectl/pkg/util/deployment"
	"k8s.io/utils/ptr"
)

const rolloutComplete = "NewReplicaSetAvailable"

// report writes the Deployment's status, and returns the time left until its progress deadline.
// It follows syncRolloutStatus.
func (r *rollout) report() (time.Duration, error) {
	next := r.d.DeepCopy()
	status := &next.Status
	*status = appsv1.DeploymentStatus{ObservedGeneration: r.d.Generation, Conditions: status.Conditions}
	var failure *appsv1.ReplicaSetCondition
	status.TerminatingReplicas = new(int32(0))
	for _, rs := range r.all() {
		*status.TerminatingReplicas += ptr.Deref(rs.Status.TerminatingReplicas, 0)
		status.Replicas += rs.Status.Replicas
		status.ReadyReplicas += rs.Status.ReadyReplicas
		status.AvailableReplicas += rs.Status.AvailableReplicas
		if len(rs.Status.Conditions) > 0 {
			failure = &rs.Status.Conditions[0]
		}
	}
	status.UnavailableReplicas = max(0, total(r.all(), wanted)-status.AvailableReplicas)
	if r.current != nil {
		status.UpdatedReplicas = r.current.Status.Replicas
		revision := fmt.Sprint(revisionOf(r.current))
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, deploymentutil.RevisionAnnotation, revision)
	}

	if status.AvailableReplicas >= *r.d.Spec.Replicas-r.unavailable {
		r.setCondition(status, appsv1.DeploymentAvailable, corev1.ConditionTrue,
			"MinimumReplicasAvailable", "Deployment has minimum availability.")
	} else {
		r.setCondition(status, appsv1.DeploymentAvailable, corev1.ConditionFalse,
			"MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
	}
	deadline := r.reportProgress(status)
	if failure != nil {
		r.setCondition(status, appsv1.DeploymentReplicaFailure, failure.Status, failure.Reason, failure.Message)
	} else {
		status.Conditions = withoutCondition(status.Conditions, appsv1.DeploymentReplicaFailure)
	}
	return deadline, r.c.UpdateStatus(r.d, next)
}

// reportProgress sets the Progressing condition. It returns the time left until the progress deadline, or zero.
func (r *rollout) reportProgress(status *appsv1.DeploymentStatus) (deadline time.Duration) {
	set := func(value corev1.ConditionStatus, reason, message string) {
		r.setCondition(status, appsv1.DeploymentProgressing, value, reason, message)
	}
	if r.d.Spec.Paused {
		set(corev1.ConditionUnknown, "DeploymentPaused", "Deployment is paused")
		return 0
	}
	subject := fmt.Sprintf("Deployment %q", r.d.Name)
	if r.current != nil {
		subject = fmt.Sprintf("ReplicaSet %q", r.current.Name)
	}
	was, want := r.d.Status, *r.d.Spec.Replicas
	last := deploymentutil.GetDeploymentCondition(*status, appsv1.DeploymentProgressing)
	if last != nil && last.Reason == "DeploymentPaused" {
		// The time during which the Deployment was paused does not count towards its deadline.
		set(corev1.ConditionUnknown, "DeploymentResumed", "Deployment is resumed")
		last = deploymentutil.GetDeploymentCondition(*status, appsv1.DeploymentProgressing)
	}
	onlyCurrent := r.current != nil && status.Replicas == status.UpdatedReplicas
	progressed := status.UpdatedReplicas > was.UpdatedReplicas ||
		status.AvailableReplicas > was.AvailableReplicas ||
		status.Replicas < was.Replicas
	switch {
	case onlyCurrent && status.Replicas == want && status.AvailableReplicas == want:
		set(corev1.ConditionTrue, rolloutComplete, subject+" has successfully progressed.")
		return 0
	case onlyCurrent && last != nil && last.Reason == rolloutComplete:
		return 0 // Losing a pod or scaling is not a rollout, so no deadline applies.
	case r.created && !progressed:
		status.Conditions = withoutCondition(status.Conditions, appsv1.DeploymentProgressing)
		set(corev1.ConditionTrue, "NewReplicaSetCreated", fmt.Sprintf("Created new replica set %q", r.current.Name))
		return seconds(*r.d.Spec.ProgressDeadlineSeconds)
	case last == nil || last.Reason == rolloutComplete || r.decision.Acted() || progressed:
		status.Conditions = withoutCondition(status.Conditions, appsv1.DeploymentProgressing)
		set(corev1.ConditionTrue, "ReplicaSetUpdated", subject+" is progressing.")
		return seconds(*r.d.Spec.ProgressDeadlineSeconds)
	}
	deadline = last.LastUpdateTime.Add(seconds(*r.d.Spec.ProgressDeadlineSeconds)).Sub(r.c.Now())
	if deadline <= 0 || last.Reason == deploymentutil.TimedOutReason {
		set(corev1.ConditionFalse, deploymentutil.TimedOutReason, subject+" has timed out progressing.")
		return 0
	}
	return deadline
}

// setCondition does not change a condition that already has the same status and reason, not even its times.
func (r *rollout) setCondition(
	status *appsv1.DeploymentStatus,
	kind appsv1.DeploymentConditionType,
	value corev1.ConditionStatus,
	reason, message string,
) {
	now := r.c.Timestamp()
	next := appsv1.DeploymentCondition{
		Type:               kind,
		Status:             value,
		Reason:             reason,
		Message:            message,
		LastUpdateTime:     now,
		LastTransitionTime: now,
	}
	current := deploymentutil.GetDeploymentCondition(*status, kind)
	if current != nil && current.Status == value && current.Reason == reason {
		return
	}
	if stored := deploymentutil.GetDeploymentCondition(r.d.Status, kind); stored != nil && stored.Status == value {
		next.LastTransitionTime = stored.LastTransitionTime
	}
	status.Conditions = append(withoutCondition(status.Conditions, kind), next)
}

func withoutCondition(
	conditions []appsv1.DeploymentCondition,
	kind appsv1.DeploymentConditionType,
) []appsv1.DeploymentCondition {
	return slices.DeleteFunc(conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == kind })
}
