package cnpg

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
)

// pass is one look at one Cluster. Its steps change db.Status, which is written at the end.
type pass struct {
	c         *loop.Context
	db        *cluster
	instances []*instance
	decision  observe.Decision
}

// step reports true when it has acted or must wait, which ends the pass.
// Whatever it did or waits for will wake the operator again.
type step func() (stop bool, err error)

// reconcile is not told what changed. It works out what to do from what it finds.
func reconcile(c *loop.Context, db *cluster) (loop.Result, error) {
	if db.DeletionTimestamp != nil {
		return loop.Result{}, nil // It owns all that it made, so the garbage collector clears up.
	}
	if db.Annotations[annotationPause] == "disabled" {
		return loop.Result{}, nil
	}
	if defaulted := withDefaults(db); !reflect.DeepEqual(defaulted.Spec, db.Spec) {
		return loop.Result{}, c.Patch(db, defaulted) // It was stored before the webhook existed.
	}

	p := &pass{c: c, db: db.draft(), instances: survey(c, db)}
	p.decision = observe.Decision{
		Want: words.Count(db.Spec.Instances, "pod"), See: words.Count(len(p.where((*instance).active)), "pod"), Do: "nothing",
	}
	var err error
	for _, next := range []step{
		p.ensureSurroundings,
		p.labelRoles,
		p.hibernate,
		p.upgradeMajor,
		p.failOver,
		p.leaveCordonedNode,
		p.createFirstPrimary,
		p.finishJobs,
		p.scaleDown,
		p.attachPods,
		p.scaleUp,
		p.upgrade,
		p.settle,
	} {
		var stop bool
		if stop, err = next(); stop || err != nil {
			break
		}
	}
	p.describe()
	return loop.Result{Decision: p.decision}, errors.Join(err, c.Patch(db, p.db, "status"))
}

// createFirstPrimary starts a new database: a claim, and a Job that fills it.
func (p *pass) createFirstPrimary() (bool, error) {
	if slices.ContainsFunc(p.instances, (*instance).exists) {
		return false, nil
	}
	if meta.IsStatusConditionTrue(p.db.Status.Conditions, "Initialized") {
		return p.wait(phaseUnrecoverable, "Every volume is gone, and the data with it") // Starting afresh would hide the loss.
	}
	if _, err := p.recoveryFolder(); err != nil {
		p.c.Warn(p.db, "ErrorNoBackup", "%v", err)
		return p.wait(p.db.Status.Phase, p.db.Status.PhaseReason)
	}
	first := newInstance(p.db, 1)
	if err := p.c.Create(claimFor(p.db, first)); err != nil {
		return true, err
	}
	p.db.Status.TargetPrimary = first.name
	return p.startJob(first)
}

// finishJobs marks a claim as ready once its Job has filled it. Only one instance is made at a time.
func (p *pass) finishJobs() (bool, error) {
	for _, i := range p.instances {
		switch {
		case !i.exists() && i.job != nil:
			return true, p.c.Delete(i.job) // Its claim was deleted under it.
		case !i.exists() || i.filled():
		case i.job == nil:
			return p.startJob(i)
		case hasFailed(i.job):
			return p.wait(phaseUnrecoverable, "The Job "+i.job.Name+" has failed for good. Its pods' logs say why")
		case i.job.Status.Succeeded == 0:
			return p.wait(p.db.Status.Phase, p.db.Status.PhaseReason)
		default:
			ready := i.claim.DeepCopy()
			ready.Annotations[annotationPVC] = "ready"
			return true, p.c.Patch(i.claim, ready)
		}
	}
	return false, nil
}

// scaleDown removes one instance, with its data: one that has no pod, or else the last replica.
func (p *pass) scaleDown() (bool, error) {
	if len(p.where((*instance).exists)) <= p.db.Spec.Instances || slices.ContainsFunc(p.instances, (*instance).leaving) {
		return false, nil
	}
	replicas := p.where(func(i *instance) bool { return i.exists() && i.name != p.db.Status.TargetPrimary })
	if len(replicas) == 0 {
		return false, nil
	}
	victim := replicas[len(replicas)-1]
	if podless := slices.IndexFunc(replicas, func(i *instance) bool { return i.pod == nil }); podless >= 0 {
		victim = replicas[podless]
	}
	p.c.Event(p.db, "ScaleDown", "Scaling down - removing instance: %s", victim.name)
	err := p.c.Delete(victim.claim)
	if err == nil && victim.pod != nil {
		err = p.c.Delete(victim.pod)
	}
	return p.act(err, "remove 1", "delete "+victim.name, "removed "+victim.name+" and its volume")
}

