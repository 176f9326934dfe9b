// Package scheduler chooses a node for a pod, as kube-scheduler does with its default profile. It only reads the
// cluster. The controller in package builtin makes the writes.
//
// One attempt to schedule a pod is a cycle, which has three stages:
//
//  1. The filters find the nodes that the pod fits on.
//  2. The scores rank those nodes.
//  3. If the pod fits on no node, preemption looks for pods with a lower priority that could make room.
package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/chance"
)

// Result is the outcome of one cycle.
type Result struct {
	// Node is the node for the pod. It is empty if the pod fits on no node, and then Message says why.
	Node    string
	Message string
	// Unbound holds the claims that must be bound before the pod is.
	Unbound []UnboundClaim
	// Nominated is a node that will have room for the pod, after Victims and any earlier victims are gone.
	Nominated string
	Victims   []*Pod
}

// Schedule runs one cycle for a stored pod. Chance decides between equal nodes. It follows schedulingAlgorithm.
func Schedule(cluster object.Reader, stored *object.Object, random *chance.Source) Result {
	if exceedsLimit(stored) {
		return Result{Message: fmt.Sprintf("The lab does not schedule a pod that has more than %d pod affinity terms, "+
			"topology spread constraints, host ports or claims.", maxRules)}
	}
	c := newCycle(cluster, stored)
	if len(c.nodes) == 0 {
		return Result{Message: "no nodes available to schedule pods"}
	}
	if c.obstacle != "" {
		// Upstream's last two words come from a plugin that misses its own state, because the cycle has ended early.
		return Result{Message: noNodeMessage(len(c.nodes), c.obstacle) + " not found"}
	}
	var feasible []*node
	rejections := make([]rejection, len(c.nodes))
	for i, n := range c.nodes {
		rejections[i] = c.filter(n)
		if rejections[i].fits() {
			feasible = append(feasible, n)
		}
	}
	if len(feasible) == 0 {
		result := preempt(c, rejections)
		result.Message = noNodeMessage(len(c.nodes), countReasons(rejections)) + " preemption: " + result.Message
		return result
	}

	chosen := slices.IndexFunc(feasible, func(n *node) bool { return n.Name == c.pod.Nominated })
	if chosen < 0 {
		chosen = highest(score(c, feasible), random)
	}
	unbound, _ := c.claims.plan(feasible[chosen].Node)
	return Result{Node: feasible[chosen].Name, Unbound: unbound}
}

// highest returns the index of the highest score. The search starts at a random index, which decides a tie.
func highest(scores []int64, random *chance.Source) int {
	first := random.IntN(len(scores))
	best := first
	for step := range scores {
		if i := (first + step) % len(scores); scores[i] > scores[best] {
			best = i
		}
	}
	return best
}

// noNodeMessage follows FitError.Error.
func noNodeMessage(nodes int, reasons string) string {
	return fmt.Sprintf("0/%d nodes are available: %s.", nodes, reasons)
}

// countReasons returns text such as "1 Insufficient cpu, 2 node(s) were unschedulable".
func countReasons(rejections []rejection) string {
	counts := map[string]int{}
	for _, r := range rejections {
		for _, reason := range r.reasons {
			counts[reason]++
		}
	}
	var parts []string
	for reason, n := range counts {
		parts = append(parts, fmt.Sprintf("%d %s", n, reason))
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

// Waiting returns the pods that have no node, in the order in which they should be scheduled: the highest priority
// first, and then the oldest. It follows the PrioritySort plugin.
func Waiting(cluster object.Reader) (pods []*Pod) {
	for _, o := range cluster.List(object.ResourceOf[corev1.Pod](), "") {
		if o.Node == "" {
			pods = append(pods, PodOf(o))
		}
	}
	slices.SortStableFunc(pods, func(a, b *Pod) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), a.Created.Compare(b.Created))
	})
	return pods
}
