package cnpg

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
)

// pass holds the state of one reconcile of a Cluster. Its steps change db.Status, which is written at the end.
type pass struct {
	c         *loop.Context
	db        *cluster
	instances []*instance
	decision  observe.Decision
	// A step sets again or requeueAfter if no watched object will change to cause the next pass.
	again        bool
	requeueAfter time.Duration
}

// step is one part of a pass. It returns true if it has acted or must wait, and that ends the pass.
// The operator watches the objects that a step changes or waits for, so another pass always follows.
type step func() (stop bool, err error)

// reconcile is not told what changed. It compares the Cluster's spec with the objects that exist.
func reconcile(c *loop.Context, db *cluster) (loop.Result, error) {
	if db.DeletionTimestamp != nil {
		// The Cluster owns everything that the operator created for it, so the garbage collector deletes the rest.
		return loop.Result{}, nil
	}
	if db.Annotations[annotationPause] == "disabled" {
		// A user has paused the operator for this Cluster.
		return loop.Result{}, nil
	}
	if defaulted := withDefaults(db); !reflect.DeepEqual(defaulted.Spec, db.Spec) {
		// The Cluster was stored before the webhook existed, so it lacks the defaults.
		return loop.Result{}, c.Patch(db, defaulted)
	}

	p := &pass{c: c, db: db.draft(), instances: listInstances(c, db)}
	p.decision = observe.Decision{
		Want: words.Count(db.Spec.Instances, "pod"),
		See:  words.Count(len(p.where((*instance).active)), "pod"),
		Do:   "nothing",
	}
	var err error
	// The steps are in order of importance. Each one runs only if all earlier steps had nothing to do.
	for _, next := range []step{
		p.ensureDependencies,
		p.labelRoles,
		p.hibernate,
		p.upgradeMajor,
		p.failOver,
		p.leaveCordonedNode,
		p.createFirstPrimary,
		p.finishJobs,
		p.replaceStuckPods,
		p.growClaims,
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
	p.updateStatus()
	result := loop.Result{Decision: p.decision, Again: p.again, RequeueAfter: p.requeueAfter}
	return result, errors.Join(err, c.Patch(db, p.db, "status"))
}

// ensureDependencies comes first, because the instances cannot start without their Secrets and permissions.
func (p *pass) ensureDependencies() (bool, error) {
	made, repaired, err := keepDependencies(p.c, p.db)
	if err != nil {
		p.db.Status.Phase = phaseNoObjects
		p.db.Status.PhaseReason = err.Error()
		return true, fmt.Errorf("cannot create Cluster auxiliary objects: %w", err)
	}
	if len(made) == 0 && len(repaired) == 0 {
		return false, nil
	}
	if len(made) == 0 {
		name := words.Name(repaired, "object")
		p.decision.Want, p.decision.See = name, "a change"
		_, err = p.act(nil, "repair", "patch "+name, "repaired "+strings.Join(repaired, ", "))
		return false, err
	}
	p.again = true // The operator does not watch Roles and ServiceAccounts.
	name := words.Name(made, "object")
	if len(p.instances) == 0 {
		// The Cluster is new.
		return p.act(nil, "prepare", "create "+name, "created Secrets, Services and permissions first")
	}
	p.decision.Want, p.decision.See = name, "none"
	return p.act(nil, "create", "create "+name, "created "+strings.Join(made, ", "))
}

// createFirstPrimary starts a new database. It creates a claim, and a Job that fills the claim's volume.
func (p *pass) createFirstPrimary() (bool, error) {
	if slices.ContainsFunc(p.instances, (*instance).exists) {
		return false, nil
	}
	if meta.IsStatusConditionTrue(p.db.Status.Conditions, "Initialized") {
		// A new, empty database would hide that the data is lost.
		return p.wait(phaseUnrecoverable, "Every volume is gone, and the data with it")
	}
	if !sourceIsSimulated(p.db) {
		return p.wait(phaseFirstPrimary, "oplab: This Cluster will not start. The lab simulates only bootstrap.initdb "+
			"and a recovery from a Backup or a barmanObjectStore.")
	}
	if _, err := recoveryFolder(p.c, p.db); err != nil {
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
			return true, p.c.Delete(i.job) // The Job's claim has been deleted.
		case !i.exists() || i.filled():
			// This instance needs no Job.
		case i.job == nil:
			// The claim is empty, and no Job is filling it.
			return p.startJob(i)
		case hasFailed(i.job):
			return p.wait(phaseUnrecoverable, "The Job "+i.job.Name+" has failed for good. Its pods' logs say why")
		case i.job.Status.Succeeded == 0:
			return p.wait(p.db.Status.Phase, p.db.Status.PhaseReason)
		default:
			ready := i.claim.DeepCopy()
			metav1.SetMetaDataAnnotation(&ready.ObjectMeta, annotationPVC, "ready")
			return true, p.c.Patch(i.claim, ready)
		}
	}
	return false, nil
}

