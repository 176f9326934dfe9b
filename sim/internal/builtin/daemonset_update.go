package builtin

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// rollingUpdate replaces outdated pods, within the limits of the update strategy. It follows rollingUpdate.
func (p *daemonPass) rollingUpdate() {
	strategy := p.set.Spec.UpdateStrategy
	if strategy.Type != appsv1.RollingUpdateDaemonSetStrategyType {
		p.deleteDuplicates()
		return
	}
	if surge := p.limit(strategy.RollingUpdate.MaxSurge); surge > 0 {
		p.createBeforeDeleting(surge)
	} else {
		p.deleteDuplicates()
		p.deleteBeforeCreating(max(1, p.limit(strategy.RollingUpdate.MaxUnavailable)))
	}
}

// limit turns a number or a percentage of the nodes into a number.
func (p *daemonPass) limit(value *intstr.IntOrString) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(value, len(p.nodes), true) // A missing value counts as zero.
	return n
}

func (p *daemonPass) isOutdated(pod *corev1.Pod) bool {
	return pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey] != p.hash
}

// deleteDuplicates keeps only the oldest pod on each node.
func (p *daemonPass) deleteDuplicates() {
	for _, node := range p.nodes {
		p.unwanted = append(p.unwanted, node.pods[min(1, len(node.pods)):]...)
	}
}

// deleteBeforeCreating deletes all outdated pods that are not available, and as many others as maxUnavailable allows.
func (p *daemonPass) deleteBeforeCreating(maxUnavailable int) {
	allowed := maxUnavailable - int(p.set.Status.NumberUnavailable)
	for _, node := range p.nodes {
		if len(node.pods) == 0 {
			continue
		}
		pod := node.pods[0]
		switch {
		case !p.isOutdated(pod):
		case !p.available.has(pod):
			p.unwanted = append(p.unwanted, pod)
		case allowed > 0:
			allowed--
			p.unwanted = append(p.unwanted, pod)
		}
	}
}

// createBeforeDeleting starts a new pod beside an outdated pod, on at most maxSurge nodes at once.
// It deletes the outdated pod when the new pod is available.
func (p *daemonPass) createBeforeDeleting(maxSurge int) {
	var candidates []string
	for _, node := range p.nodes {
		outdated := filter(node.pods, p.isOutdated)
		updated := slices.DeleteFunc(slices.Clone(node.pods), p.isOutdated)
		p.unwanted = append(p.unwanted, updated[min(1, len(updated)):]...)
		switch {
		case len(outdated) == 0:
		case len(updated) == 0 && p.available.has(outdated[0]):
			candidates = append(candidates, node.name)
		case len(updated) == 0:
			p.missing = append(p.missing, node.name) // The node has no working pod, so it need not wait.
		case p.available.has(updated[0]) || !p.available.has(outdated[0]):
			p.unwanted = append(p.unwanted, outdated...)
		default:
			maxSurge--
		}
	}
	p.missing = append(p.missing, candidates[:min(len(candidates), max(0, maxSurge))]...)
}
