package scheduler

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"oplab/internal/cluster/object"
)

// candidate is a node that would have room for the pod without some victims.
type candidate struct {
	node *node
	// victims is sorted by importance, and violations counts the victims that a PodDisruptionBudget protects.
	victims    []*Pod
	violations int
}

// preempt looks for the node where making room does the least harm. The argument has the rejection of each node.
// It follows the DefaultPreemption plugin.
func preempt(c *cycle, rejections []rejection) Result {
	if reason := whyNotEligible(c, rejections); reason != "" {
		return Result{Message: reason, Nominated: c.pod.Nominated}
	}
	var candidates []candidate
	var failures []rejection
	for i, n := range c.nodes {
		if rejections[i].final {
			failures = append(failures, rejectedFinally("Preemption is not helpful for scheduling"))
		} else if found, failure := selectVictims(c, n); failure.fits() {
			candidates = append(candidates, found)
		} else {
			failures = append(failures, failure)
		}
	}
	if len(candidates) == 0 {
		return Result{Message: noNodeMessage(len(c.nodes), countReasons(failures))}
	}
	best := slices.MinFunc(candidates, compareHarm)
	const format = "found a potential placement for pod on node %s, preempting %d victims"
	return Result{
		Message:   fmt.Sprintf(format, best.node.Name, len(best.victims)),
		Nominated: best.node.Name,
		Victims:   best.victims,
	}
}

// whyNotEligible follows PodEligibleToPreemptOthers. A pod whose victims are still stopping must not choose more.
func whyNotEligible(c *cycle, rejections []rejection) string {
	if policy := c.decoded.Spec.PreemptionPolicy; policy != nil && *policy == corev1.PreemptNever {
		return "not eligible due to preemptionPolicy=Never."
	}
	isVictim := func(other *Pod) bool { return other.preempted && other.priority < c.pod.priority }
	for i, n := range c.nodes {
		if n.Name == c.pod.Nominated && !rejections[i].final && slices.ContainsFunc(n.pods, isVictim) {
			return "not eligible due to a terminating pod on the nominated node."
		}
	}
	return ""
}

// selectVictims takes every pod with a lower priority off a node, and then puts back as many as it can. It leaves the
// cycle's counts as they were. It follows SelectVictimsOnNode.
func selectVictims(c *cycle, n *node) (candidate, rejection) {
	var lower []*Pod
	for _, other := range n.pods {
		if other.priority < c.pod.priority {
			lower = append(lower, other)
		}
	}
	if len(lower) == 0 {
		return candidate{}, rejectedFinally("No preemption victims found for incoming pod")
	}
	countAll := func(pods []*Pod, change int) {
		for _, other := range pods {
			c.count(other, n, change)
		}
	}
	countAll(lower, -1)
	if r := c.filter(n); !r.fits() {
		countAll(lower, 1)
		return candidate{}, r
	}

	slices.SortStableFunc(lower, compareImportance)
	protected, others := splitByBudget(c.cluster, lower)
	found := candidate{node: n}
	for i, other := range slices.Concat(protected, others) {
		c.count(other, n, 1)
		if c.filter(n).fits() {
			continue
		}
		c.count(other, n, -1)
		found.victims = append(found.victims, other)
		if i < len(protected) {
			found.violations++
		}
	}
	countAll(found.victims, 1)
	slices.SortStableFunc(found.victims, compareImportance)
	return found, rejection{}
}

// compareImportance puts the highest priority first, and then the pod that has run for longest.
func compareImportance(a, b *Pod) int {
	return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(startOf(a), startOf(b)))
}

// startOf returns a pod's start as Unix time. A pod that has not started comes after all others.
func startOf(pod *Pod) int64 {
	if pod.IsNew() {
		return math.MaxInt64
	}
	return pod.started.Unix()
}

// splitByBudget finds the pods whose deletion would violate a PodDisruptionBudget, if all the pods were deleted in
// order. Preemption avoids those pods if it can, but a budget does not stop it.
func splitByBudget(cluster object.Reader, pods []*Pod) (protected, others []*Pod) {
	isProtected := map[*Pod]bool{}
	for _, budget := range object.List[policyv1.PodDisruptionBudget](cluster, "") {
		selector := object.Selector(budget.Spec.Selector)
		allowed := budget.Status.DisruptionsAllowed
		for _, pod := range pods {
			if pod.Namespace == budget.Namespace && !selector.Empty() && object.Matching(selector)(pod.Object) {
				allowed--
				isProtected[pod] = isProtected[pod] || allowed < 0
			}
		}
	}
	for _, pod := range pods {
		if isProtected[pod] {
			protected = append(protected, pod)
		} else {
			others = append(others, pod)
		}
	}
	return protected, others
}

// compareHarm follows pickOneNodeForPreemption.
func compareHarm(a, b candidate) int {
	// Each priority is made positive, so that more victims never count as less harm.
	sumOfPriorities := func(c candidate) (sum int64) {
		for _, victim := range c.victims {
			sum += int64(victim.priority) - math.MinInt32
		}
		return sum
	}
	return cmp.Or(
		cmp.Compare(a.violations, b.violations),
		cmp.Compare(a.victims[0].priority, b.victims[0].priority),
		cmp.Compare(sumOfPriorities(a), sumOfPriorities(b)),
		cmp.Compare(len(a.victims), len(b.victims)),
		cmp.Compare(startOf(b.victims[0]), startOf(a.victims[0])),
	)
}
