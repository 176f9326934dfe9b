package cnpg

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// repair undoes changes to an object that the Cluster depends on, and reports whether there were any.
// For each kind it restores the same parts as createPostgresClusterObjects, and leaves the other parts alone.
func repair(c *loop.Context, db *cluster, stored *object.Object, wanted metav1.Object) (repaired bool, err error) {
	switch wanted := wanted.(type) {
	case *corev1.Service:
		if owner := stored.Controller(); owner == nil || owner.Kind != clusterKind.Kind || owner.Name != db.Name {
			return false, fmt.Errorf("refusing to reconcile service: %s, not owned by the cluster", stored.Name)
		}
		return change(c, object.As[corev1.Service](stored), func(service *corev1.Service) {
			addMetadata(service, wanted)
			service.Spec.Selector = wanted.Spec.Selector
			port := wanted.Spec.Ports[0]
			if len(service.Spec.Ports) > 0 {
				port.NodePort = service.Spec.Ports[0].NodePort // The API server assigns it.
			}
			service.Spec.Ports = []corev1.ServicePort{port}
		})
	case *policyv1.PodDisruptionBudget:
		return change(c, object.As[policyv1.PodDisruptionBudget](stored), func(budget *policyv1.PodDisruptionBudget) {
			addMetadata(budget, wanted)
			budget.Spec = wanted.Spec
		})
	case *corev1.ServiceAccount:
		return change(c, object.As[corev1.ServiceAccount](stored), func(account *corev1.ServiceAccount) {
			addMetadata(account, wanted)
		})
	case *rbacv1.Role:
		return change(c, object.As[rbacv1.Role](stored), func(role *rbacv1.Role) { role.Rules = wanted.Rules })
	case *corev1.ConfigMap:
		return change(c, object.As[corev1.ConfigMap](stored), func(queries *corev1.ConfigMap) {
			// A ConfigMap without the annotation is a user's own.
			if metav1.HasAnnotation(queries.ObjectMeta, annotationVersion) {
				queries.Data = wanted.Data
			}
		})
	}
	return false, nil
}

// repairInstance restores the labels and annotations of an instance's pod and claim. If role is not empty, the pod
// is labelled with it. It follows the two functions named ReconcileMetadata.
func repairInstance(c *loop.Context, db *cluster, i *instance, role string) error {
	if i.pod != nil {
		wanted := ownedBy(db, i.name, labels.Set{labelInstance: i.name, labelPodRole: "instance"})
		if role != "" {
			wanted.Labels[labelInstanceRole] = role
			wanted.Labels["role"] = role
		}
		if _, err := change(c, i.pod, func(pod *corev1.Pod) { addMetadata(pod, &wanted) }); err != nil {
			return err
		}
	}
	if !i.exists() {
		return nil
	}
	wanted := claimMetadata(db, i)
	if i.filled() {
		wanted.Annotations[annotationPVC] = "ready"
	}
	_, err := change(c, i.claim, func(claim *corev1.PersistentVolumeClaim) { addMetadata(claim, &wanted) })
	return err
}

// copyable is an API type, such as *corev1.Pod.
type copyable[T any] interface {
	metav1.Object
	DeepCopy() T
}

// change calls edit with a copy of an object. If that changes the copy, it sends the changes as a patch.
func change[T copyable[T]](c *loop.Context, current T, edit func(T)) (changed bool, err error) {
	next := current.DeepCopy()
	edit(next)
	if equality.Semantic.DeepEqual(current, next) {
		return false, nil
	}
	return true, c.Patch(current, next)
}

// addMetadata gives obj the labels and annotations of wanted, and keeps its others.
func addMetadata(obj, wanted metav1.Object) {
	obj.SetLabels(labels.Merge(obj.GetLabels(), wanted.GetLabels()))
	obj.SetAnnotations(labels.Merge(obj.GetAnnotations(), wanted.GetAnnotations()))
}
