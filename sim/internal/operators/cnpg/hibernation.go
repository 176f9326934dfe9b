package cnpg

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// hibernation is the name of the annotation that asks for hibernation, and of the condition that reports on it.
	hibernation       = "cnpg.io/hibernation"
	waitingForHealthy = "WaitingForHealthy"
)

// hibernate removes the pods one at a time, the primary first, and keeps the volumes.
// Ending the hibernation needs no code here, because attachPods then finds the claims that have no pod.
func (p *pass) hibernate() (bool, error) {
	if p.db.Annotations[hibernation] != "on" {
		meta.RemoveStatusCondition(&p.db.Status.Conditions, hibernation)
		return false, nil
	}
	if p.db.Status.Phase != phaseHealthy && !p.hibernating() {
		p.setCondition(hibernation, metav1.ConditionFalse, waitingForHealthy,
			"Waiting for the cluster to be healthy before proceeding with hibernation")
		return false, nil
	}

	p.decision.Want = "no pods"
	left := p.where(func(i *instance) bool { return i.pod != nil })
	if len(left) == 0 {
		p.setCondition(hibernation, metav1.ConditionTrue, "Hibernated", "Cluster has been hibernated")
		return true, nil
	}
	if at := slices.IndexFunc(left, func(i *instance) bool { return i.pod.DeletionTimestamp != nil }); at >= 0 {
		p.setCondition(hibernation, metav1.ConditionFalse, "WaitingPodsDeletion",
			"Waiting for "+left[at].name+" to be deleted")
		return p.wait(p.db.Status.Phase, p.db.Status.PhaseReason)
	}
	p.setCondition(hibernation, metav1.ConditionFalse, "DeletingPods", "Hibernation is in progress")
	next := left[max(0, slices.Index(left, p.named(p.db.Status.CurrentPrimary)))]
	return p.act(p.c.Delete(next.pod), "stop 1", "delete "+next.name, "stopped "+next.name)
}

// hibernating reports whether hibernate has started to delete the pods.
func (p *pass) hibernating() bool {
	condition := meta.FindStatusCondition(p.db.Status.Conditions, hibernation)
	return condition != nil && condition.Reason != waitingForHealthy
}