// attachPods gives a pod to a claim that has data but none. A lost pod comes back this way,
// with its old name and its old volume.
func (p *pass) attachPods() (bool, error) {
	for _, i := range p.instances {
		if i.leaving() || i.pod != nil && !i.running() {
			return p.wait(phaseWaiting, waitingReason)
		}
	}
	podless := p.where(func(i *instance) bool { return i.exists() && i.pod == nil })
	if len(podless) == 0 {
		return false, nil
	}
	next := podless[max(0, slices.IndexFunc(podless, func(i *instance) bool { return i.name == p.db.Status.TargetPrimary }))]
	p.c.Log("info", "Creating new Pod to reattach a PVC", "pod", next.name, "pvc", next.name)
	return p.act(p.c.Create(podFor(p.db, next)), "add 1", "create "+next.name, "created "+next.name)
}

// scaleUp clones one new replica, under the lowest free number, once all the others are ready.
func (p *pass) scaleUp() (bool, error) {
	if ready := len(p.where((*instance).ready)); ready < len(p.instances) {
		p.decision.See = fmt.Sprintf("%d ready", ready)
		return p.wait(phaseWaiting, waitingReason)
	}
	if len(p.instances) >= p.db.Spec.Instances {
		return false, nil
	}
	serial := 1
	for slices.ContainsFunc(p.instances, func(i *instance) bool { return i.serial == serial }) {
		serial++
	}
	replica := newInstance(p.db, serial)
	if _, err := p.startJob(replica); err != nil {
		return true, err
	}
	return true, p.c.Create(claimFor(p.db, replica))
}

// settle is reached only when there is no gap left.
func (p *pass) settle() (bool, error) {
	for _, i := range p.instances {
		if i.job != nil {
			if err := p.c.Delete(i.job); err != nil {
				return true, err
			}
		}
	}
	p.db.Status.Phase, p.db.Status.PhaseReason = phaseHealthy, ""
	return true, nil
}

func (p *pass) startJob(i *instance) (bool, error) {
	status := &p.db.Status
	job, purpose, event := jobFor(p.db, i, "join"), "copy the primary's data", "Creating instance "+i.name
	status.Phase, status.PhaseReason = phaseNewReplica, "Creating replica "+job.Name
	if i.name == status.TargetPrimary {
		job, purpose, event = jobFor(p.db, i, "initdb"), "make an empty database", "Primary instance (initdb)"
		if folder, _ := p.recoveryFolder(); folder != "" {
			job, purpose, event = jobFor(p.db, i, "full-recovery", "--from="+folder), "restore a backup", "Primary instance (from backup)"
		}
		status.Phase, status.PhaseReason = phaseFirstPrimary, "Creating primary instance "+i.name
	}
	p.c.Event(p.db, "CreatingInstance", "%s", event)
	name := job.Name
	return p.act(p.c.Create(job), "run a Job", "create "+name, "started a Job to "+purpose)
}

// act ends the pass with a decision, unless the write that carried it out has failed.
func (p *pass) act(err error, do, write, did string) (bool, error) {
	p.decision.Do = "retry"
	if err == nil {
		p.decision.Do, p.decision.Write, p.decision.Did = do, write, did
	}
	return true, err
}

func (p *pass) wait(phase, reason string) (bool, error) {
	if p.decision.Do = "wait"; !p.restartingPrimary() {
		p.db.Status.Phase, p.db.Status.PhaseReason = phase, reason
	}
	return true, nil
}

func (p *pass) where(test func(*instance) bool) []*instance {
	return slices.DeleteFunc(slices.Clone(p.instances), func(i *instance) bool { return !test(i) })
}
