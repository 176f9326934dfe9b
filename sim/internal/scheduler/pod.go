package scheduler

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/storage/ephemeral"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
)

// Pod is what the scheduler needs to know about a stored pod. Each cycle looks at every pod, so this summary is cached
// with the object. It must not be changed.
type Pod struct {
	*object.Object
	// Nominated is the node that keeps room for the pod while the pod waits.
	Nominated string

	priority int32
	// started is zero until a kubelet has seen the pod.
	started             time.Time
	finished, preempted bool

	requests  resources
	scored    usage
	hostPorts []corev1.ContainerPort
	claims    []string
	terms     podTerms
	spreads   bool
}

// PodOf returns the summary of a stored pod.
func PodOf(o *object.Object) *Pod { return object.Derive(o, summarize) }

func summarize(o *object.Object) *Pod {
	pod := object.As[corev1.Pod](o)
	disruption := podstate.Condition(pod, corev1.DisruptionTarget)
	p := &Pod{
		Object:    o,
		Nominated: pod.Status.NominatedNodeName,
		priority:  scheduling.PodPriority(pod),
		finished:  podstate.Finished(pod),
		preempted: o.Deleting && disruption != nil && disruption.Reason == corev1.PodReasonPreemptionByScheduler,
		requests:  requestsOf(pod),
		scored:    scoredUsage(pod),
		hostPorts: hostPorts(pod),
		claims:    ClaimNames(pod),
		terms:     termsOf(pod),
		spreads:   len(pod.Spec.TopologySpreadConstraints) > 0,
	}
	if pod.Status.StartTime != nil {
		p.started = pod.Status.StartTime.Time
	}
	return p
}

// IsNew reports whether no kubelet has seen the pod yet.
func (p *Pod) IsNew() bool { return p.started.IsZero() }

// NeedsOthers reports whether the arrival of another pod on a node could let this pod be scheduled.
func (p *Pod) NeedsOthers() bool { return len(p.terms.affinity) > 0 || p.spreads }

// HasClaims reports whether the pod uses any PersistentVolumeClaim.
func (p *Pod) HasClaims() bool { return len(p.claims) > 0 }

// Uses reports whether the pod uses a PersistentVolumeClaim.
func (p *Pod) Uses(namespace, claim string) bool {
	return p.Namespace == namespace && slices.Contains(p.claims, claim)
}

// GaveWay reports whether a change to a pod could let any other pod be scheduled. After is nil if the pod is gone.
func GaveWay(before, after *object.Object) bool {
	was := PodOf(before)
	if was.finished || was.Node == "" && was.Nominated == "" {
		return false
	}
	if after == nil {
		return true
	}
	is := PodOf(after)
	if was.Node == "" {
		return was.Nominated != is.Node && was.Nominated != is.Nominated
	}
	return is.finished || !maps.Equal(was.Labels, is.Labels) || !maps.Equal(was.requests, is.requests)
}

// ClaimNames returns the names of the PersistentVolumeClaims that a pod uses.
func ClaimNames(pod *corev1.Pod) (names []string) {
	for _, v := range pod.Spec.Volumes {
		switch {
		case v.PersistentVolumeClaim != nil:
			names = append(names, v.PersistentVolumeClaim.ClaimName)
		case v.Ephemeral != nil:
			names = append(names, ephemeral.VolumeClaimName(pod, &v))
		}
	}
	return names
}

// hostPorts returns the ports that a pod opens on its node. An init container's ports count only if it is a sidecar.
func hostPorts(pod *corev1.Pod) (ports []corev1.ContainerPort) {
	for i, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if i < len(pod.Spec.InitContainers) && !podstate.IsSidecar(container) {
			continue
		}
		for _, port := range container.Ports {
			if port.HostPort > 0 {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

// sharesPort reports whether two pods open the same port on the same address. It follows HostPortInfo.CheckConflict.
func (p *Pod) sharesPort(other *Pod) bool {
	isAnyAddress := func(ip string) bool { return ip == "" || ip == "0.0.0.0" }
	for _, a := range bounded(p.hostPorts) {
		for _, b := range bounded(other.hostPorts) {
			sameAddress := a.HostIP == b.HostIP || isAnyAddress(a.HostIP) || isAnyAddress(b.HostIP)
			if a.HostPort == b.HostPort && a.Protocol == b.Protocol && sameAddress {
				return true
			}
		}
	}
	return false
}
