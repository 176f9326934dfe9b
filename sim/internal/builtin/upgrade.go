package builtin

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/component-helpers/auth/rbac/validation"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// Upgrade gives a cluster of an earlier release the default roles, bindings, ServiceAccounts and APIServices of this
// release, as a real API server does when it starts. It adds to a role, and takes nothing away. It does not bring back
// other objects that the user has deleted, such as a node. It fills in the fields that nodes and priority classes have
// gained, because their absence would look like a change by the user.
func Upgrade(l *loop.Loop) error {
	c := l.As(privileged(user.APIServerUser), "kube-apiserver")
	objects, err := DefaultObjects(c.Timestamp())
	if err != nil {
		return err
	}
	for _, obj := range objects {
		// Only the limits of a cluster can refuse these writes, and a full cluster must still open.
		switch obj := obj.(type) {
		case *corev1.Node:
			_ = addBetaLabels(c, obj)
		case *schedulingv1.PriorityClass:
			_ = addDescription(c, obj)
		case *rbacv1.ClusterRole, *rbacv1.ClusterRoleBinding, *rbacv1.Role, *corev1.ServiceAccount,
			*apiregistrationv1.APIService:
			_ = restore(c, obj)
		}
	}
	return nil
}

// restore creates a default object if it is missing, and adds to a ClusterRole the default rules that it lacks.
func restore(c *loop.Context, wanted metav1.Object) error {
	stored := c.Get(object.TypeOf(wanted).Resource.GroupResource(), wanted.GetNamespace(), wanted.GetName())
	if stored == nil {
		return c.Create(wanted)
	}
	wantedRole, isRole := wanted.(*rbacv1.ClusterRole)
	if !isRole {
		return nil
	}
	role := object.As[rbacv1.ClusterRole](stored).DeepCopy()
	count := len(role.Rules)
	for _, rule := range wantedRole.Rules {
		if covered, _ := validation.Covers(role.Rules, []rbacv1.PolicyRule{rule}); !covered {
			role.Rules = append(role.Rules, rule)
		}
	}
	if len(role.Rules) == count || role.Annotations[rbacv1.AutoUpdateAnnotationKey] == "false" {
		return nil
	}
	return c.Update(role)
}

// addBetaLabels gives a node the deprecated labels for its system and architecture, as a kubelet does when it starts.
func addBetaLabels(c *loop.Context, wanted *corev1.Node) error {
	node := object.Get[corev1.Node](c, "", wanted.Name).DeepCopy()
	if node == nil {
		return nil
	}
	for _, key := range []string{"beta.kubernetes.io/arch", "beta.kubernetes.io/os"} {
		metav1.SetMetaDataLabel(&node.ObjectMeta, key, wanted.Labels[key])
	}
	return c.Update(node)
}

// addDescription gives a default PriorityClass its description, unless it has one.
func addDescription(c *loop.Context, wanted *schedulingv1.PriorityClass) error {
	class := object.Get[schedulingv1.PriorityClass](c, "", wanted.Name).DeepCopy()
	if class == nil || class.Description != "" {
		return nil
	}
	class.Description = wanted.Description
	return c.Update(class)
}
