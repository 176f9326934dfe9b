package scheduler

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"oplab/internal/cluster/object"
)

// maxRules limits each list of a pod that is compared with every other pod: its affinity terms, its topology spread
// constraints, its host ports and its claims. A pod that has more is not scheduled, and its status says why.
const maxRules = 64

// bounded returns the first maxRules items. Only a pod that has bypassed the scheduler can be on a node with more.
func bounded[T any](items []T) []T { return items[:min(len(items), maxRules)] }

// cycle is one attempt to schedule a pod. It keeps counts of the other pods, so that preemption can take a pod away
// and put it back cheaply.
type cycle struct {
	cluster object.Reader
	pod     *Pod
	// decoded is the same pod in full.
	decoded *corev1.Pod
	nodes   []*node

	// obstacle is a reason that keeps the pod off every node.
	obstacle     string
	nodeAffinity nodeaffinity.RequiredNodeAffinity
	claims       *podClaims
	affinity     *podAffinity
	spread       []*constraint
}

// node is a Node with the pods that take up room on it.
type node struct {
	*corev1.Node
	allocatable resources
	// pods holds the bound pods, and the nominated pods that the cycle's pod may not displace.
	pods []*Pod

	// The other fields change when preemption takes a pod away.
	podCount    int64
	requested   resources
	portClashes int
}

func newCycle(cluster object.Reader, stored *object.Object) *cycle {
	c := &cycle{cluster: cluster, pod: PodOf(stored), decoded: object.As[corev1.Pod](stored)}
	byName := map[string]*node{}
	for _, n := range object.List[corev1.Node](cluster, "") {
		byName[n.Name] = &node{Node: n, allocatable: resourcesOf(n.Status.Allocatable), requested: resources{}}
		c.nodes = append(c.nodes, byName[n.Name])
	}
	if c.claims, c.obstacle = claimsOf(cluster, c.decoded); c.obstacle != "" {
		return c
	}
	c.nodeAffinity = nodeaffinity.GetRequiredNodeAffinity(c.decoded)
	c.affinity = newPodAffinity(cluster, c.pod)
	c.spread = constraintsOf(c, corev1.DoNotSchedule)

	for _, o := range cluster.List(object.ResourceOf[corev1.Pod](), "") {
		other := PodOf(o)
		n := byName[cmp.Or(other.Node, other.Nominated)]
		if n == nil || o == stored || other.finished || other.Node == "" && other.priority < c.pod.priority {
			continue
		}
		n.pods = append(n.pods, other)
		c.count(other, n, 1)
	}
	return c
}

// count adds another pod to the counts if change is 1, and takes it away if change is -1.
func (c *cycle) count(other *Pod, n *node, change int) {
	n.podCount += int64(change)
	for name, amount := range other.requests {
		n.requested[name] += int64(change) * amount
	}
	if c.pod.sharesPort(other) {
		n.portClashes += change
	}
	c.claims.count(other, change)
	c.affinity.count(other, n, change)
	for _, constraint := range c.spread {
		constraint.count(other, n, change)
	}
}

func exceedsLimit(stored *object.Object) bool {
	pod, constraints := PodOf(stored), object.As[corev1.Pod](stored).Spec.TopologySpreadConstraints
	return max(pod.terms.longest, len(constraints), len(pod.hostPorts), len(pod.claims)) > maxRules
}
