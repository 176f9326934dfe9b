// Package builtin simulates the control plane and the nodes, which are the controllers that every cluster has.
//
// Each controller is an ordinary [loop.Reconciler]. A comment such as "It follows syncDeployment" names the function
// in Kubernetes whose behaviour is simulated. "Upstream" means Kubernetes' own code.
package builtin

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"

	"oplab/sim/internal/loop"
)

// Controllers returns the built-in controllers. If one write triggers several, they run in this order.
func Controllers() []*loop.Controller {
	return []*loop.Controller{
		definitionController(),
		managed("deployment-controller", deploymentController()),
		managed("replicaset-controller", replicaSetController()),
		managed("job-controller", jobController()),
		managed("job-controller", jobPodReleaser()),
		managed("ttl-after-finished-controller", jobExpirer()),
		managed("statefulset-controller", statefulSetController()),
		managed("daemon-set-controller", daemonSetController()),
		managed("cronjob-controller", cronJobController()),
		schedulerController(),
		kubeletController(),
		managed("endpoint-controller", endpointsController()),
		managed("endpointslice-controller", endpointSliceController()),
		managed("persistent-volume-binder", claimBinder()),
		managed("persistent-volume-binder", volumeReclaimer()),
		managed("pvc-protection-controller", claimProtector()),
		managed("pv-protection-controller", volumeProtector()),
		managed("disruption-controller", disruptionController()),
		managed("generic-garbage-collector", garbageCollector()),
		managed("namespace-controller", namespaceController()),
		managed("service-account-controller", serviceAccountController()),
		tokenController(),
		managed("root-ca-cert-publisher", rootCertificatePublisher()),
		managed("clusterrole-aggregation-controller", roleAggregator()),
		nodeStatusController(),
		managed("node-controller", nodeController()),
		managed("node-controller", taintEvictionController()),
		managed("pod-garbage-collector", podGarbageCollector()),
		managed("ephemeral-volume-controller", ephemeralVolumeController()),
		managed("expand-controller", volumeExpander()),
		localPathProvisioner(),
		managed("resourcequota-controller", quotaController()),
		managed("resourcequota-controller", quotaReplenisher()),
		managed("validatingadmissionpolicy-status-controller", policyStatusController()),
		apiRegistrationController(),
		apiAvailabilityController(),
		managed("endpointslicemirroring-controller", mirroringController()),
		managed("horizontal-pod-autoscaler", autoscalerController()),
		managed("replication-controller", replicationController()),
		managed("certificate-controller", certificateSigner()),
		managed("certificate-controller", certificateCleaner()),
	}
}

// managed makes a controller run as it would in kube-controller-manager, with its own ServiceAccount.
func managed(account string, c *loop.Controller) *loop.Controller {
	c.User = loop.ServiceAccount(metav1.NamespaceSystem, account)
	c.Agent = "kube-controller-manager"
	if c.Component == "" {
		c.Component = account
	}
	return c
}

// privileged returns a user that RBAC does not restrict.
func privileged(name string) user.Info {
	return &user.DefaultInfo{Name: name, Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated}}
}

// done is the result of a pass that has no decision to report, and needs no timer.
var done loop.Result
