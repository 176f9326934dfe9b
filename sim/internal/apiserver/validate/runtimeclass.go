package validate

import (
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
)

// RuntimeClass follows ValidateRuntimeClass and its update.
func RuntimeClass(f Field, class, old *nodev1.RuntimeClass) {
	f.child("handler").required(dnsLabel, class.Handler)
	if class.Overhead != nil {
		resources(f.child("overhead"), corev1.ResourceRequirements{Limits: class.Overhead.PodFixed})
	}
	if class.Scheduling != nil {
		f.child("scheduling", "nodeSelector").labels(class.Scheduling.NodeSelector)
		tolerations(f.child("scheduling", "tolerations"), class.Scheduling.Tolerations)
	}
	if old != nil {
		f.child("handler").declaredImmutable(class.Handler, old.Handler)
	}
}
