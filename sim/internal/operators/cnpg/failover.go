package cnpg

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
)

// failOver replaces a lost primary with a replica. It takes three passes. The first stops sending writes to the
// old primary. The second chooses the new primary after the old one has stopped. The third waits for its promotion.
func (p *pass) failOver() (bool, error) {
	status := &p.db.Status
	if status.CurrentPrimary == "" || p.restartingPrimary() {
		return false, nil // There has never been a primary, or it is down on purpose.
	}
	if target := p.named(status.TargetPrimary); target.ready() {
		status.FailingSince = metav1.MicroTime{}
		if target.name != status.CurrentPrimary {
			return p.awaitPrimary() // The instance promotes itself, and says so in the status.
		}
		return false, nil
	}

	old := p.named(status.CurrentPrimary)
	candidates := p.where((*instance).ready)
	switch {
	case len(candidates) == 0:
		// No replica can take over, so the old primary must start again on its volume.
		status.TargetPrimary = status.CurrentPrimary
		return false, nil

	case status.TargetPrimary == old.name && p.delayFailover():
		return p.awaitPrimary()

	case status.TargetPrimary != pendingPrimary:
		p.c.Event(p.db, "FailingOver", "Current primary isn't healthy, initiating a failover from %s", old.name)
		status.TargetPrimary = pendingPrimary
		status.Phase = phaseFailover
		status.PhaseReason = "Initiating a failover from " + old.name
		p.showNoPrimary()
		return p.act(nil, "fail over", "patch status", "started a failover from "+old.name)

	case old.pod != nil && !old.active() && podstate.Ready(old.pod):
		// Replicas still stream from the old primary. With two primaries, the copies of the data would differ.
		return p.awaitPrimary()
	}

	// The real operator chooses the replica with the most data. These hold no data, so the lowest number wins.
	chosen := candidates[0].name
	status.TargetPrimary = chosen
	status.PhaseReason = fmt.Sprintf("Failing over from %s to %s", old.name, chosen)
	p.c.Event(p.db, "FailoverTarget", "%s", status.PhaseReason)
	p.showNoPrimary()
	return p.act(nil, "promote", "patch status", "chose "+chosen+" to take over")
}

// delayFailover reports whether the primary still has time to recover. It follows evaluateFailoverDelay.
func (p *pass) delayFailover() bool {
	if p.db.Spec.FailoverDelay <= 0 {
		return false
	}
	since := &p.db.Status.FailingSince
	if since.IsZero() {
		since.Time = p.c.Now().Truncate(time.Microsecond)
	}
	p.requeueAfter = max(0, since.Add(time.Duration(p.db.Spec.FailoverDelay)*time.Second).Sub(p.c.Now()))
	return p.requeueAfter > 0
}

// leaveCordonedNode switches over to another instance if the primary's node is about to be drained.
// Otherwise the primary's PodDisruptionBudget would block the drain.
func (p *pass) leaveCordonedNode() (bool, error) {
	cordoned := func(i *instance) bool {
		node := object.Get[corev1.Node](p.c, "", i.pod.Spec.NodeName)
		return node != nil && node.Spec.Unschedulable
	}
	primary := p.named(p.db.Status.CurrentPrimary)
	others := p.where(func(i *instance) bool { return i.ready() && !cordoned(i) })
	if !primary.ready() || !cordoned(primary) || len(others) == 0 {
		return false, nil
	}
	p.c.Event(p.db, "SwitchingOver",
		"Current primary is running on unschedulable node %s, switching over from %s to %s",
		primary.pod.Spec.NodeName, primary.name, others[0].name)
	p.decision.Want = "an open node"
	p.decision.See = "a cordon"
	return p.switchOver(others[0], phaseSwitchover, "Switching over to "+others[0].name)
}

// switchOver makes another instance the primary while the old primary is healthy, so no write is lost.
func (p *pass) switchOver(to *instance, phase, reason string) (bool, error) {
	p.db.Status.TargetPrimary = to.name
	p.db.Status.Phase = phase
	p.db.Status.PhaseReason = reason
	return p.act(nil, "switch over", "patch status", "asked "+to.name+" to take over")
}

func (p *pass) awaitPrimary() (bool, error) {
	p.showNoPrimary()
	return p.wait(p.db.Status.Phase, p.db.Status.PhaseReason)
}

func (p *pass) showNoPrimary() {
	p.decision.Want = "a primary"
	p.decision.See = "none"
}

// labelRoles gives each pod the label of its role. The -rw Service selects the pod that is labelled as the primary,
// so this step moves the writes to a new primary.
func (p *pass) labelRoles() (bool, error) {
	status := p.db.Status
	for _, i := range p.instances {
		var role string
		switch {
		case i.pod == nil || status.CurrentPrimary == "" || !i.running() && i.pod.Labels[labelInstanceRole] == "":
			// The pod has no role yet.
		case i.name != status.CurrentPrimary:
			role = "replica"
		case status.TargetPrimary == status.CurrentPrimary:
			role = "primary"
		default:
			role = "unhealthy"
		}
		if err := repairInstance(p.c, p.db, i, role); err != nil {
			return true, err
		}
	}
	return false, nil
}
