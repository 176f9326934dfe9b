package scheduler

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// maxScore is the most that one scorer gives to a node.
const maxScore = 100

// scorers has the weights of the default profile. Each returns one score for each feasible node.
var scorers = []struct {
	weight int64
	score  func(c *cycle, feasible []*node) []int64
}{
	{3, scoreTaints},
	{2, scoreNodeAffinity},
	{2, scoreSpread},
	{2, scorePodAffinity},
	{1, scoreFreeRoom},
	{1, scoreBalance},
}

// score returns the total score of each feasible node. It follows prioritizeNodes.
func score(c *cycle, feasible []*node) []int64 {
	totals := make([]int64, len(feasible))
	if len(feasible) == 1 {
		return totals
	}
	for _, scorer := range scorers {
		for i, points := range scorer.score(c, feasible) {
			totals[i] += scorer.weight * points
		}
	}
	return totals
}

func scoreEach(nodes []*node, score func(*node) int64) []int64 {
	scores := make([]int64, len(nodes))
	for i, n := range nodes {
		scores[i] = score(n)
	}
	return scores
}

// normalize scales the scores in place, so that the highest is maxScore.
func normalize(scores []int64) []int64 {
	highest := max(1, slices.Max(scores))
	for i := range scores {
		scores[i] = maxScore * scores[i] / highest
	}
	return scores
}

// scoreTaints prefers the nodes that have the fewest untolerated taints with the effect PreferNoSchedule.
func scoreTaints(c *cycle, feasible []*node) []int64 {
	scores := normalize(scoreEach(feasible, func(n *node) int64 {
		return Untolerated(c.decoded, n.Node, corev1.TaintEffectPreferNoSchedule)
	}))
	for i := range scores {
		scores[i] = maxScore - scores[i]
	}
	return scores
}

// scoreNodeAffinity adds up the weights of the preferred terms that a node matches.
func scoreNodeAffinity(c *cycle, feasible []*node) []int64 {
	preferred := nodeAffinityOf(c.decoded).PreferredDuringSchedulingIgnoredDuringExecution
	terms, err := nodeaffinity.NewPreferredSchedulingTerms(preferred)
	if err != nil {
		return nil // Terms that cannot be parsed prefer no node.
	}
	return normalize(scoreEach(feasible, func(n *node) int64 { return terms.Score(n.Node) }))
}

// scoreFreeRoom prefers the nodes that would have the largest share of CPU and memory left.
// It follows leastResourceScorer.
func scoreFreeRoom(c *cycle, feasible []*node) []int64 {
	shareLeft := func(used, total int64) int64 { return maxScore * max(0, total-used) / max(1, total) }
	return scoreEach(feasible, func(n *node) int64 {
		used, total := c.pod.scored, n.allocatable.usage()
		for _, other := range n.pods {
			used = used.plus(other.scored)
		}
		return (shareLeft(used.cpu, total.cpu) + shareLeft(used.memory, total.memory)) / 2
	})
}

// scoreBalance prefers the nodes on which the pod brings the used shares of CPU and memory closer together.
// It follows balancedResourceScorer.
func scoreBalance(c *cycle, feasible []*node) []int64 {
	share := func(used, total int64) float64 { return min(1, float64(used)/float64(max(1, total))) }
	return scoreEach(feasible, func(n *node) int64 {
		total, before := n.allocatable.usage(), n.requested.usage()
		balance := func(used usage) int64 {
			deviation := math.Abs(share(used.cpu, total.cpu)-share(used.memory, total.memory)) / 2
			return int64((1 - deviation) * maxScore)
		}
		gain := balance(before.plus(c.pod.requests.usage())) - balance(before)
		return maxScore/2 + (maxScore/2+gain)/2
	})
}
