package cnpg

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
)

// failOver replaces a lost primary with a replica. It takes three passes: stop sending writes
// to the old primary, choose the new one when the old has stopped, and wait for its promotion.
func (p *pass) failOver() (bool, error) {
	status := &p.db.Status
	if status.CurrentPrimary == "" || p.restartingPrimary() {
		return false, nil // There has never been a primary, or it is down on purpose.
	}
	if target := p.named(status.TargetPrimary); target.ready() {
		if target.name != status.CurrentPrimary {
			return p.awaitPrimary() // The instance promotes itself, and says so in the status.
		}
		return false, nil
	}

	old, candidates := p.named(status.CurrentPrimary), p.where((*instance).ready)
	switch {
	case len(candidates) == 0:
		// With no replica to turn to, the old primary comes back on its volume.
		status.TargetPrimary = status.CurrentPrimary
		return false, nil

	case status.TargetPrimary != pendingPrimary:
		p.c.Event(p.db, "FailingOver", "Current primary isn't healthy, initiating a failover from %s", old.name)
		status.TargetPrimary = pendingPrimary
		status.Phase, status.PhaseReason = phaseFailover, "Initiating a failover from "+old.name
		p.seeNoPrimary()
		return p.act(nil, "fail over", "patch status", "started a failover from "+old.name)

	case old.pod != nil && !old.active() && podstate.Ready(old.pod):
		return p.awaitPrimary() // Replicas still stream from it. Two primaries would split the data.
	}

	// The replica with the most data wins. These hold none, so the tie goes to the lowest name.
	chosen := candidates[0].name
	status.TargetPrimary, status.PhaseReason = chosen, fmt.Sprintf("Failing over from %s to %s", old.name, chosen)
	p.c.Event(p.db, "FailoverTarget", "%s", status.PhaseReason)
	p.seeNoPrimary()
	return p.act(nil, "promote", "patch status", "chose "+chosen+" to take over")
}

// leaveCordonedNode moves the primary's role away from a node that is about to be drained. Its budget would hold the drain up.
func (p *pass) leaveCordonedNode() (bool, error) {
	cordoned := func(i *instance) bool {
		node := object.Get[corev1.Node](p.c, "", i.pod.Spec.NodeName)
		return node != nil && node.Spec.Unschedulable
	}
	primary, others := p.named(p.db.Status.CurrentPrimary), p.where(func(i *instance) bool { return i.ready() && !cordoned(i) })
	if !primary.ready() || !cordoned(primary) || len(others) == 0 {
		return false, nil
	}
	p.c.Event(p.db, "SwitchingOver", "Current primary is running on unschedulable node %s, switching over from %s to %s", primary.pod.Spec.NodeName, primary.name, others[0].name)
	p.decision.Want, p.decision.See = "an open node", "a cordon"
	return p.switchOver(others[0], phaseSwitchover, "Switching over to "+others[0].name)
}

// switchOver is a failover with a healthy primary, which hands over without losing a write.
func (p *pass) switchOver(to *instance, phase, reason string) (bool, error) {
	p.db.Status.TargetPrimary, p.db.Status.Phase, p.db.Status.PhaseReason = to.name, phase, reason
	return p.act(nil, "switch over", "patch status", "asked "+to.name+" to take over")
}

func (p *pass) awaitPrimary() (bool, error) {
	p.seeNoPrimary()
	return p.wait(p.db.Status.Phase, p.db.Status.PhaseReason)
}

func (p *pass) seeNoPrimary() { p.decision.Want, p.decision.See = "a primary", "none" }

// labelRoles is what moves the -rw Service: it selects whichever pod is labelled primary.
func (p *pass) labelRoles() (bool, error) {
	status := p.db.Status
	for _, i := range p.instances {
		if i.pod == nil || status.CurrentPrimary == "" || !i.running() && i.pod.Labels[labelInstanceRole] == "" {
			continue
		}
		role := "replica"
		if i.name == status.CurrentPrimary {
			if role = "primary"; status.TargetPrimary != status.CurrentPrimary {
				role = "unhealthy"
			}
		}
		if i.pod.Labels[labelInstanceRole] == role {
			continue
		}
		next := i.pod.DeepCopy()
		next.Labels[labelInstanceRole], next.Labels["role"] = role, role
		if err := p.c.Patch(i.pod, next); err != nil {
			return true, err
		}
	}
	return false, nil
}

// named returns an instance with no claim and no pod if there is none of that name.
func (p *pass) named(name string) *instance {
	for _, i := range p.instances {
		if i.name == name {
			return i
		}
	}
	return &instance{name: name}
}
