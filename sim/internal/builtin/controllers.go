// Package builtin is the control plane and the nodes: the controllers that every cluster has.
// Each follows the upstream controller that its comment names, and is an ordinary [loop.Reconciler].
package builtin

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"

	"oplab/sim/internal/loop"
)

// Controllers returns the built-in controllers. Those woken by the same write run in this order.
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
		managed("node-controller", nodeController()),
	}
}

// managed runs a controller as kube-controller-manager does: under a ServiceAccount of its own.
func managed(account string, c *loop.Controller) *loop.Controller {
	c.User, c.Agent = loop.ServiceAccount(metav1.NamespaceSystem, account), "kube-controller-manager"
	if c.Component == "" {
		c.Component = account
	}
	return c
}

// privileged returns a user that RBAC does not restrict.
func privileged(name string) user.Info {
	return &user.DefaultInfo{Name: name, Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated}}
}

// done is the result of a pass with nothing to report.
var done loop.Result
