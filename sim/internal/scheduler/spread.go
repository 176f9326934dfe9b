package scheduler

import (
	"maps"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
)

// constraint is a topology spread constraint, with the number of selected pods in each domain.
// This file follows the PodTopologySpread plugin.
type constraint struct {
	corev1.TopologySpreadConstraint
	namespace string
	selector  labels.Selector
	// eligible holds the nodes whose pods are counted, and counts has an entry for each of their domains.
	eligible map[*node]bool
	counts   map[string]int
	// fewest caches the lowest count. It is nil after a count has changed.
	fewest *int
}

// defaultConstraints apply to a pod that has no constraint of its own. They are why a workload's pods spread out.
var defaultConstraints = []corev1.TopologySpreadConstraint{
	{TopologyKey: corev1.LabelHostname, MaxSkew: 3, WhenUnsatisfiable: corev1.ScheduleAnyway},
	{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5, WhenUnsatisfiable: corev1.ScheduleAnyway},
}

// constraintsOf returns the pod's own constraints that have an action. No pods have been counted yet.
func constraintsOf(c *cycle, action corev1.UnsatisfiableConstraintAction) (constraints []*constraint) {
	for _, spec := range c.decoded.Spec.TopologySpreadConstraints {
		if spec.WhenUnsatisfiable == action {
			selector := selectorFor(c.decoded, spec.LabelSelector, spec.MatchLabelKeys, nil)
			constraints = append(constraints, newConstraint(c, spec, selector))
		}
	}
	for _, n := range c.nodes {
		if hasAllKeys(n, constraints) {
			includeNode(c, n, constraints)
		}
	}
	return constraints
}

// defaultConstraintsOf returns nothing if the pod belongs to no Service, ReplicaSet or StatefulSet.
func defaultConstraintsOf(c *cycle) (constraints []*constraint) {
	selector := siblingSelector(c.cluster, c.pod)
	if selector.Empty() {
		return nil
	}
	for _, spec := range defaultConstraints {
		constraints = append(constraints, newConstraint(c, spec, selector))
	}
	for _, n := range c.nodes {
		includeNode(c, n, constraints)
	}
	return constraints
}

// siblingSelector selects the pods that have the same Services and the same controller. It follows DefaultSelector.
func siblingSelector(cluster object.Reader, pod *Pod) labels.Selector {
	shared := labels.Set{}
	for _, service := range object.List[corev1.Service](cluster, pod.Namespace) {
		if labels.SelectorFromValidatedSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) {
			maps.Copy(shared, service.Spec.Selector)
		}
	}
	var ofController *metav1.LabelSelector
	switch ref := ptr.Deref(pod.Controller(), metav1.OwnerReference{}); ref.Kind {
	case "ReplicationController":
		if rc := object.Get[corev1.ReplicationController](cluster, pod.Namespace, ref.Name); rc != nil {
			maps.Copy(shared, rc.Spec.Selector)
		}
	case "ReplicaSet":
		if rs := object.Get[appsv1.ReplicaSet](cluster, pod.Namespace, ref.Name); rs != nil {
			ofController = rs.Spec.Selector
		}
	case "StatefulSet":
		if set := object.Get[appsv1.StatefulSet](cluster, pod.Namespace, ref.Name); set != nil {
			ofController = set.Spec.Selector
		}
	}
	requirements, _ := object.Selector(ofController).Requirements()
	return labels.SelectorFromValidatedSet(shared).Add(requirements...)
}

func newConstraint(c *cycle, spec corev1.TopologySpreadConstraint, selector labels.Selector) *constraint {
	return &constraint{
		TopologySpreadConstraint: spec,
		namespace:                c.pod.Namespace,
		selector:                 selector,
		eligible:                 map[*node]bool{},
		counts:                   map[string]int{},
	}
}

func hasAllKeys(n *node, constraints []*constraint) bool {
	lacksKey := func(s *constraint) bool { return !labels.Set(n.Labels).Has(s.TopologyKey) }
	return !slices.ContainsFunc(constraints, lacksKey)
}

