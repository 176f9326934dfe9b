package olm

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

const (
	finalizer      = "operators.coreos.com/csv-cleanup"
	installTimeout = 5 * time.Minute
)

// transition is a move to a phase. The zero value means that the phase stays the same.
type transition struct{ phase, reason, message string }

// reconcileCSV moves a ClusterServiceVersion to its next phase. If its Deployment is missing, the phases start again.
// This is why an operator that OLM installed comes back when its Deployment is deleted.
func reconcileCSV(c *loop.Context, v *csv) (loop.Result, error) {
	switch {
	case v.Labels[labelCopiedFrom] != "":
		// A copy is only for users to read. The reconcile of the original updates it.
		return loop.Result{}, nil
	case v.DeletionTimestamp != nil:
		return loop.Result{}, cleanUp(c, v)
	case v.Status.Phase == deleting:
		// A newer version has replaced this one.
		return kit.Act("the new version", "both", "remove 1", "delete "+v.Name, "removed "+v.Name, c.Delete(v))
	}
	if added, err := kit.SetFinalizer(c, v, finalizer, true); added {
		return loop.Result{}, err
	}
	targets, move := membership(c, v)
	var err error
	if move == (transition{}) {
		if changed, err := annotateGroup(c, v, targets); changed {
			return loop.Result{}, err
		}
		if move, err = advance(c, v); err != nil {
			return loop.Result{}, err
		}
	}

	status := v.Status
	if move == (transition{}) || move == (transition{status.Phase, status.Reason, status.Message}) {
		// The status stays the same, so only the copies in other namespaces may need a change.
		result := kit.Wait(succeeded, status.Phase)
		switch status.Phase {
		case installing:
			result.RequeueAfter = status.LastTransitionTime.Add(installTimeout).Sub(c.Now())
		case succeeded:
			result = kit.NothingToDo(succeeded, succeeded)
		}
		return result, copyInto(c, v, targets)
	}
	next := new(*v)
	next.Status.Phase = move.phase
	next.Status.Reason = move.reason
	next.Status.Message = move.message
	if move.phase != status.Phase {
		next.Status.LastTransitionTime = c.Timestamp()
	}
	if err := c.Patch(v, next, "status"); err != nil {
		return loop.Result{}, err
	}
	if move.phase == failed {
		c.Warn(v, move.reason, "%s", move.message)
	} else {
		c.Event(v, move.reason, "%s", move.message)
	}
	if status.Phase == installReady && move.phase == installing {
		const did = "installed the operator's Deployment"
		return kit.Act("its operator", "none", "install", "create Deployment", did, nil)
	}
	return kit.Wait(succeeded, move.phase), nil
}

// advance returns the next transition. In the phase InstallReady, it also installs the operator.
func advance(c *loop.Context, v *csv) (transition, error) {
	status := v.Status
	for _, other := range object.List[csv](c, v.Namespace) {
		switch {
		case other.Spec.Replaces != v.Name || other.Labels[labelCopiedFrom] != "":
			// The other ClusterServiceVersion does not replace this one.
		case status.Phase == replacing && other.Status.Phase == succeeded:
			const message = "has been replaced by a newer ClusterServiceVersion that has successfully installed."
			return transition{deleting, "Replaced", message}, nil
		default:
			return transition{replacing, "BeingReplaced", "being replaced by csv: " + other.Name}, nil
		}
	}

	met := requirementsMet(c, v)
	unhealthy := firstUnhealthy(c, v)
	switch {
	case status.Phase == "":
		return transition{pending, "RequirementsUnknown", "requirements not yet checked"}, nil
	case status.Phase == pending && met:
		return transition{installReady, "AllRequirementsMet", "all requirements found, attempting install"}, nil
	case status.Phase == succeeded && !met:
		return transition{failed, "RequirementsNotMet", "requirements no longer met"}, nil
	case !met:
		return transition{pending, "RequirementsNotMet", "one or more requirements couldn't be found"}, nil
	case status.Phase == installReady:
		const message = "waiting for install components to report healthy"
		return transition{installing, "InstallSucceeded", message}, install(c, v)
	case status.Phase == installing && unhealthy == "":
		return transition{succeeded, "InstallSucceeded", "install strategy completed with no errors"}, nil
	case status.Phase == installing && strings.Contains(unhealthy, "missing"):
		return transition{pending, "NeedsReinstall", unhealthy}, nil
	case status.Phase == installing && c.Now().Sub(status.LastTransitionTime.Time) >= installTimeout:
		return transition{failed, "InstallCheckFailed", "install timeout"}, nil
	case status.Phase == installing:
		return transition{installing, "InstallWaiting", unhealthy}, nil
	case status.Phase == succeeded && unhealthy != "":
		return transition{failed, "ComponentUnhealthy", unhealthy}, nil
	case status.Phase == succeeded:
		return transition{}, nil
	}
	return transition{pending, "NeedsReinstall", unhealthy}, nil
}

// requirementsMet reports whether the CRDs, the ServiceAccounts and their permissions exist.
func requirementsMet(c *loop.Context, v *csv) bool {
	for _, owned := range v.Spec.CRDs.Owned {
		if c.Get(object.ResourceOf[apiextensionsv1.CustomResourceDefinition](), "", owned.Name) == nil {
			return false
		}
	}
	for _, grant := range slices.Concat(v.Spec.Install.Spec.Permissions, v.Spec.Install.Spec.ClusterPermissions) {
		if object.Get[corev1.ServiceAccount](c, v.Namespace, grant.Account) == nil {
			return false
		}
		for _, rule := range grant.Rules {
			// The check uses the first verb and resource of each rule that covers a whole resource.
			incomplete := len(rule.Verbs) == 0 || len(rule.APIGroups) == 0 || len(rule.Resources) == 0
			if incomplete || len(rule.ResourceNames) > 0 {
				continue
			}
			if !c.Permits(authorizer.AttributesRecord{
				User: loop.ServiceAccount(v.Namespace, grant.Account), ResourceRequest: true, Namespace: v.Namespace,
				Verb: rule.Verbs[0], APIGroup: rule.APIGroups[0], Resource: rule.Resources[0],
			}) {
				return false
			}
		}
	}
	return true
}

// firstUnhealthy returns a message about the first Deployment that is missing or unavailable, or "" if there is none.
func firstUnhealthy(c *loop.Context, v *csv) string {
	for _, wanted := range v.Spec.Install.Spec.Deployments {
		switch d := object.Get[appsv1.Deployment](c, v.Namespace, wanted.Name); {
		case d == nil:
			return "installing: missing deployment with name=" + wanted.Name
		case !kit.RolledOut(d):
			return fmt.Sprintf("installing: waiting for deployment %s to become ready: deployment %[1]q not "+
				"available: Deployment does not have minimum availability.", d.Name)
		}
	}
	return ""
}
