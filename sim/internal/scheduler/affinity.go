package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"oplab/internal/cluster/object"
)

// term is a pod affinity term whose selectors have been parsed.
type term struct {
	topologyKey       string
	selector          labels.Selector
	namespaces        []string
	namespaceSelector labels.Selector
	// weight is negative for preferred anti-affinity.
	weight int64
}

// podTerms holds the terms of one pod's affinity and anti-affinity.
type podTerms struct {
	// affinity and antiAffinity are required.
	affinity, antiAffinity []term
	preferred              []term
	// longest is the length of the pod's longest list of terms, before the limit of maxRules.
	longest int
}

func termsOf(pod *corev1.Pod) (all podTerms) {
	parse := func(
		required []corev1.PodAffinityTerm,
		preferred []corev1.WeightedPodAffinityTerm,
		sign int64,
	) (parsed []term) {
		all.longest = max(all.longest, len(required), len(preferred))
		for _, t := range bounded(preferred) {
			all.preferred = append(all.preferred, parseTerm(pod, t.PodAffinityTerm, sign*int64(t.Weight)))
		}
		for _, t := range bounded(required) {
			parsed = append(parsed, parseTerm(pod, t, sign))
		}
		return parsed
	}
	if pod.Spec.Affinity == nil {
		return all
	}
	if a := pod.Spec.Affinity.PodAffinity; a != nil {
		all.affinity = parse(a.RequiredDuringSchedulingIgnoredDuringExecution,
			a.PreferredDuringSchedulingIgnoredDuringExecution, 1)
	}
	if a := pod.Spec.Affinity.PodAntiAffinity; a != nil {
		all.antiAffinity = parse(a.RequiredDuringSchedulingIgnoredDuringExecution,
			a.PreferredDuringSchedulingIgnoredDuringExecution, -1)
	}
	return all
}

func parseTerm(pod *corev1.Pod, t corev1.PodAffinityTerm, weight int64) term {
	parsed := term{
		topologyKey:       t.TopologyKey,
		selector:          selectorFor(pod, t.LabelSelector, t.MatchLabelKeys, t.MismatchLabelKeys),
		namespaces:        t.Namespaces,
		namespaceSelector: object.Selector(t.NamespaceSelector),
		weight:            weight,
	}
	if len(t.Namespaces) == 0 && t.NamespaceSelector == nil {
		parsed.namespaces = []string{pod.Namespace}
	}
	return parsed
}

// selectorFor parses a selector. It also requires that a pod's values for some label keys are the same as the owner's,
// and that its values for other keys are different.
func selectorFor(owner *corev1.Pod, selector *metav1.LabelSelector, same, different []string) labels.Selector {
	var extra []labels.Requirement
	require := func(keys []string, operator selection.Operator) {
		for _, key := range keys {
			value, found := owner.Labels[key]
			if requirement, err := labels.NewRequirement(key, operator, []string{value}); found && err == nil {
				extra = append(extra, *requirement)
			}
		}
	}
	require(same, selection.In)
	require(different, selection.NotIn)
	return object.Selector(selector).Add(extra...)
}

func (t term) selects(cluster object.Reader, pod *Pod) bool {
	if !t.selector.Matches(labels.Set(pod.Labels)) {
		return false
	}
	if slices.Contains(t.namespaces, pod.Namespace) {
		return true
	}
	namespace := cluster.Get(object.ResourceOf[corev1.Namespace](), "", pod.Namespace)
	return namespace != nil && t.namespaceSelector.Matches(labels.Set(namespace.Labels))
}

// domain is a topology domain, which is the set of nodes that have the same value for a label.
type domain struct{ key, value string }

// domainCounts has no entry whose count is zero.
type domainCounts map[domain]int64

// add changes the count of the node's domain. A node that lacks the label is in no domain.
func (d domainCounts) add(n *node, key string, change int64) {
	value, found := n.Labels[key]
	if !found {
		return
	}
	at := domain{key, value}
	d[at] += change
	if d[at] == 0 {
		delete(d, at)
	}
}

// sum adds up the counts of all the domains that a node is in.
func (d domainCounts) sum(n *node) (total int64) {
	for key, value := range n.Labels {
		total += d[domain{key, value}]
	}
	return total
}

// podAffinity counts the pods that matter to one pod's required terms. It follows the InterPodAffinity plugin.
type podAffinity struct {
	cluster object.Reader
	pod     *Pod
	// wanted counts the pods that all of the pod's affinity terms select, and unwanted counts the pods that any of its
	// anti-affinity terms selects. unwilling counts the pods whose own anti-affinity selects the pod.
	wanted, unwanted, unwilling domainCounts
}

func newPodAffinity(cluster object.Reader, pod *Pod) *podAffinity {
	return &podAffinity{
		cluster:   cluster,
		pod:       pod,
		wanted:    domainCounts{},
		unwanted:  domainCounts{},
		unwilling: domainCounts{},
	}
}

func (a *podAffinity) count(other *Pod, n *node, change int) {
	// A nominated pod may never arrive, so it cannot satisfy an affinity.
	if other.Node != "" && a.wants(other) {
		for _, t := range a.pod.terms.affinity {
			a.wanted.add(n, t.topologyKey, int64(change))
		}
	}
	for _, t := range a.pod.terms.antiAffinity {
		if t.selects(a.cluster, other) {
			a.unwanted.add(n, t.topologyKey, int64(change))
		}
	}
	for _, t := range other.terms.antiAffinity {
		if t.selects(a.cluster, a.pod) {
			a.unwilling.add(n, t.topologyKey, int64(change))
		}
	}
}

func (a *podAffinity) wants(other *Pod) bool {
	return !slices.ContainsFunc(a.pod.terms.affinity, func(t term) bool { return !t.selects(a.cluster, other) })
}

func filterPodAffinity(c *cycle, n *node) rejection {
	a := c.affinity
	// The first of a group of pods that want each other has no pod to join, so it may go to any domain.
	isFirst := len(a.wanted) == 0 && a.wants(a.pod)
	for _, t := range a.pod.terms.affinity {
		value, found := n.Labels[t.topologyKey]
		if !found || !isFirst && a.wanted[domain{t.topologyKey, value}] == 0 {
			return rejectedFinally("node(s) didn't match pod affinity rules")
		}
	}
	switch {
	case a.unwanted.sum(n) > 0:
		return rejected("node(s) didn't match pod anti-affinity rules")
	case a.unwilling.sum(n) > 0:
		return rejected("node(s) didn't satisfy existing pods anti-affinity rules")
	}
	return rejection{}
}

// scorePodAffinity adds up the weights of the pod's preferences for other pods, and of their preferences for the pod.
// Another pod's required affinity counts as a preference with the weight 1.
func scorePodAffinity(c *cycle, feasible []*node) []int64 {
	weights := domainCounts{}
	weigh := func(terms []term, target *Pod, n *node) {
		for _, t := range terms {
			if t.selects(c.cluster, target) {
				weights.add(n, t.topologyKey, t.weight)
			}
		}
	}
	for _, n := range c.nodes {
		for _, other := range n.pods {
			weigh(c.pod.terms.preferred, other, n)
			weigh(other.terms.preferred, c.pod, n)
			weigh(other.terms.affinity, c.pod, n)
		}
	}
	scores := scoreEach(feasible, weights.sum)
	lowest := slices.Min(scores)
	for i := range scores {
		scores[i] -= lowest
	}
	return normalize(scores)
}