// includeNode makes a node eligible for each constraint whose policies allow that. By default, a node that the pod's
// node affinity excludes is not eligible, but a node whose taints the pod does not tolerate is.
func includeNode(c *cycle, n *node, constraints []*constraint) {
	const honor, ignore = corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore
	for _, s := range constraints {
		if ptr.Deref(s.NodeAffinityPolicy, honor) == honor && !filterNodeAffinity(c, n).fits() {
			continue
		}
		if ptr.Deref(s.NodeTaintsPolicy, ignore) == honor && !ToleratesNode(c.decoded, n.Node) {
			continue
		}
		s.eligible[n] = true
		s.counts[n.Labels[s.TopologyKey]] = 0
	}
}

func (s *constraint) count(other *Pod, n *node, change int) {
	if other.Deleting || other.Namespace != s.namespace || !s.eligible[n] || s.selector.Empty() {
		return
	}
	if s.selector.Matches(labels.Set(other.Labels)) {
		s.counts[n.Labels[s.TopologyKey]] += change
		s.fewest = nil
	}
}

// minimum returns the count that the skew is measured from. It is zero while there are fewer domains than minDomains.
func (s *constraint) minimum() int {
	if len(s.counts) < max(1, int(ptr.Deref(s.MinDomains, 1))) {
		return 0
	}
	if s.fewest == nil {
		s.fewest = new(slices.Min(slices.Collect(maps.Values(s.counts))))
	}
	return *s.fewest
}

func filterSpread(c *cycle, n *node) rejection {
	const reason = "node(s) didn't match pod topology spread constraints"
	for _, s := range c.spread {
		value, found := n.Labels[s.TopologyKey]
		if !found {
			return rejectedFinally(reason + " (missing required label)")
		}
		skew := s.counts[value] - s.minimum()
		if s.selector.Matches(labels.Set(c.pod.Labels)) {
			skew++
		}
		if skew > int(s.MaxSkew) {
			return rejected(reason)
		}
	}
	return rejection{}
}

// scoreSpread prefers the nodes whose domains have the fewest selected pods.
// A node that lacks a label of the pod's own constraints gets no points.
func scoreSpread(c *cycle, feasible []*node) []int64 {
	constraints := constraintsOf(c, corev1.ScheduleAnyway)
	candidates := slices.DeleteFunc(slices.Clone(feasible), func(n *node) bool { return !hasAllKeys(n, constraints) })
	if !c.pod.spreads {
		constraints = defaultConstraintsOf(c)
	}
	crowding := map[*node]float64{}
	for _, s := range constraints {
		for _, n := range c.nodes {
			for _, other := range n.pods {
				s.count(other, n, 1)
			}
		}
		addCrowding(crowding, s, candidates)
	}

	least, most := int64(math.MaxInt64), int64(0)
	rounded := map[*node]int64{}
	for _, n := range candidates {
		rounded[n] = int64(math.Round(crowding[n]))
		least = min(least, rounded[n])
		most = max(most, rounded[n])
	}
	return scoreEach(feasible, func(n *node) int64 {
		own, isCandidate := rounded[n]
		switch {
		case !isCandidate:
			return 0
		case most == 0:
			return maxScore
		}
		return maxScore * (most + least - own) / most
	})
}

// addCrowding adds how crowded each node's domain is. A pod weighs more if there are many domains, and a large maxSkew
// makes the differences between the nodes matter less.
func addCrowding(crowding map[*node]float64, s *constraint, nodes []*node) {
	domains := map[string]bool{}
	for _, n := range nodes {
		domains[n.Labels[s.TopologyKey]] = true
	}
	weight := math.Log(float64(len(domains) + 2))
	for _, n := range nodes {
		if value, found := n.Labels[s.TopologyKey]; found {
			crowding[n] += float64(s.counts[value])*weight + float64(s.MaxSkew-1)
		}
	}
}
