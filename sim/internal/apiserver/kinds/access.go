package kinds

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"oplab/sim/internal/apiserver/validate"
)

var serviceAccounts = kind[corev1.ServiceAccount]{
	shortNames: []string{"sa"}, returnsDeleted: true,
	columns: []column[corev1.ServiceAccount]{age[corev1.ServiceAccount]()},
	extend:  func(b *builder) { b.subresource("token", tokenRequestKind, tokenRequests{}, "create") },
}

var roles = kind[rbacv1.Role]{
	validName: pathSegment, createsOnUpdate: true, validate: validate.Role,
	columns: []column[rbacv1.Role]{createdAt[rbacv1.Role]()},
}

var clusterRoles = kind[rbacv1.ClusterRole]{
	clusterScoped: true, validName: pathSegment, createsOnUpdate: true, validate: validate.ClusterRole,
	columns: []column[rbacv1.ClusterRole]{createdAt[rbacv1.ClusterRole]()},
}

var roleBindings = bindingKind(false, validate.RoleBinding,
	func(b *rbacv1.RoleBinding) (*rbacv1.RoleRef, []rbacv1.Subject) { return &b.RoleRef, b.Subjects })

var clusterRoleBindings = bindingKind(true, validate.ClusterRoleBinding,
	func(b *rbacv1.ClusterRoleBinding) (*rbacv1.RoleRef, []rbacv1.Subject) { return &b.RoleRef, b.Subjects })

func bindingKind[T any](
	clusterScoped bool, check func(validate.Field, *T, *T), parts func(*T) (*rbacv1.RoleRef, []rbacv1.Subject),
) kind[T] {
	role := func(b *T) rbacv1.RoleRef {
		ref, _ := parts(b)
		return *ref
	}
	subjectsOf := func(kind string) func(*T) any {
		return func(b *T) any {
			var names []string
			_, subjects := parts(b)
			for _, subject := range subjects {
				if subject.Kind == kind && kind == rbacv1.ServiceAccountKind {
					names = append(names, subject.Namespace+"/"+subject.Name)
				} else if subject.Kind == kind {
					names = append(names, subject.Name)
				}
			}
			return strings.Join(names, ", ")
		}
	}
	return kind[T]{
		clusterScoped: clusterScoped, validName: pathSegment, createsOnUpdate: true,
		defaults: func(b *T) {
			ref, subjects := parts(b)
			orDefault(&ref.APIGroup, rbacv1.GroupName)
			for i := range subjects {
				if subjects[i].Kind == rbacv1.UserKind || subjects[i].Kind == rbacv1.GroupKind {
					orDefault(&subjects[i].APIGroup, rbacv1.GroupName)
				}
			}
		},
		validate: check,
		columns: []column[T]{
			col("Role", func(b *T) any { return role(b).Kind + "/" + role(b).Name }),
			age[T](),
			wide("Users", subjectsOf(rbacv1.UserKind)),
			wide("Groups", subjectsOf(rbacv1.GroupKind)),
			wide("ServiceAccounts", subjectsOf(rbacv1.ServiceAccountKind)),
		},
	}
}

// pathSegment allows any name that fits in a URL, such as system:node.
func pathSegment(name string, prefix bool) []string {
	if prefix {
		return content.IsPathSegmentPrefix(name)
	}
	return content.IsPathSegmentName(name)
}
