package builtin

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/loop"
)

func extensionControllers() []*loop.Controller {
	return []*loop.Controller{
		apiRegistrationController(),
		apiAvailabilityController(),
		managed("endpointslicemirroring-controller", mirroringController()),
		managed("horizontal-pod-autoscaler", autoscalerController()),
	}
}

func extensionObjects() []metav1.Object { return builtInAPIServices() }
