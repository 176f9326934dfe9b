package quota

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
)

// serviceMeter follows serviceEvaluator.
type serviceMeter struct{}

func (serviceMeter) decode(stored *object.Object) runtime.Object {
	return object.As[corev1.Service](stored)
}

func (serviceMeter) tracks(name corev1.ResourceName) bool {
	return name == corev1.ResourceServices || name == corev1.ResourceServicesNodePorts ||
		name == corev1.ResourceServicesLoadBalancers
}

func (serviceMeter) usage(obj runtime.Object, _ time.Time) corev1.ResourceList {
	spec := obj.(*corev1.Service).Spec
	usage := corev1.ResourceList{corev1.ResourceServices: number(1)}
	switch spec.Type {
	case corev1.ServiceTypeNodePort:
		usage[corev1.ResourceServicesNodePorts] = number(len(spec.Ports))
	case corev1.ServiceTypeLoadBalancer:
		nodePorts := 0
		for _, port := range spec.Ports {
			if port.NodePort != 0 || ptr.Deref(spec.AllocateLoadBalancerNodePorts, true) {
				nodePorts++
			}
		}
		usage[corev1.ResourceServicesNodePorts] = number(nodePorts)
		usage[corev1.ResourceServicesLoadBalancers] = number(1)
	}
	return usage
}

func (serviceMeter) inScope(runtime.Object, scope) bool     { return false }
func (serviceMeter) grows(update admission.Attributes) bool { return update.GetSubresource() == "" }
