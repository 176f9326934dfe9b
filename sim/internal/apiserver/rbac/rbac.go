// Package rbac decides requests from a cluster's Roles and bindings, as kube-apiserver's
// RBAC authorizer does.
package rbac

import (
	"context"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"oplab/internal/object"
	"oplab/sim/internal/apiserver/registry"
)

// Authorizer decides for the cluster in the request's context.
var Authorizer = authorizer.AuthorizerFunc(func(ctx context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
	allowed, reason := Allows(registry.From(ctx), a)
	if allowed {
		return authorizer.DecisionAllow, reason, nil
	}
	return authorizer.DecisionNoOpinion, reason, nil
})

// Allows reports whether any binding grants the request. A refusal's reason names
// the roles that the user is bound to but that do not exist.
func Allows(cluster object.Reader, a authorizer.Attributes) (allowed bool, reason string) {
	if slices.Contains(a.GetUser().GetGroups(), user.SystemPrivilegedGroup) {
		return true, ""
	}
	var missing []error
	grants := func(subjects []rbacv1.Subject, role rbacv1.RoleRef, namespace string) bool {
		if !slices.ContainsFunc(subjects, func(s rbacv1.Subject) bool { return names(s, namespace, a.GetUser()) }) {
			return false
		}
		rules, found := rulesOf(cluster, role, namespace)
		if !found {
			missing = append(missing, fmt.Errorf("%s.%s %q not found", strings.ToLower(role.Kind), rbacv1.GroupName, role.Name))
		}
		return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool { return covers(rule, a) })
	}
	for _, b := range object.List[rbacv1.ClusterRoleBinding](cluster, "") {
		if grants(b.Subjects, b.RoleRef, "") {
			return true, ""
		}
	}
	if namespace := a.GetNamespace(); namespace != "" {
		for _, b := range object.List[rbacv1.RoleBinding](cluster, namespace) {
			if grants(b.Subjects, b.RoleRef, namespace) {
				return true, ""
			}
		}
	}
	if len(missing) > 0 {
		reason = "RBAC: " + utilerrors.NewAggregate(missing).Error()
	}
	return false, reason
}

func names(subject rbacv1.Subject, bindingNamespace string, who user.Info) bool {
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

func covers(rule rbacv1.PolicyRule, a authorizer.Attributes) bool {
	if !lists(rule.Verbs, a.GetVerb()) {
		return false
	}
	if !a.IsResourceRequest() {
		return slices.ContainsFunc(rule.NonResourceURLs, func(url string) bool {
			prefix, open := strings.CutSuffix(url, "*")
			return url == a.GetPath() || open && strings.HasPrefix(a.GetPath(), prefix)
		})
	}
	resourceListed := lists(rule.Resources, a.GetResource())
	if sub := a.GetSubresource(); sub != "" {
		resourceListed = lists(rule.Resources, a.GetResource()+"/"+sub) || lists(rule.Resources, "*/"+sub)
	}
	return resourceListed && lists(rule.APIGroups, a.GetAPIGroup()) &&
		(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, a.GetName()))
}

func lists(values []string, value string) bool {
	return slices.Contains(values, "*") || slices.Contains(values, value)
}
