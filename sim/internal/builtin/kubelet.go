package builtin

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

func kubeletController() *loop.Controller {
	// The Node authorizer is not simulated, so one privileged kubelet serves every node.
	return &loop.Controller{
		Name:      "kubelet",
		Reconcile: syncPod,
		For:       object.ResourceOf[corev1.Pod](),
		Component: "kubelet",
		Agent:     "kubelet",
		User:      privileged("system:node"),
		Watches: []loop.Watch{
			loop.Watching[corev1.Secret](podsWaitingForConfig),
			loop.Watching[corev1.ConfigMap](podsWaitingForConfig),
			loop.Watching[corev1.Node](podsOfNewNode),
		},
	}
}

// podSync is one pass of a kubelet over one pod.
type podSync struct {
	c   *loop.Context
	pod *corev1.Pod
	// specs and containers have the same order: first the init containers, and then the others.
	specs      []corev1.Container
	containers []loop.Container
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

	s := &podSync{
		c:          c,
		pod:        pod,
		specs:      slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers),
		containers: containers,
	}
	if containers == nil {
		for _, spec := range s.specs {
			s.containers = append(s.containers, loop.Container{
				Pod: key, PodUID: pod.UID, ServiceAccount: pod.Spec.ServiceAccountName, Name: spec.Name,
			})
		}
	}
	if pod.DeletionTimestamp != nil {
		s.stop()
	} else if !podstate.Finished(pod) {
		s.run()
	}
	c.SetContainers(key, s.containers)

	next := s.report()
	if err := c.UpdateStatus(pod, next); err != nil {
		return done, err
	}
	if pod.DeletionTimestamp != nil && podstate.Finished(next) {
		// Only the kubelet knows when the containers have stopped, so it is the kubelet that removes the pod.
		return done, c.DeleteWith(pod, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
	}
	return loop.Result{RequeueAfter: s.nextChange()}, nil
}

// run advances each container. An init container must succeed before the next container starts.
func (s *podSync) run() {
	if s.containers[0].Image == "" && !s.mountVolumes() {
		return
	}
	for i := range s.containers {
		s.advance(i)
		if s.isInit(i) && !s.initialized(i) {
			return
		}
	}
	for i := len(s.pod.Spec.InitContainers); i < len(s.containers); i++ {
		if !s.ended(i) {
			return
		}
	}
	for i := range s.containers { // All main containers have ended, so the sidecars end too.
		if !s.ended(i) {
			setExited(&s.containers[i], s.c.Now())
		}
	}
}

// stop asks each running container to exit. When the grace period ends, it kills the containers that are left.
func (s *podSync) stop() {
	now := s.c.Now()
	for i := range s.containers {
		container := &s.containers[i]
		switch container.Phase {
		case loop.Running:
			s.c.Event(s.pod, "Killing", "Stopping container %s", container.Name)
			if container.Current.ExitCode == 0 && !container.Until.IsZero() {
				container.Current.ExitCode = exitTerminated // The container has not finished its work.
			}
			container.Phase = loop.Stopping
			container.Until = now.Add(stopTime)
			fallthrough
		case loop.Stopping:
			if deadline := s.pod.DeletionTimestamp.Time; deadline.Before(container.Until) {
				container.Until = deadline
			}
			if !container.Until.After(now) {
				setExited(container, now)
			}
		default:
			if container.Current.Started.IsZero() {
				container.Current.ExitCode = exitKilled
			}
			setPhase(container, loop.Exited)
		}
	}
}

// nextChange returns the time until the next container changes its phase or becomes ready, or zero.
func (s *podSync) nextChange() (soonest time.Duration) {
	for i, container := range s.containers {
		for _, at := range []time.Time{container.Until, s.readyAt(i)} {
			if wait := at.Sub(s.c.Now()); wait > 0 && (soonest == 0 || wait < soonest) {
				soonest = wait
			}
		}
	}
	return soonest
}

func (s *podSync) isInit(i int) bool { return i < len(s.pod.Spec.InitContainers) }

func (s *podSync) isSidecar(i int) bool { return s.isInit(i) && podstate.IsSidecar(s.specs[i]) }

// initialized reports whether an init container lets the next container start. A sidecar only has to be started.
func (s *podSync) initialized(i int) bool {
	return s.succeeded(i) || s.isSidecar(i) && !s.containers[i].Current.Started.IsZero()
}

// ended reports whether a container has exited and will not be restarted.
func (s *podSync) ended(i int) bool {
	return s.containers[i].Phase == loop.Exited && s.containers[i].Until.IsZero()
}

func (s *podSync) succeeded(i int) bool { return s.ended(i) && s.containers[i].Current.ExitCode == 0 }
