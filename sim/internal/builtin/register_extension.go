package builtin

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/loop"
)

func extensionControllers() []*loop.Controller { return nil }

func extensionObjects() []metav1.Object { return nil }
