package cnpg

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// describe fills in the status from what this pass saw.
func (p *pass) describe() {
	names := func(test func(*instance) bool) (found []string) {
		for _, i := range p.where(test) {
			found = append(found, i.name)
		}
		return found
	}
	status := &p.db.Status
	status.InstanceNames = names((*instance).exists)
	status.Instances, status.PVCCount = len(status.InstanceNames), len(status.InstanceNames)
	status.ReadyInstances = len(p.where((*instance).ready))
	status.JobCount = len(p.where(func(i *instance) bool { return i.job != nil }))
	status.HealthyPVC = names(func(i *instance) bool { return i.exists() && i.pod != nil })
	status.DanglingPVC = names(func(i *instance) bool { return i.exists() && i.filled() && i.pod == nil })
	status.InitializingPVC = names(func(i *instance) bool { return i.exists() && !i.filled() })
	status.Image, status.WriteService, status.ReadService = p.db.Spec.ImageName, p.db.Name+"-rw", p.db.Name+"-r"
	status.Selector = labelCluster + "=" + p.db.Name + "," + labelPodRole + "=instance"

	if status.Instances > 0 {
		p.set("Initialized", metav1.ConditionTrue, "BootstrapCompleted", "Cluster has been bootstrapped")
	}
	if status.Data.MajorVersion == 0 || status.Data.MajorVersion == majorOf(status.Image) {
		status.Data.Image, status.Data.MajorVersion = status.Image, majorOf(status.Image)
	}
	if status.Phase == phaseHealthy && status.ReadyInstances < status.Instances && !p.hibernating() {
		status.Phase, status.PhaseReason = phaseWaiting, waitingReason
	}
	if status.Phase == phaseHealthy {
		p.set("Ready", metav1.ConditionTrue, "ClusterIsReady", "Cluster is Ready")
	} else {
		p.set("Ready", metav1.ConditionFalse, "ClusterIsNotReady", "Cluster Is Not Ready")
	}
}

func (p *pass) set(kind string, value metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&p.db.Status.Conditions, metav1.Condition{
		Type: kind, Status: value, Reason: reason, Message: message, LastTransitionTime: p.c.Timestamp(),
	})
}
