package builtin

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/images"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/sandbox"
)

// report returns a copy of the pod, with a status that is computed from its containers.
// It follows generateAPIPodStatus.
func (s *podSync) report() *corev1.Pod {
	pod := s.pod.DeepCopy()
	if podstate.Finished(pod) {
		return pod
	}
	status := &pod.Status
	status.ObservedGeneration = pod.Generation
	if status.StartTime == nil {
		status.StartTime = new(s.c.Timestamp())
	}
	// A pod gets its address with its sandbox, which is created after its volumes are mounted.
	if status.PodIP == "" && s.Containers[0].Image != "" {
		s.assignAddresses(status)
	}
	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	var incomplete, unready []string
	for i, spec := range s.specs {
		container := s.containerStatus(i)
		if s.isInit(i) {
			status.InitContainerStatuses = append(status.InitContainerStatuses, container)
		} else {
			status.ContainerStatuses = append(status.ContainerStatuses, container)
		}
		switch {
		case container.Ready:
		case s.isInit(i) && !s.initialized(i):
			incomplete = append(incomplete, spec.Name)
		default:
			unready = append(unready, spec.Name)
		}
	}
	status.Phase = s.phase()
	if s.isPastDeadline() && status.Phase == corev1.PodFailed {
		status.Reason = deadlineReason
		status.Message = deadlineMessage
	}
	setConditions(s, pod, incomplete, unready)
	return pod
}

// phase follows getPhase.
func (s *podSync) phase() corev1.PodPhase {
	anyAlive, anyFailed, allStarted := false, false, true
	for i, container := range s.Containers {
		anyAlive = anyAlive || container.Alive()
		anyFailed = anyFailed || s.ended(i) && !s.succeeded(i) && !s.isSidecar(i)
		isStarting := container.Current.Started.IsZero() || s.Sandbox.Container(i).Stage == sandbox.PostStart
		allStarted = allStarted && (!isStarting || container.Restarts > 0)
	}
	switch isOver := !anyAlive && (s.hasDoneItsWork() || s.isPastDeadline()); {
	case isOver && (anyFailed || s.isPastDeadline()):
		return corev1.PodFailed
	case isOver:
		return corev1.PodSucceeded
	case allStarted:
		return corev1.PodRunning
	}
	return corev1.PodPending
}

func (s *podSync) containerStatus(i int) corev1.ContainerStatus {
	container, spec, inside := s.Containers[i], s.specs[i], s.Sandbox.Container(i)
	status := corev1.ContainerStatus{
		Name:                 spec.Name,
		Image:                spec.Image,
		RestartCount:         container.Restarts,
		Started:              new(inside.Started),
		Ready:                inside.Ready,
		LastTerminationState: terminated(container.Previous),
	}
	if s.isInit(i) && !s.isSidecar(i) {
		status.Ready = s.succeeded(i)
	}
	if container.Alive() && len(spec.Resources.Requests)+len(spec.Resources.Limits) > 0 {
		status.Resources = &spec.Resources
		if s.deferral != "" {
			status.Resources = cmp.Or(resourcesInUse(s.pod, spec.Name), status.Resources)
		}
		status.AllocatedResources = status.Resources.Requests
	}
	waiting := func(reason, message string) {
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: reason, Message: message}
	}
	phase := container.Phase
	if inside.Stage == sandbox.PostStart {
		phase = loop.Creating
	}
	if phase != loop.Exited && !container.Alive() && !container.Current.Started.IsZero() {
		status.LastTerminationState = terminated(container.Current)
	}
	switch phase {
	case loop.Running, loop.Stopping:
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: registry.Timestamp(container.Current.Started)}
	case loop.Exited:
		status.State = terminated(container.Current)
		if status.State.Terminated == nil { // The container never started.
			status.State.Terminated = &corev1.ContainerStateTerminated{
				ExitCode: sandbox.ExitKilled,
				Reason:   "ContainerStatusUnknown",
			}
		}
	case loop.BackOff:
		const format = "back-off %s restarting failed container=%s pod=%s"
		waiting("CrashLoopBackOff", fmt.Sprintf(format, restartDelay(container), spec.Name, s.podName()))
	case loop.Misconfigured:
		_, problem := s.configure(i)
		waiting("CreateContainerConfigError", problem)
	case loop.BadImageName:
		waiting("InvalidImageName", imageNameProblem(spec.Image))
	case loop.NeverPulled:
		waiting("ErrImageNeverPull", neverPulledMessage(spec.Image))
	case loop.PullFailed:
		waiting("ErrImagePull", images.PullError(spec.Image))
	case loop.PullBackOff:
		const format = "Back-off pulling image %q: ErrImagePull: %s"
		waiting("ImagePullBackOff", fmt.Sprintf(format, spec.Image, images.PullError(spec.Image)))
	default:
		if len(s.pod.Spec.InitContainers) > 0 {
			waiting("PodInitializing", "")
		} else {
			waiting("ContainerCreating", "")
		}
	}
	identify(&status, container)
	return status
}

// identify adds the names that containerd gives to a container and to its image. The hashes in them are invented.
func identify(status *corev1.ContainerStatus, container loop.Container) {
	if container.Current.Started.IsZero() {
		return
	}
	idOf := func(restarts int32) string {
		run := fmt.Append(nil, container.PodUID, container.Name, restarts)
		return fmt.Sprintf("containerd://%x", sha256.Sum256(run))
	}
	status.ContainerID = idOf(container.Restarts)
	if ended := status.State.Terminated; ended != nil {
		ended.ContainerID = status.ContainerID
	}
	if last := status.LastTerminationState.Terminated; last != nil {
		last.ContainerID = status.ContainerID
		if container.Alive() || container.Phase == loop.Exited {
			last.ContainerID = idOf(container.Restarts - 1)
		}
	}
	// In any other phase, the container waits for a new image.
	if container.Alive() || container.Phase == loop.Exited || container.Phase == loop.BackOff {
		status.Image, status.ImageID = images.Identify(status.Image)
	}
}

func terminated(run loop.Run) corev1.ContainerState {
	if run.Finished.IsZero() {
		return corev1.ContainerState{}
	}
	reason := "Completed"
	if run.ExitCode != 0 {
		reason = "Error"
	}
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode:   run.ExitCode,
		Reason:     cmp.Or(run.Reason, reason),
		Message:    run.Message,
		StartedAt:  registry.Timestamp(run.Started),
		FinishedAt: registry.Timestamp(run.Finished),
	}}
}

// assignAddresses gives the pod the first free address in its node's range, or the node's own address.
func (s *podSync) assignAddresses(status *corev1.PodStatus) {
	node := object.Get[corev1.Node](s.c, "", s.pod.Spec.NodeName)
	if len(node.Status.Addresses) > 0 {
		status.HostIP = node.Status.Addresses[0].Address
		status.HostIPs = []corev1.HostIP{{IP: status.HostIP}}
	}
	if s.pod.Spec.HostNetwork && status.HostIP != "" {
		status.PodIP = status.HostIP
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
		return
	}
	block, err := netip.ParsePrefix(node.Spec.PodCIDR)
	if err != nil {
		return
	}
	taken := sets.New[string]()
	for _, pod := range object.Where[corev1.Pod](s.c, "", func(o *object.Object) bool { return o.Node == node.Name }) {
		taken.Insert(pod.Status.PodIP)
	}
	for address := block.Addr().Next().Next(); block.Contains(address); address = address.Next() {
		if !taken.Has(address.String()) {
			status.PodIP = address.String()
			status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
			return
		}
	}
}
