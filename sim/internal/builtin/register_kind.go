package builtin

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/loop"
)

func kindControllers() []*loop.Controller {
	return []*loop.Controller{
		managed("replication-controller", replicationController()),
		managed("certificate-controller", certificateSigner()),
		managed("certificate-controller", certificateCleaner()),
	}
}

func kindObjects() []metav1.Object { return nil }
