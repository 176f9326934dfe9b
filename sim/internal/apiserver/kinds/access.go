package kinds

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var serviceAccounts = kind[corev1.ServiceAccount]{
	shortNames: []string{"sa"}, returnsDeleted: true,
	columns: []column[corev1.ServiceAccount]{age[corev1.ServiceAccount]()},
	extend:  func(b *builder) { b.subresource("token", tokenRequestKind, tokenRequests{}, "create") },
}

var roles = kind[rbacv1.Role]{
	validName: pathSegment, createsOnUpdate: true,
	columns: []column[rbacv1.Role]{createdAt[rbacv1.Role]()},
}

var clusterRoles = kind[rbacv1.ClusterRole]{
	clusterScoped: true, validName: pathSegment, createsOnUpdate: true,
	columns: []column[rbacv1.ClusterRole]{createdAt[rbacv1.ClusterRole]()},
}

var roleBindings = bindingKind(false, func(b *rbacv1.RoleBinding) (*rbacv1.RoleRef, []rbacv1.Subject) {
	return &b.RoleRef, b.Subjects
})

var clusterRoleBindings = bindingKind(true, func(b *rbacv1.ClusterRoleBinding) (*rbacv1.RoleRef, []rbacv1.Subject) {
	return &b.RoleRef, b.Subjects
})

func bindingKind[T any](clusterScoped bool, parts func(*T) (*rbacv1.RoleRef, []rbacv1.Subject)) kind[T] {
	role := func(b *T) rbacv1.RoleRef {
		ref, _ := parts(b)
		return *ref
	}
	return kind[T]{
		clusterScoped: clusterScoped, validName: pathSegment, createsOnUpdate: true,
		defaults: func(b *T) {
			ref, subjects := parts(b)
			orDefault(&ref.APIGroup, rbacv1.GroupName)
			for i := range subjects {
				if subjects[i].Kind != rbacv1.ServiceAccountKind {
					orDefault(&subjects[i].APIGroup, rbacv1.GroupName)
				}
			}
		},
		validateUpdate: func(b, old *T) field.ErrorList {
			if role(b) != role(old) {
				return field.ErrorList{field.Invalid(field.NewPath("roleRef"), role(b), "cannot change roleRef")}
			}
			return nil
		},
		columns: []column[T]{col("Role", func(b *T) any { return role(b).Kind + "/" + role(b).Name }), age[T]()},
	}
}

// pathSegment allows any name that fits in a URL, such as system:node.
func pathSegment(name string, prefix bool) []string {
	if prefix {
		return content.IsPathSegmentPrefix(name)
	}
	return content.IsPathSegmentName(name)
}
