package admit

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apiserver/pkg/admission"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

// runMutatingPlugins runs the built-in plugins that add fields to an object. A second run adds nothing more.
func runMutatingPlugins(backend *registry.Backend, a admission.Attributes) error {
	if old, isPod := a.GetOldObject().(*corev1.Pod); isPod && isWhole(a, admission.Update) {
		spec := &a.GetObject().(*corev1.Pod).Spec
		keepPriority(spec, &old.Spec)
		tolerateNodeFailures(spec)
	}
	if a.GetOperation() != admission.Create {
		return nil
	}
	switch obj := a.GetObject().(type) {
	case *corev1.Pod:
		return forbid(a, admitPod(backend, obj))
	case *corev1.Binding:
		copyTopology(backend, obj.Target.Name, &obj.ObjectMeta)
	case *corev1.PersistentVolumeClaim:
		defaultStorageClass(backend, obj)
		protect(obj, "kubernetes.io/pvc-protection")
	case *corev1.PersistentVolume:
		protect(obj, "kubernetes.io/pv-protection")
	case *networkingv1.Ingress:
		defaultIngressClass(backend, obj)
	}
	return nil
}

// runValidatingPlugins runs the built-in plugins that come before the policies, in kube-apiserver's order.
func runValidatingPlugins(ctx context.Context, backend *registry.Backend, a admission.Attributes) error {
	isNew := isWhole(a, admission.Create)
	isUpdate := isWhole(a, admission.Update)
	var limitErr, err error
	switch obj := a.GetObject().(type) {
	case *corev1.Pod:
		if isNew || a.GetSubresource() == "resize" {
			limitErr = checkLimitRanges(backend, obj)
		}
		if isNew {
			err = checkOverhead(backend, &obj.Spec)
		}
		if old, isPod := a.GetOldObject().(*corev1.Pod); isPod && a.GetSubresource() == "resize" {
			err = checkPodResize(backend, obj, old)
		}
	case *corev1.PersistentVolumeClaim:
		if isNew || isUpdate {
			limitErr = checkLimitRanges(backend, obj)
		}
		if isUpdate {
			err = checkResize(backend, obj, a.GetOldObject().(*corev1.PersistentVolumeClaim))
		}
	case *corev1.ResourceQuota, *corev1.LimitRange:
		if isNew {
			err = checkCount(backend, a)
		}
	case *schedulingv1.PriorityClass:
		err = checkOneDefault(backend, obj, isNew)
	}
	// LimitRanger comes before PodSecurity, and the other plugins come after it.
	if limitErr != nil {
		return forbid(a, limitErr)
	}
	if err := checkPodSecurity(ctx, a); err != nil {
		return err
	}
	if err != nil {
		return forbid(a, err)
	}
	return checkCertificates(backend, a)
}

// maxPerNamespace is the lab's own limit on quotas, and on LimitRanges. Each new pod is compared with all of them.
const maxPerNamespace = 20

func checkCount(cluster object.Reader, a admission.Attributes) error {
	resource := a.GetResource().GroupResource()
	if len(cluster.List(resource, a.GetNamespace())) < maxPerNamespace {
		return nil
	}
	return fmt.Errorf("exceeded quota: oplab, because a namespace may have at most %d %s", maxPerNamespace, resource)
}

// isWhole reports whether a request is an operation on the object itself, and not on a subresource.
func isWhole(a admission.Attributes, operation admission.Operation) bool {
	return a.GetOperation() == operation && a.GetSubresource() == ""
}

// forbid turns a plugin's error into the response. It returns nil if err is nil.
func forbid(a admission.Attributes, err error) error {
	if err == nil {
		return nil
	}
	return admission.NewForbidden(a, err)
}
