// Package rbac authorizes requests by a cluster's roles and bindings, as kube-apiserver's RBAC authorizer does.
package rbac

import (
	"context"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/store"
)

// Authorizer authorizes a request for the cluster in the request's context, and records the result in the trace.
var Authorizer = authorizer.AuthorizerFunc(authorize)

func authorize(ctx context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
	backend := registry.From(ctx)
	allowed, reason, rule := decide(backend.Tree, a)
	if t := backend.Trace; t != nil && t.Reached <= observe.Authorize {
		t.Reached = observe.Authorize
		t.User = a.GetUser().GetName()
		t.Groups = a.GetUser().GetGroups()
		t.Verb = a.GetVerb()
		t.Subresource = a.GetSubresource()
		t.Subject = object.Ref{
			Resource:  schema.GroupResource{Group: a.GetAPIGroup(), Resource: a.GetResource()},
			Namespace: a.GetNamespace(),
			Name:      a.GetName(),
		}
		t.Grant = strings.TrimPrefix(reason, allowedBy)
		t.Rule = rule
	}
	if allowed {
		return authorizer.DecisionAllow, reason, nil
	}
	return authorizer.DecisionNoOpinion, reason, nil
}

const allowedBy = "RBAC: allowed by "

// Allows reports whether any binding grants the request, and why.
func Allows(cluster store.Tree, a authorizer.Attributes) (allowed bool, reason string) {
	allowed, reason, _ = decide(cluster, a)
	return allowed, reason
}

// Permits is like [Allows], but does not work out the reason.
func Permits(cluster store.Tree, a authorizer.Attributes) bool {
	_, rule := firstRule(cluster, a)
	return rule != nil || isPrivileged(a.GetUser())
}

func isPrivileged(who user.Info) bool {
	return slices.Contains(who.GetGroups(), user.SystemPrivilegedGroup)
}

func decide(cluster store.Tree, a authorizer.Attributes) (allowed bool, reason string, rule *rbacv1.PolicyRule) {
	if isPrivileged(a.GetUser()) {
		return true, "", nil
	}
	if g, rule := firstRule(cluster, a); rule != nil {
		return true, allowedBy + g.String(), new(*rule)
	}
	if _, missing := Rules(cluster, a.GetUser(), a.GetNamespace()); missing != nil {
		reason = "RBAC: " + missing.Error()
	}
	return false, reason, nil
}

// firstRule returns a nil rule if none covers the request.
func firstRule(cluster store.Tree, a authorizer.Attributes) (grant, *rbacv1.PolicyRule) {
	for g := range grants(cluster, a.GetUser(), a.GetNamespace()) {
		for i := range g.rules {
			if covers(g.rules[i], a) {
				return g, &g.rules[i]
			}
		}
	}
	return grant{}, nil
}

// Rules returns every rule that a user is granted in a namespace. An empty namespace means the whole cluster.
// The error names the roles that the user is bound to but that do not exist.
func Rules(cluster store.Tree, who user.Info, namespace string) (granted []rbacv1.PolicyRule, err error) {
	var missing []error
	for g := range grants(cluster, who, namespace) {
		granted = append(granted, g.rules...)
		if !g.roleExists {
			kind := strings.ToLower(g.role.Kind)
			missing = append(missing, fmt.Errorf("%s.%s %q not found", kind, rbacv1.GroupName, g.role.Name))
		}
	}
	if len(missing) > 0 {
		err = utilerrors.NewAggregate(missing)
	}
	return granted, err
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
