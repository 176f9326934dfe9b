package rbac

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/store"
)

// binding is a RoleBinding or a ClusterRoleBinding, with its role's rules.
type binding struct {
	// namespace is empty for a ClusterRoleBinding.
	name, namespace string
	subjects        []rbacv1.Subject
	role            rbacv1.RoleRef
	rules           []rbacv1.PolicyRule
	roleExists      bool
}

// bindings holds every binding by its namespace. The ClusterRoleBindings are under "".
type bindings map[string][]binding

func bindingsIn(cluster store.Tree) bindings {
	all := bindings{}
	add := func(name, namespace string, subjects []rbacv1.Subject, role rbacv1.RoleRef) {
		rules, exists := rulesOf(cluster, role, namespace)
		all[namespace] = append(all[namespace], binding{name, namespace, subjects, role, rules, exists})
	}
	for _, b := range object.List[rbacv1.ClusterRoleBinding](cluster, "") {
		add(b.Name, "", b.Subjects, b.RoleRef)
	}
	for _, b := range object.List[rbacv1.RoleBinding](cluster, "") {
		add(b.Name, b.Namespace, b.Subjects, b.RoleRef)
	}
	return all
}

// grant is what one binding gives to one of its subjects.
type grant struct {
	*binding
	subject rbacv1.Subject
}

func (g grant) String() string {
	kind := "ClusterRoleBinding"
	binding := g.name
	subject := g.subject.Name
	if g.namespace != "" {
		kind = "RoleBinding"
		binding += "/" + g.namespace
	}
	if g.subject.Kind == rbacv1.ServiceAccountKind {
		subject += "/" + cmp.Or(g.subject.Namespace, g.namespace)
	}
	return fmt.Sprintf("%s %q of %s %q to %s %q", kind, binding, g.role.Kind, g.role.Name, g.subject.Kind, subject)
}

// grants returns what a user is granted in a namespace. The grants of ClusterRoleBindings come first.
func grants(cluster store.Tree, who user.Info, namespace string) iter.Seq[grant] {
	all := *store.Summarize(cluster, store.Roles, bindingsIn)
	return func(yield func(grant) bool) {
		for _, scope := range slices.Compact([]string{"", namespace}) {
			inScope := all[scope]
			for i := range inScope {
				b := &inScope[i]
				at := slices.IndexFunc(b.subjects, func(s rbacv1.Subject) bool { return appliesTo(s, scope, who) })
				if at >= 0 && !yield(grant{b, b.subjects[at]}) {
					return
				}
			}
		}
	}
}

func appliesTo(subject rbacv1.Subject, bindingNamespace string, who user.Info) bool {
	switch subject.Kind {
	case rbacv1.UserKind:
		return subject.Name == who.GetName()
	case rbacv1.GroupKind:
		return slices.Contains(who.GetGroups(), subject.Name)
	case rbacv1.ServiceAccountKind:
		if subject.Namespace == "" {
			subject.Namespace = bindingNamespace
		}
		return serviceaccount.MatchesUsername(subject.Namespace, subject.Name, who.GetName())
	}
	return false
}

func rulesOf(cluster object.Reader, ref rbacv1.RoleRef, namespace string) ([]rbacv1.PolicyRule, bool) {
	if ref.Kind == "Role" {
		if role := object.Get[rbacv1.Role](cluster, namespace, ref.Name); role != nil {
			return role.Rules, true
		}
	} else if role := object.Get[rbacv1.ClusterRole](cluster, "", ref.Name); role != nil {
		return role.Rules, true
	}
	return nil, false
}
