package validate

import (
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Role follows ValidateRole.
func Role(f Field, role, _ *rbacv1.Role) { policyRules(f.child("rules"), role.Rules, true) }

// ClusterRole follows ValidateClusterRole.
func ClusterRole(f Field, role, _ *rbacv1.ClusterRole) {
	policyRules(f.child("rules"), role.Rules, false)
	if role.AggregationRule == nil {
		return
	}
	at := f.child("aggregationRule", "clusterRoleSelectors")
	selectors := role.AggregationRule.ClusterRoleSelectors
	at.need(len(selectors) > 0, "at least one clusterRoleSelector required if aggregationRule is non-nil")
	for i, selector := range selectors {
		at.index(i).selector(&selector)
		_, err := metav1.LabelSelectorAsSelector(&selector)
		at.index(i).invalidIf(err != nil, nil, "invalid label selector.")
	}
}

func policyRules(f Field, rules []rbacv1.PolicyRule, namespaced bool) {
	for i, rule := range rules {
		at := f.index(i)
		at.child("verbs").need(len(rule.Verbs) > 0, "verbs must contain at least one value")
		if urls := rule.NonResourceURLs; len(urls) > 0 {
			at.child("nonResourceURLs").invalidIf(namespaced, urls,
				"namespaced rules cannot apply to non-resource URLs")
			hasResources := len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0
			at.child("nonResourceURLs").invalidIf(hasResources, urls,
				"rules cannot apply to both regular resources and non-resource URLs")
			continue
		}
		at.child("apiGroups").need(len(rule.APIGroups) > 0, "resource rules must supply at least one api group")
		at.child("resources").need(len(rule.Resources) > 0, "resource rules must supply at least one resource")
	}
}

// RoleBinding follows ValidateRoleBinding and its update.
func RoleBinding(f Field, b, old *rbacv1.RoleBinding) {
	binding(f, b.RoleRef, b.Subjects, true)
	if old != nil {
		f.child("roleRef").immutable(b.RoleRef, old.RoleRef)
	}
}

// ClusterRoleBinding follows ValidateClusterRoleBinding and its update.
func ClusterRoleBinding(f Field, b, old *rbacv1.ClusterRoleBinding) {
	binding(f, b.RoleRef, b.Subjects, false)
	if old != nil {
		f.child("roleRef").immutable(b.RoleRef, old.RoleRef)
	}
}

func binding(f Field, role rbacv1.RoleRef, subjects []rbacv1.Subject, namespaced bool) {
	oneOf(f.child("roleRef", "apiGroup"), role.APIGroup, rbacv1.GroupName)
	if namespaced {
		oneOf(f.child("roleRef", "kind"), role.Kind, "Role", "ClusterRole")
	} else {
		oneOf(f.child("roleRef", "kind"), role.Kind, "ClusterRole")
	}
	f.child("roleRef", "name").required(content.IsPathSegmentName, role.Name)
	for i, subject := range subjects {
		at := f.child("subjects").index(i)
		at.child("name").need(subject.Name != "")
		if subject.Kind == rbacv1.ServiceAccountKind {
			at.child("name").optional(dnsSubdomain, subject.Name)
			oneOf(at.child("apiGroup"), subject.APIGroup, "")
			at.child("namespace").need(namespaced || subject.Namespace != "")
		} else if oneOf(at.child("kind"), subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind) {
			oneOf(at.child("apiGroup"), subject.APIGroup, rbacv1.GroupName)
		}
	}
}
