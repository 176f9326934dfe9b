package builtin

import (
	"fmt"
	"slices"
	"time"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// How long things take on a node. Real times vary with the image; these are short and fixed.
const (
	pullTime = time.Second
	// The first container waits for the pod's sandbox as well.
	sandboxTime = 750 * time.Millisecond
	createTime  = 250 * time.Millisecond
	// probeTime passes before a container with a readiness probe is ready.
	probeTime = time.Second
	// crashTime passes before a program that failed to start has exited.
	crashTime = 500 * time.Millisecond
	initTime  = 100 * time.Millisecond
	jobTime   = time.Second
	stopTime  = 1500 * time.Millisecond
	// noticeTime is how long a failure shows as such, before it shows as a back-off.
	noticeTime = time.Second
)

// The delay before another pull or restart doubles between these bounds, as upstream.
const (
	firstBackOff = 10 * time.Second
	lastBackOff  = 5 * time.Minute
)

// Exit codes.
const (
	exitError      = 1
	exitKilled     = 137
	exitTerminated = 143
)

// advance takes a container through every phase that has ended.
func (s *podSync) advance(i int) {
	container, spec, now := &s.containers[i], s.specs[i], s.c.Now()
	if container.Image != spec.Image && !s.ended(i) {
		container.Image, container.Phase, container.PullFailures = spec.Image, loop.Waiting, 0
	}
	enter := func(phase loop.Phase, lasts time.Duration) { container.Phase, container.Until = phase, now.Add(lasts) }

	if container.Phase == loop.Misconfigured && s.environmentProblem(spec) == "" {
		s.start(i)
	}
	for container.Phase == loop.Waiting || !container.Until.IsZero() && !container.Until.After(now) {
		switch container.Phase {
		case loop.Waiting, loop.PullBackOff:
			if problem := imageNameProblem(spec.Image); problem != "" {
				s.c.Warn(s.pod, "InspectFailed", "%s", problem)
				s.c.Fault(s.pod, "bad image", "cannot start: its image's name is not valid")
				container.Phase, container.Until = loop.BadImageName, time.Time{}
				return
			}
			takes := createTime
			if i == 0 {
				takes += sandboxTime
			}
			if s.mustPull(spec) {
				s.c.Event(s.pod, "Pulling", "Pulling image %q", spec.Image)
				takes += pullTime
			}
			enter(loop.Creating, takes)
		case loop.Creating:
			if s.pull(spec) {
				s.start(i)
			} else {
				enter(loop.PullFailed, noticeTime)
			}
		case loop.PullFailed:
			s.c.Event(s.pod, "BackOff", "Back-off pulling image %q", spec.Image)
			enter(loop.PullBackOff, loop.Backoff(firstBackOff, lastBackOff, container.PullFailures))
			container.PullFailures++
		case loop.Running:
			container.Phase, container.Until, container.Current.Finished = loop.Exited, time.Time{}, now
			if failure := container.Current.Failure; failure != "" {
				s.c.Fault(s.pod, "crash", "crashed: "+failure)
			}
			if s.restarts(i) {
				enter(loop.Exited, noticeTime)
			}
		case loop.Exited:
			if container.Restarts == 0 {
				s.start(i) // The first restart comes at once.
				break
			}
			s.c.Warn(s.pod, "BackOff", "Back-off restarting failed container %s in pod %s", spec.Name, s.podName())
			enter(loop.BackOff, restartDelay(*container))
		default:
			s.start(i)
		}
	}
}

func restartDelay(container loop.Container) time.Duration {
	return loop.Backoff(firstBackOff, lastBackOff, int(container.Restarts)-1)
}

func (s *podSync) podName() string {
	return fmt.Sprintf("%s_%s(%s)", s.pod.Name, s.pod.Namespace, s.pod.UID)
}

func (s *podSync) node() *corev1.Node { return object.Get[corev1.Node](s.c, "", s.pod.Spec.NodeName) }

func (s *podSync) hasImage(image string) bool {
	return slices.ContainsFunc(s.node().Status.Images, func(i corev1.ContainerImage) bool { return slices.Contains(i.Names, image) })
}

func (s *podSync) mustPull(spec corev1.Container) bool {
	return spec.ImagePullPolicy == corev1.PullAlways || !s.hasImage(spec.Image)
}

// pull reports whether the node has the image now.
func (s *podSync) pull(spec corev1.Container) bool {
	if program := s.c.ProgramFor(spec); program != nil && program.Unpullable {
		s.c.Warn(s.pod, "Failed", "Failed to pull image %q: %s", spec.Image, pullError(spec.Image))
		s.c.Fault(s.pod, "no image", "cannot start: its image was not found")
		return false
	}
	if !s.mustPull(spec) {
		s.c.Event(s.pod, "Pulled", "Container image %q already present on machine", spec.Image)
		return true
	}
	s.c.Event(s.pod, "Pulled", "Successfully pulled image %q in %s (%s including waiting)", spec.Image, pullTime, pullTime)
	if !s.hasImage(spec.Image) {
		node := s.node().DeepCopy()
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{spec.Image}})
		_ = s.c.Update(node, "status") // If this is lost, the image is only pulled again.
	}
	return true
}

