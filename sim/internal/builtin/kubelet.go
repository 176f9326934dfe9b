package builtin

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/sandbox"
)

func kubeletController() *loop.Controller {
	// The Node authorizer is not simulated, so one privileged kubelet serves every node.
	return &loop.Controller{
		Name:      loop.KubeletName,
		Reconcile: syncPod,
		For:       object.ResourceOf[corev1.Pod](),
		Component: "kubelet",
		Agent:     "kubelet",
		User:      privileged("system:node"),
		Watches: []loop.Watch{
			loop.Watching[corev1.Node](podsOfNewNode),
			loop.Watching[corev1.Secret](podsUsingConfig),
			loop.Watching[corev1.ConfigMap](podsUsingConfig),
			loop.Watching[corev1.Service](podsUsingNetwork),
			loop.Watching[discoveryv1.EndpointSlice](podsUsingNetwork),
			loop.Watching[corev1.Node](podsWaitingForImage),
		},
	}
}

// podSync is one pass of a kubelet over one pod.
type podSync struct {
	c   *loop.Context
	pod *corev1.Pod
	// specs and Containers have the same order: first the init containers, and then the others.
	specs []corev1.Container
	loop.Pod
	// deferral says why a resize must wait. It is empty if none does.
	deferral string
}

// syncPod runs a pod's containers on its node, restarts the containers that exit, and writes the pod's status.
func syncPod(c *loop.Context, key loop.Key) (loop.Result, error) {
	pod := object.Get[corev1.Pod](c, key.Namespace, key.Name)
	containers := c.Containers(key)
	if len(containers) > 0 && (pod == nil || pod.UID != containers[0].PodUID) {
		containers = nil // The pod was removed with no grace period.
		c.SetContainers(key, nil)
	}
	if pod == nil || !hasKubelet(pod.Spec.NodeName) || object.Get[corev1.Node](c, "", pod.Spec.NodeName) == nil {
		return done, nil
	}
	if misfit, result, err := rejectMisfit(c, pod); misfit {
		return result, err
	}

	specs := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
	for _, spec := range specs[len(containers):] {
		containers = append(containers, loop.Container{
			Pod: key, PodUID: pod.UID, ServiceAccount: pod.Spec.ServiceAccountName, Name: spec.Name,
		})
	}
	s := &podSync{c: c, pod: pod, specs: specs, Pod: c.ResumePod(pod, containers)}
	s.deferral = whyResizeWaits(c, pod, specs)
	s.sync()
	next, wait := s.report(), s.nextChange()
	containers = s.Checkpoint()
	if podstate.Finished(next) {
		containers[0].Sandbox = nil // Only the logs are still needed.
	}
	c.SetContainers(key, containers)

	if err := c.UpdateStatus(pod, next); err != nil {
		return done, err
	}
	if pod.DeletionTimestamp != nil && podstate.Finished(next) {
		// Only the kubelet knows when the containers have stopped, so it is the kubelet that removes the pod.
		return done, c.DeleteWith(pod, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
	}
	return loop.Result{RequeueAfter: wait}, nil
}

// sync starts or stops containers, so that they match the pod.
func (s *podSync) sync() {
	s.Sandbox.Refresh()
	for i := range s.Containers {
		s.observe(i)
	}
	switch {
	case s.pod.DeletionTimestamp != nil:
		s.stop(s.pod.DeletionTimestamp.Time)
	case podstate.Finished(s.pod):
		s.stop(s.c.Now())
	case s.isPastDeadline():
		if !s.c.Recorded(s.pod, deadlineReason, deadlineMessage) {
			s.c.Event(s.pod, deadlineReason, deadlineMessage)
		}
		s.stop(s.endOfGracePeriod())
	default:
		if !s.hasDoneItsWork() {
			s.run()
		}
		if s.hasDoneItsWork() { // Only sidecars can be left.
			s.stop(s.endOfGracePeriod())
		}
	}
}

// run advances each container. An init container must succeed before the next container starts.
func (s *podSync) run() {
	if s.Containers[0].Image == "" && (!s.mountVolumes() || !createSandbox(s)) {
		return
	}
	for i := range s.Containers {
		s.advance(i)
		if s.isInit(i) && !s.initialized(i) {
			return
		}
	}
}

// hasDoneItsWork reports whether an init container has failed for good, or all main containers have ended.
func (s *podSync) hasDoneItsWork() bool {
	for i := range s.Containers {
		if !s.isSidecar(i) && !s.ended(i) {
			return false
		}
		if !s.isSidecar(i) && s.isInit(i) && !s.succeeded(i) {
			return true
		}
	}
	return true
}

// stop asks the containers to exit, and has them killed at a deadline. A sidecar is asked only when all containers
// after it have exited.
func (s *podSync) stop(deadline time.Time) {
	laterAlive := false
	for i := len(s.Containers) - 1; i >= 0; i-- {
		container := &s.Containers[i]
		if container.Alive() && (!s.isSidecar(i) || !laterAlive) {
			s.Sandbox.Stop(i, deadline, "")
			s.observe(i)
		}
		switch {
		case container.Alive():
			laterAlive = true
		case container.Current.Started.IsZero() && s.pod.DeletionTimestamp == nil: // It goes on waiting.
			container.Until = time.Time{}
		case container.Current.Started.IsZero():
			container.Current.ExitCode = sandbox.ExitKilled
			fallthrough
		default:
			setPhase(container, loop.Exited)
		}
	}
}

func (s *podSync) endOfGracePeriod() time.Time {
	return s.c.Now().Add(seconds(*s.pod.Spec.TerminationGracePeriodSeconds))
}

// These describe a pod that has passed its activeDeadlineSeconds.
const (
	deadlineReason  = "DeadlineExceeded"
	deadlineMessage = "Pod was active on the node longer than the specified deadline"
)

// deadline returns when the pod must stop, or zero.
func (s *podSync) deadline() time.Time {
	if s.pod.Spec.ActiveDeadlineSeconds == nil || s.pod.Status.StartTime == nil || podstate.Finished(s.pod) {
		return time.Time{}
	}
	return s.pod.Status.StartTime.Add(seconds(*s.pod.Spec.ActiveDeadlineSeconds))
}

func (s *podSync) isPastDeadline() bool {
	return !s.deadline().IsZero() && !s.deadline().After(s.c.Now())
}

// nextChange returns the time until the pod's status next changes by itself, or zero.
func (s *podSync) nextChange() (soonest time.Duration) {
	times := []time.Time{s.Sandbox.NextChange(), s.deadline()}
	if times[0].Equal(s.c.Now()) { // A probe is due already, and its result will be reported in a moment.
		times[0] = times[0].Add(time.Millisecond)
	}
	if s.deferral != "" {
		times = append(times, s.c.Now().Add(resizeRetry))
	}
	for _, container := range s.Containers {
		times = append(times, container.Until)
	}
	for _, at := range times {
		if wait := at.Sub(s.c.Now()); wait > 0 && (soonest == 0 || wait < soonest) {
			soonest = wait
		}
	}
	return soonest
}

func (s *podSync) isInit(i int) bool { return i < len(s.pod.Spec.InitContainers) }

func (s *podSync) isSidecar(i int) bool { return s.isInit(i) && podstate.IsSidecar(s.specs[i]) }

// initialized reports whether an init container lets the next container start. A sidecar only has to be started.
func (s *podSync) initialized(i int) bool {
	return s.succeeded(i) || s.isSidecar(i) && (s.Sandbox.Container(i).Started || s.Containers[i+1].Image != "")
}

// ended reports whether a container has exited and will not be restarted.
func (s *podSync) ended(i int) bool {
	return s.Containers[i].Phase == loop.Exited && s.Containers[i].Until.IsZero()
}

func (s *podSync) succeeded(i int) bool { return s.ended(i) && s.Containers[i].Current.ExitCode == 0 }