// scaleDown removes one instance and its data. It prefers an instance that has no pod, and then the last replica.
func (p *pass) scaleDown() (bool, error) {
	if len(p.where((*instance).exists)) <= p.db.Spec.Instances {
		return false, nil
	}
	if slices.ContainsFunc(p.instances, (*instance).deleting) {
		// Only one instance is removed at a time.
		return false, nil
	}
	replicas := p.where(func(i *instance) bool { return i.exists() && i.name != p.db.Status.TargetPrimary })
	if len(replicas) == 0 {
		return false, nil
	}
	removed := replicas[len(replicas)-1]
	if podless := slices.IndexFunc(replicas, func(i *instance) bool { return i.pod == nil }); podless >= 0 {
		removed = replicas[podless]
	}
	p.c.Event(p.db, "ScaleDown", "Scaling down - removing instance: %s", removed.name)
	err := p.c.Delete(removed.claim)
	if err == nil && removed.pod != nil {
		err = p.c.Delete(removed.pod)
	}
	return p.act(err, "remove 1", "delete "+removed.name, "removed "+removed.name+" and its volume")
}

// attachPods creates a pod for a claim that has data and no pod.
// A lost pod comes back in this way, with its old name and its old volume.
func (p *pass) attachPods() (bool, error) {
	for _, i := range p.instances {
		if i.deleting() || i.pod != nil && !i.running() {
			return p.wait(phaseWaiting, waitingReason)
		}
	}
	podless := p.where(func(i *instance) bool { return i.exists() && i.pod == nil })
	if len(podless) == 0 {
		return false, nil
	}
	// The primary starts first, because the replicas need it.
	isPrimary := func(i *instance) bool { return i.name == p.db.Status.TargetPrimary }
	next := podless[max(0, slices.IndexFunc(podless, isPrimary))]
	p.c.Log("info", "Creating new Pod to reattach a PVC", "pod", next.name, "pvc", next.name)
	return p.act(p.c.Create(podFor(p.db, next)), "add 1", "create "+next.name, "created "+next.name)
}