func imageNameProblem(image string) string {
	if _, err := reference.ParseNormalizedNamed(image); err != nil {
		return fmt.Sprintf("Failed to apply default image tag %q: couldn't parse image name %q: %v", image, image, err)
	}
	return ""
}

func pullError(image string) string {
	return fmt.Sprintf("failed to pull and unpack image %q: failed to resolve reference %q: %s: not found", image, image, image)
}

// start begins a run. Init containers and the containers of Jobs do their work and exit; others keep running.
func (s *podSync) start(i int) {
	container, spec, now := &s.containers[i], s.specs[i], s.c.Now()
	if problem := s.environmentProblem(spec); problem != "" {
		s.c.Warn(s.pod, "Failed", "Error: %s", problem)
		s.c.Fault(s.pod, "config", "cannot start: "+problem)
		container.Phase, container.Until = loop.Misconfigured, time.Time{}
		return
	}
	s.c.Event(s.pod, "Created", "Created container: %s", spec.Name)
	s.c.Event(s.pod, "Started", "Started container %s", spec.Name)
	if !container.Current.Started.IsZero() {
		container.Restarts++
		container.Previous = container.Current
	}
	container.Phase, container.Until, container.Current, container.Program = loop.Running, time.Time{}, loop.Run{Started: now}, ""
	switch owner := metav1.GetControllerOf(s.pod); {
	case s.isSidecar(i):
	case s.isInit(i):
		container.Until = now.Add(initTime)
	case owner != nil && owner.Kind == "Job":
		container.Until = now.Add(jobTime)
	}

	if program := s.c.ProgramFor(spec); program != nil {
		if program.Prepare != nil {
			container.Until = time.Time{} // It ends when it chooses to.
		}
		if err := s.c.Launch(program, spec, container); err != nil {
			container.Current.Failure, container.Current.ExitCode, container.Until = err.Error(), exitError, now.Add(crashTime)
		}
	}
}

func (s *podSync) restarts(i int) bool {
	if s.isSidecar(i) {
		return true
	}
	failed := s.containers[i].Current.ExitCode != 0
	switch s.pod.Spec.RestartPolicy {
	case corev1.RestartPolicyNever:
		return false
	case corev1.RestartPolicyOnFailure:
		return failed
	default:
		return failed || !s.isInit(i)
	}
}

// readyAt returns when a container is or will be ready, and zero if it is not running.
func (s *podSync) readyAt(i int) time.Time {
	container := s.containers[i]
	switch {
	case container.Phase != loop.Running && container.Phase != loop.Stopping:
		return time.Time{}
	case s.specs[i].ReadinessProbe != nil:
		return container.Current.Started.Add(probeTime)
	}
	return container.Current.Started
}
