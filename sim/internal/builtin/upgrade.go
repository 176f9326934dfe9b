package builtin

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/component-helpers/auth/rbac/validation"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// Upgrade gives a cluster of an earlier release the default roles, bindings, ServiceAccounts and APIServices of this
// release, as a real API server does when it starts. It adds to a role, and takes nothing away. It does not bring back
// other objects that the user has deleted, such as a node.
func Upgrade(l *loop.Loop) error {
	c := l.As(privileged(user.APIServerUser), "kube-apiserver")
	objects, err := DefaultObjects(c.Timestamp())
	if err != nil {
		return err
	}
	for _, obj := range objects {
		switch obj.(type) {
		case *rbacv1.ClusterRole, *rbacv1.ClusterRoleBinding, *rbacv1.Role, *corev1.ServiceAccount,
			*apiregistrationv1.APIService:
			// Only the limits of a cluster can refuse this write, and a full cluster must still open.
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
