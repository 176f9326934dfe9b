package builtin

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

func roleAggregator() *loop.Controller {
	aggregatedRoles := func(cluster object.Reader, _ *object.Object) []loop.Key {
		return loop.KeysOf(cluster, "", func(role *rbacv1.ClusterRole) bool { return role.AggregationRule != nil })
	}
	return &loop.Controller{
		Name:      "clusterrole-aggregation",
		Reconcile: aggregateRole,
		Watches:   []loop.Watch{loop.Watching[rbacv1.ClusterRole](aggregatedRoles)},
	}
}

// aggregateRole gives a ClusterRole the rules of all the ClusterRoles that its selectors match.
// It uses server-side apply, so a later apply that has rules of its own gets a conflict.
func aggregateRole(c *loop.Context, key loop.Key) (loop.Result, error) {
	role := object.Get[rbacv1.ClusterRole](c, "", key.Name)
	if role == nil || role.AggregationRule == nil {
		return done, nil
	}
	var rules []rbacv1.PolicyRule
	for _, selector := range role.AggregationRule.ClusterRoleSelectors {
		for _, part := range object.Where[rbacv1.ClusterRole](c, "", object.Matching(object.Selector(&selector))) {
			for _, rule := range part.Rules {
				isSame := func(other rbacv1.PolicyRule) bool { return sameRule(other, rule) }
				if part.Name != role.Name && !slices.ContainsFunc(rules, isSame) {
					rules = append(rules, rule)
				}
			}
		}
	}
	if slices.EqualFunc(rules, role.Rules, sameRule) {
		return done, nil
	}
	// A Go ClusterRole cannot leave its rules out, which is how an apply gives them up.
	applied := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: role.Name}, Rules: rules}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(applied)
	if err != nil {
		return done, err
	}
	if len(rules) == 0 {
		delete(fields, "rules")
	}
	partial := &unstructured.Unstructured{Object: fields}
	partial.SetGroupVersionKind(object.TypeOf(role).Kind)
	return done, c.Apply(partial, "clusterrole-aggregation-controller")
}

func sameRule(a, b rbacv1.PolicyRule) bool {
	return slices.Equal(a.Verbs, b.Verbs) &&
		slices.Equal(a.APIGroups, b.APIGroups) &&
		slices.Equal(a.Resources, b.Resources) &&
		slices.Equal(a.ResourceNames, b.ResourceNames) &&
		slices.Equal(a.NonResourceURLs, b.NonResourceURLs)
}
