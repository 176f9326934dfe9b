// Package rbac decides requests from a cluster's Roles and bindings, as kube-apiserver's
// RBAC authorizer does.
package rbac

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"oplab/internal/object"
	"oplab/internal/observe"
	"oplab/sim/internal/apiserver/registry"
)

// Authorizer decides for the cluster in the request's context.
var Authorizer = authorizer.AuthorizerFunc(func(ctx context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
	backend := registry.From(ctx)
	allowed, reason, rule := decide(backend, a)
	if t := backend.Trace; t != nil && t.Reached <= observe.Authorize {
		t.Reached, t.User, t.Groups, t.Verb, t.Subresource = observe.Authorize, a.GetUser().GetName(), a.GetUser().GetGroups(), a.GetVerb(), a.GetSubresource()
		t.Subject = object.Ref{Resource: schema.GroupResource{Group: a.GetAPIGroup(), Resource: a.GetResource()}, Namespace: a.GetNamespace(), Name: a.GetName()}
		t.Grant, t.Rule = strings.TrimPrefix(reason, allowedBy), rule
	}
	if allowed {
		return authorizer.DecisionAllow, reason, nil
	}
	return authorizer.DecisionNoOpinion, reason, nil
})

const allowedBy = "RBAC: allowed by "

// Allows reports whether any binding grants the request.
func Allows(cluster object.Reader, a authorizer.Attributes) (allowed bool, reason string) {
	allowed, reason, _ = decide(cluster, a)
	return allowed, reason
}

func decide(cluster object.Reader, a authorizer.Attributes) (allowed bool, reason string, rule *rbacv1.PolicyRule) {
	if slices.Contains(a.GetUser().GetGroups(), user.SystemPrivilegedGroup) {
		return true, "", nil
	}
	all, missing := grants(cluster, a.GetUser(), a.GetNamespace())
	for _, g := range all {
		if i := slices.IndexFunc(g.rules, func(rule rbacv1.PolicyRule) bool { return covers(rule, a) }); i >= 0 {
			return true, allowedBy + g.String(), new(g.rules[i])
		}
	}
	if missing != nil {
		reason = "RBAC: " + missing.Error()
	}
	return false, reason, nil
}

// Rules returns all that a user is granted in a namespace, or cluster-wide if it is empty.
// The error names the roles that the user is bound to but that do not exist.
func Rules(cluster object.Reader, who user.Info, namespace string) (granted []rbacv1.PolicyRule, err error) {
	all, err := grants(cluster, who, namespace)
	for _, g := range all {
		granted = append(granted, g.rules...)
	}
	return granted, err
}

// grant is what one binding gives to one of its subjects.
type grant struct {
	// namespace is empty for a ClusterRoleBinding.
	binding, namespace string
	role               rbacv1.RoleRef
	subject            rbacv1.Subject
	rules              []rbacv1.PolicyRule
}

func (g grant) String() string {
	kind, binding, subject := "ClusterRoleBinding", g.binding, g.subject.Name
	if g.namespace != "" {
		kind, binding = "RoleBinding", binding+"/"+g.namespace
	}
	if g.subject.Kind == rbacv1.ServiceAccountKind {
		subject += "/" + cmp.Or(g.subject.Namespace, g.namespace)
	}
	return fmt.Sprintf("%s %q of %s %q to %s %q", kind, binding, g.role.Kind, g.role.Name, g.subject.Kind, subject)
}

func grants(cluster object.Reader, who user.Info, namespace string) (all []grant, err error) {
	var missing []error
	gather := func(binding, namespace string, subjects []rbacv1.Subject, role rbacv1.RoleRef) {
		i := slices.IndexFunc(subjects, func(s rbacv1.Subject) bool { return names(s, namespace, who) })
		if i < 0 {
			return
		}
		rules, found := rulesOf(cluster, role, namespace)
		if all = append(all, grant{binding, namespace, role, subjects[i], rules}); !found {
			missing = append(missing, fmt.Errorf("%s.%s %q not found", strings.ToLower(role.Kind), rbacv1.GroupName, role.Name))
		}
	}
	for _, b := range object.List[rbacv1.ClusterRoleBinding](cluster, "") {
		gather(b.Name, "", b.Subjects, b.RoleRef)
	}
	if namespace != "" {
		for _, b := range object.List[rbacv1.RoleBinding](cluster, namespace) {
			gather(b.Name, namespace, b.Subjects, b.RoleRef)
		}
	}
	if len(missing) > 0 {
		err = utilerrors.NewAggregate(missing)
	}
	return all, err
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
