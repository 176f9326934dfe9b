package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
)

// A kubelet gives these reasons too.
const (
	reasonNodeAffinity = "node(s) didn't match Pod's node affinity/selector"
	reasonPorts        = "node(s) didn't have free ports for the requested pod ports"
)

// rejection says why a pod does not fit on a node. The zero value means that the pod fits.
type rejection struct {
	reasons []string
	// final means that removing other pods would not help. Upstream calls this UnschedulableAndUnresolvable.
	final bool
}

func (r rejection) fits() bool { return len(r.reasons) == 0 }

func rejected(reason string) rejection { return rejection{reasons: []string{reason}} }

func rejectedFinally(reason string) rejection {
	return rejection{reasons: []string{reason}, final: true}
}

// filters has upstream's order, because only the first filter that rejects a node gives its reasons.
var filters = []func(*cycle, *node) rejection{
	filterNames,
	filterTaints,
	filterNodeAffinity,
	filterPorts,
	filterResources,
	filterVolumes,
	filterSpread,
	filterPodAffinity,
}

func (c *cycle) filter(n *node) rejection {
	for _, filter := range filters {
		if r := filter(c, n); !r.fits() {
			return r
		}
	}
	return rejection{}
}

// filterNames rejects the other nodes if each term of the node affinity names its nodes, as a DaemonSet's pods do.
// It follows the NodeAffinity plugin's PreFilter.
func filterNames(c *cycle, n *node) rejection {
	required := nodeAffinityOf(c.decoded).RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil {
		return rejection{}
	}
	namesAnother := func(r corev1.NodeSelectorRequirement) bool {
		isName := r.Key == metav1.ObjectNameField && r.Operator == corev1.NodeSelectorOpIn
		return isName && !slices.Contains(r.Values, n.Name)
	}
	for _, term := range required.NodeSelectorTerms {
		if !slices.ContainsFunc(term.MatchFields, namesAnother) {
			return rejection{}
		}
	}
	return rejectedFinally("node(s) didn't satisfy plugin(s) [NodeAffinity]")
}

func nodeAffinityOf(pod *corev1.Pod) corev1.NodeAffinity {
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.NodeAffinity == nil {
		return corev1.NodeAffinity{}
	}
	return *pod.Spec.Affinity.NodeAffinity
}

// filterTaints follows the NodeUnschedulable and TaintToleration plugins.
func filterTaints(c *cycle, n *node) rejection {
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	switch {
	case n.Spec.Unschedulable && !tolerates(c.decoded, cordon):
		return rejectedFinally("node(s) were unschedulable")
	case !ToleratesNode(c.decoded, n.Node):
		return rejectedFinally("node(s) had untolerated taint(s)")
	}
	return rejection{}
}

// ToleratesNode reports whether a node's taints allow a pod to be scheduled there.
func ToleratesNode(pod *corev1.Pod, node *corev1.Node) bool {
	return Untolerated(pod, node, corev1.TaintEffectNoSchedule)+Untolerated(pod, node, corev1.TaintEffectNoExecute) == 0
}

// Untolerated counts a node's taints that have an effect, and that a pod does not tolerate.
func Untolerated(pod *corev1.Pod, node *corev1.Node, effect corev1.TaintEffect) (count int64) {
	for _, taint := range node.Spec.Taints {
		if taint.Effect == effect && !tolerates(pod, taint) {
			count++
		}
	}
	return count
}

func tolerates(pod *corev1.Pod, taint corev1.Taint) bool {
	return scheduling.TolerationsTolerateTaint(klog.Background(), pod.Spec.Tolerations, &taint, false)
}

func filterNodeAffinity(c *cycle, n *node) rejection {
	if matches, _ := c.nodeAffinity.Match(n.Node); !matches {
		return rejectedFinally(reasonNodeAffinity)
	}
	return rejection{}
}

func filterPorts(_ *cycle, n *node) rejection {
	if n.portClashes > 0 {
		return rejected(reasonPorts)
	}
	return rejection{}
}

// filterResources gives a reason for each resource that the node is short of. It follows fitsRequest.
func filterResources(c *cycle, n *node) (r rejection) {
	if n.podCount >= n.allocatable[corev1.ResourcePods] {
		r.reasons = append(r.reasons, "Too many pods")
	}
	for name, amount := range c.pod.requests {
		if amount > n.allocatable[name]-n.requested[name] {
			r.reasons = append(r.reasons, "Insufficient "+string(name))
			r.final = r.final || amount > n.allocatable[name]
		}
	}
	return r
}
