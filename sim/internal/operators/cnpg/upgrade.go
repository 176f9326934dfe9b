package cnpg

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/podstate"
)

const needsRestart = "Postgres needs a restart to apply some configuration changes"

// upgrade replaces the pods that are out of date, one at a time and the primary last. It runs only when all pods
// are ready. It just deletes a pod. Then attachPods creates the pod again, on its volume and from the current spec.
func (p *pass) upgrade() (bool, error) {
	status, spec := &p.db.Status, p.db.Spec
	outdated := p.where(func(i *instance) bool { return p.whyOutdated(i) != "" })
	if len(outdated) == 0 {
		return false, nil
	}
	want, how := "a restart", ""
	if outdated[0].pod.Spec.Containers[0].Image != spec.ImageName {
		want, how = "a new image", " with the new image"
	}
	p.decision.Want = want
	p.decision.See = fmt.Sprint(len(outdated), " old")
	isPrimary := func(i *instance) bool { return i.name == status.CurrentPrimary }
	replicas := slices.DeleteFunc(slices.Clone(outdated), isPrimary)
	next := outdated[0]
	switch {
	case len(replicas) > 0:
		next = replicas[len(replicas)-1]
		status.Phase = phaseUpgrade
		status.PhaseReason = fmt.Sprintf("Restarting instance %s, because: %s", next.name, p.whyOutdated(next))
	case spec.PrimaryUpdateStrategy == "supervised":
		return p.wait(phaseSupervised, "User must issue a supervised switchover")
	case spec.PrimaryUpdateMethod == "switchover" && len(p.instances) > 1:
		replica := p.where(func(i *instance) bool { return !isPrimary(i) })[0]
		p.c.Event(p.db, "Switchover", "Initiating switchover to %s to upgrade %s", replica.name, next.name)
		return p.switchOver(replica, phaseUpgrade, p.whyOutdated(next))
	case p.whyOutdated(next) == needsRestart:
		// The pod itself is up to date, so only PostgreSQL is restarted.
		status.Phase = phaseRestartInPlace
		status.PhaseReason = needsRestart
		_, err := change(p.c, next.pod, func(pod *corev1.Pod) {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, annotationStartedWith, startupParameters(p.db))
		})
		return p.act(err, "restart 1", "patch "+next.name, "restarted PostgreSQL in "+next.name)
	default:
		status.Phase = phaseRestart
		status.PhaseReason = p.whyOutdated(next)
	}
	p.c.Event(p.db, "UpgradingInstance", "Upgrading instance %s", next.name)
	return p.act(p.c.Delete(next.pod), "restart 1", "delete "+next.name, "restarted "+next.name+how)
}

// whyOutdated returns the reason to replace an instance's pod, or "" if there is none.
func (p *pass) whyOutdated(i *instance) string {
	if image := i.pod.Spec.Containers[0].Image; image != p.db.Spec.ImageName {
		return fmt.Sprintf("the instance is using a different image: %s -> %s", image, p.db.Spec.ImageName)
	}
	if at, asked := p.db.Annotations[annotationRestart]; asked && at != i.pod.Annotations[annotationRestart] {
		return "cluster has been explicitly restarted via annotation"
	}
	if difference := specDifference(p.db, i); difference != "" {
		return "original and target PodSpec differ in " + difference
	}
	if i.pod.Annotations[annotationStartedWith] != startupParameters(p.db) {
		return needsRestart
	}
	return ""
}

// replaceStuckPods deletes a pod that has ended, and an outdated pod that fits on no node. Neither would ever be ready.
// As in the real operator, a pod that cannot pull its image stays, even after the Cluster's image is corrected.
func (p *pass) replaceStuckPods() (bool, error) {
	for _, i := range p.instances {
		switch {
		case i.pod == nil || i.pod.DeletionTimestamp != nil:
			continue
		case podstate.Finished(i.pod):
			p.c.Event(p.db, "DeletePod", "Deleted '%s' pod: '%s'", i.pod.Status.Phase, i.name)
		case i.unschedulable() && p.whyOutdated(i) != "":
			p.c.Event(p.db, "UpgradingInstance", "Upgrading instance %s", i.name)
		default:
			continue
		}
		return p.act(p.c.Delete(i.pod), "replace 1", "delete "+i.name, "deleted "+i.name+", which could not run")
	}
	return false, nil
}

// growClaims gives a claim the size that the Cluster asks for. While the API server refuses that, no later step runs,
// so a lost pod is not replaced. The real operator has the same order.
func (p *pass) growClaims() (bool, error) {
	small := p.where(func(i *instance) bool { return i.exists() && p.db.Spec.Storage.outgrows(i.claim) })
	busy := slices.ContainsFunc(p.instances, func(i *instance) bool { return i.pod != nil && !i.running() })
	if len(small) == 0 || busy {
		return false, nil
	}
	claim := small[0].claim
	p.decision.Want = p.db.Spec.Storage.size().String()
	p.decision.See = claim.Spec.Resources.Requests.Storage().String()
	return p.act(growClaim(p.c, p.db, claim), "resize", "patch "+claim.Name, "asked for more space in "+claim.Name)
}

// restartingPrimary reports whether the primary is down because upgrade took it down.
func (p *pass) restartingPrimary() bool {
	return p.db.Status.Phase == phaseRestart && !p.named(p.db.Status.CurrentPrimary).ready()
}

// upgradeMajor converts the data, because a new major version cannot read the old format. All instances stop,
// a Job converts the primary's volume, and the replicas are deleted so that scaleUp clones them again.
func (p *pass) upgradeMajor() (bool, error) {
	status := &p.db.Status
	wanted := majorOf(p.db.Spec.ImageName)
	primary := p.named(status.CurrentPrimary)
	if wanted <= status.Data.MajorVersion || !primary.exists() {
		return false, nil
	}
	reason := fmt.Sprintf("Upgrading cluster to major version %d", wanted)
	status.Phase = phaseMajorUpgrade
	status.PhaseReason = reason
	status.TargetPrimary = primary.name
	p.decision.Want = fmt.Sprint("version ", wanted)
	p.decision.See = fmt.Sprint("version ", status.Data.MajorVersion)
	if running := p.where((*instance).active); len(running) > 0 {
		return p.act(p.c.Delete(running[0].pod), "stop 1", "delete "+running[0].name, "stopped "+running[0].name)
	}
	switch job := jobFor(p.db, primary, "major-upgrade"); {
	case slices.ContainsFunc(p.instances, func(i *instance) bool { return i.pod != nil }):
		return p.wait(phaseMajorUpgrade, reason)
	case primary.job == nil:
		name := job.Name
		return p.act(p.c.Create(job), "run a Job", "create "+name, "started a Job to convert the data")
	case primary.job.Name != job.Name:
		return true, p.c.Delete(primary.job)
	case primary.job.Status.Succeeded == 0:
		return p.wait(phaseMajorUpgrade, reason)
	}
	for _, replica := range p.where(func(i *instance) bool { return i != primary && i.exists() }) {
		if err := p.c.Delete(replica.claim); err != nil {
			return true, err
		}
	}
	status.Data.MajorVersion = wanted
	return true, p.c.Delete(primary.job)
}
