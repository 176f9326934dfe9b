package rbac

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/component-helpers/auth/rbac/validation"

	"oplab/sim/internal/store"
)

// CheckEscalation refuses a role or a binding that grants permissions which the user does not have.
// A user who may use the verb escalate or bind is exempt. It follows ConfirmNoEscalation.
func CheckEscalation(cluster store.Tree, a admission.Attributes) error {
	var granted []rbacv1.PolicyRule
	var bound *rbacv1.RoleRef
	switch obj := a.GetObject().(type) {
	case *rbacv1.Role:
		granted = obj.Rules
	case *rbacv1.ClusterRole:
		granted = obj.Rules
		if obj.AggregationRule != nil { // An aggregated role could come to include any rule.
			granted = []rbacv1.PolicyRule{{Verbs: []string{"*"}, APIGroups: []string{"*"}, Resources: []string{"*"}}}
		}
	case *rbacv1.RoleBinding:
		bound = &obj.RoleRef
	case *rbacv1.ClusterRoleBinding:
		bound = &obj.RoleRef
	default:
		return nil
	}

	if old := a.GetOldObject(); old != nil && sameGrant(a.GetObject(), old) {
		return nil // The garbage collector must be able to change any object's owners and finalizers.
	}

	who := a.GetUserInfo()
	exemption := authorizer.AttributesRecord{
		User: who, ResourceRequest: true, APIGroup: rbacv1.GroupName, Namespace: a.GetNamespace(),
		Verb: "escalate", Resource: a.GetResource().Resource, Name: a.GetName(),
	}
	if bound != nil {
		exemption.Verb = "bind"
		exemption.Resource = strings.ToLower(bound.Kind) + "s"
		exemption.Name = bound.Name
	}
	if Permits(cluster, exemption) {
		return nil
	}
	if bound != nil {
		var found bool
		granted, found = rulesOf(cluster, *bound, a.GetNamespace())
		if !found {
			return apierrors.NewNotFound(rbacv1.Resource(strings.ToLower(bound.Kind)), bound.Name)
		}
	}
	held, _ := Rules(cluster, who, a.GetNamespace())
	covered, lacking := validation.Covers(held, granted)
	if covered {
		return nil
	}
	return apierrors.NewForbidden(a.GetResource().GroupResource(), a.GetName(), fmt.Errorf(
		"user %q (groups=%q) is attempting to grant RBAC permissions not currently held:\n%s",
		who.GetName(), who.GetGroups(), strings.Join(describe(lacking), "\n")))
}

func sameGrant(a, b runtime.Object) bool {
	a, b = a.DeepCopyObject(), b.DeepCopyObject()
	for _, obj := range []runtime.Object{a, b} {
		info := obj.(metav1.Object)
		info.SetOwnerReferences(nil)
		info.SetFinalizers(nil)
		info.SetManagedFields(nil)
		obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	}
	return equality.Semantic.DeepEqual(a, b)
}

// describe returns lines for an error message. It groups the verbs of single-verb rules by what the rules apply to.
func describe(rules []rbacv1.PolicyRule) (lines []string) {
	names := []string{"APIGroups", "Resources", "NonResourceURLs", "ResourceNames"}
	verbs := map[string][]string{}
	for _, rule := range rules {
		var target string
		for i, values := range [][]string{rule.APIGroups, rule.Resources, rule.NonResourceURLs, rule.ResourceNames} {
			if len(values) > 0 {
				target += fmt.Sprintf("%s:%q, ", names[i], values)
			}
		}
		verbs[target] = append(verbs[target], rule.Verbs...)
	}
	for _, target := range slices.Sorted(maps.Keys(verbs)) {
		lines = append(lines, fmt.Sprintf("{%sVerbs:%q}", target, verbs[target]))
	}
	return lines
}