// scaleUp clones one new replica, under the lowest free number, once all the others are ready.
func (p *pass) scaleUp() (bool, error) {
	if ready := len(p.where((*instance).ready)); ready < len(p.instances) || p.db.Status.CurrentPrimary == "" {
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

// settle deletes the finished Jobs and reports a healthy Cluster. It runs only when no other step had work to do.
func (p *pass) settle() (bool, error) {
	for _, i := range p.instances {
		if i.job != nil {
			if err := p.c.Delete(i.job); err != nil {
				return true, err
			}
		}
	}
	p.db.Status.Phase = phaseHealthy
	p.db.Status.PhaseReason = ""
	return true, nil
}

// startJob creates the Job that fills an instance's volume.
func (p *pass) startJob(i *instance) (bool, error) {
	status := &p.db.Status
	job := jobFor(p.db, i, "join")
	purpose := "copy the primary's data"
	event := "Creating instance " + i.name
	status.Phase = phaseNewReplica
	status.PhaseReason = "Creating replica " + job.Name
	if i.name == status.TargetPrimary {
		job = jobFor(p.db, i, "initdb")
		purpose = "make an empty database"
		event = "Primary instance (initdb)"
		if folder, _ := recoveryFolder(p.c, p.db); folder != "" {
			job = jobFor(p.db, i, "full-recovery", "--from="+folder)
			purpose = "restore a backup"
			event = "Primary instance (from backup)"
		}
		status.Phase = phaseFirstPrimary
		status.PhaseReason = "Creating primary instance " + i.name
	}
	p.c.Event(p.db, "CreatingInstance", "%s", event)
	name := job.Name
	return p.act(p.c.Create(job), "run a Job", "create "+name, "started a Job to "+purpose)
}

// updateStatus fills in the status from what this pass saw.
func (p *pass) updateStatus() {
	names := func(test func(*instance) bool) (found []string) {
		for _, i := range p.where(test) {
			found = append(found, i.name)
		}
		return found
	}
	status := &p.db.Status
	status.InstanceNames = names((*instance).exists)
	status.Instances = len(status.InstanceNames)
	status.PVCCount = len(status.InstanceNames)
	status.ReadyInstances = len(p.where((*instance).ready))
	status.JobCount = len(p.where(func(i *instance) bool { return i.job != nil }))
	status.HealthyPVC = names(func(i *instance) bool { return i.exists() && i.pod != nil })
	status.DanglingPVC = names(func(i *instance) bool { return i.exists() && i.filled() && i.pod == nil })
	status.InitializingPVC = names(func(i *instance) bool { return i.exists() && !i.filled() })
	status.Image = p.db.Spec.ImageName
	status.WriteService = p.db.Name + "-rw"
	status.ReadService = p.db.Name + "-r"
	status.Selector = labelCluster + "=" + p.db.Name + "," + labelPodRole + "=instance"

	if status.Instances > 0 {
		p.setCondition("Initialized", metav1.ConditionTrue, "BootstrapCompleted", "Cluster has been bootstrapped")
	}
	if status.Data.MajorVersion == 0 || status.Data.MajorVersion == majorOf(status.Image) {
		status.Data.Image = status.Image
		status.Data.MajorVersion = majorOf(status.Image)
	}
	if status.Phase == phaseHealthy && status.ReadyInstances < status.Instances && !p.hibernating() {
		status.Phase = phaseWaiting
		status.PhaseReason = waitingReason
	}
	if status.Phase == phaseHealthy {
		p.setCondition("Ready", metav1.ConditionTrue, "ClusterIsReady", "Cluster is Ready")
	} else {
		p.setCondition("Ready", metav1.ConditionFalse, "ClusterIsNotReady", "Cluster Is Not Ready")
	}
}

func (p *pass) setCondition(conditionType string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&p.db.Status.Conditions, metav1.Condition{
		Type: conditionType, Status: status, Reason: reason, Message: message, LastTransitionTime: p.c.Timestamp(),
	})
}

// act ends the pass, and records its decision for the dial. If err is not nil, the step's write has failed.
func (p *pass) act(err error, do, write, did string) (bool, error) {
	p.decision.Do = "retry"
	if err == nil {
		p.decision.Do = do
		p.decision.Write = write
		p.decision.Did = did
	}
	return true, err
}

// wait ends the pass without a write to any child, and reports a phase.
func (p *pass) wait(phase, reason string) (bool, error) {
	p.decision.Do = "wait"
	if !p.restartingPrimary() {
		p.db.Status.Phase = phase
		p.db.Status.PhaseReason = reason
	}
	return true, nil
}

// named returns the instance with a name. If there is none, it returns an instance with no claim and no pod.
func (p *pass) named(name string) *instance {
	for _, i := range p.instances {
		if i.name == name {
			return i
		}
	}
	return &instance{name: name}
}

// where returns the instances that pass a test.
func (p *pass) where(test func(*instance) bool) []*instance {
	return slices.DeleteFunc(slices.Clone(p.instances), func(i *instance) bool { return !test(i) })
}
