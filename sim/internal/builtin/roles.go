package builtin

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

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
func aggregateRole(c *loop.Context, key loop.Key) (loop.Result, error) {
	role := object.Get[rbacv1.ClusterRole](c, "", key.Name)
	if role == nil || role.AggregationRule == nil {
		return done, nil
	}
	next := role.DeepCopy()
	next.Rules = nil
	for _, selector := range role.AggregationRule.ClusterRoleSelectors {
		for _, part := range object.Where[rbacv1.ClusterRole](c, "", object.Matching(object.Selector(&selector))) {
			for _, rule := range part.Rules {
				isSame := func(other rbacv1.PolicyRule) bool { return sameRule(other, rule) }
				if part.Name != role.Name && !slices.ContainsFunc(next.Rules, isSame) {
					next.Rules = append(next.Rules, rule)
				}
			}
		}
	}
	return done, c.Patch(role, next)
}

func sameRule(a, b rbacv1.PolicyRule) bool {
	return slices.Equal(a.Verbs, b.Verbs) &&
		slices.Equal(a.APIGroups, b.APIGroups) &&
		slices.Equal(a.Resources, b.Resources) &&
		slices.Equal(a.ResourceNames, b.ResourceNames) &&
		slices.Equal(a.NonResourceURLs, b.NonResourceURLs)
}
