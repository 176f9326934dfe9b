package builtin

import "oplab/sim/internal/loop"

// admissionControllers returns the controllers that keep the status of quotas and of admission policies.
func admissionControllers() []*loop.Controller {
	return []*loop.Controller{
		managed("resourcequota-controller", quotaController()),
		managed("resourcequota-controller", quotaReplenisher()),
		managed("validatingadmissionpolicy-status-controller", policyStatusController()),
	}
}
