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

// These are the times that a node takes. Real times depend on the image, and these are short and fixed.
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
	// noticeTime is how long the status shows a failure, before the status shows a back-off.
	noticeTime = time.Second
)

// The delay before another pull or restart doubles between these bounds, as in the real kubelet.
const (
	firstBackOff = 10 * time.Second
	lastBackOff  = 5 * time.Minute
)

// These are exit codes.
const (
	exitError      = 1
	exitKilled     = 137
	exitTerminated = 143
)

// setPhase moves a container to a phase that has no fixed end.
func setPhase(container *loop.Container, phase loop.Phase) {
	container.Phase = phase
	container.Until = time.Time{}
}

// setExited ends a container's run.
func setExited(container *loop.Container, now time.Time) {
	setPhase(container, loop.Exited)
	container.Current.Finished = now
}

// advance moves a container on from each phase that has ended, until the container is in a phase that has not.
func (s *podSync) advance(i int) {
	container, spec, now := &s.containers[i], s.specs[i], s.c.Now()
	if container.Image != spec.Image && !s.ended(i) {
		container.Image = spec.Image
		container.Phase = loop.Waiting
		container.PullFailures = 0
	}
	enter := func(phase loop.Phase, lasts time.Duration) {
		container.Phase = phase
		container.Until = now.Add(lasts)
	}

	if container.Phase == loop.Misconfigured && s.environmentProblem(spec) == "" {
		s.start(i)
	}
	for container.Phase == loop.Waiting || !container.Until.IsZero() && !container.Until.After(now) {
		switch container.Phase {
		case loop.Waiting, loop.PullBackOff:
			if problem := imageNameProblem(spec.Image); problem != "" {
				s.c.Warn(s.pod, "InspectFailed", "%s", problem)
				s.c.RecordProblem(s.pod, "bad image", "cannot start: its image's name is not valid")
				setPhase(container, loop.BadImageName)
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
			setExited(container, now)
			if failure := container.Current.Failure; failure != "" {
				s.c.RecordProblem(s.pod, "crash", "crashed: "+failure)
			}
			if s.shouldRestart(i) {
				enter(loop.Exited, noticeTime)
			}
		case loop.Exited:
			if container.Restarts == 0 {
				s.start(i) // The first restart has no back-off.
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
	return slices.ContainsFunc(s.node().Status.Images, func(pulled corev1.ContainerImage) bool {
		return slices.Contains(pulled.Names, image)
	})
}

func (s *podSync) mustPull(spec corev1.Container) bool {
	return spec.ImagePullPolicy == corev1.PullAlways || !s.hasImage(spec.Image)
}

// pull pulls a container's image if that is needed, and reports whether the node has the image now.
func (s *podSync) pull(spec corev1.Container) bool {
	if program := s.c.ProgramFor(spec); program != nil && program.Unpullable {
		s.c.Warn(s.pod, "Failed", "Failed to pull image %q: %s", spec.Image, pullError(spec.Image))
		s.c.RecordProblem(s.pod, "no image", "cannot start: its image was not found")
		return false
	}
	if !s.mustPull(spec) {
		s.c.Event(s.pod, "Pulled", "Container image %q already present on machine", spec.Image)
		return true
	}
	s.c.Event(s.pod, "Pulled",
		"Successfully pulled image %q in %s (%s including waiting)", spec.Image, pullTime, pullTime)
	if !s.hasImage(spec.Image) {
		node := s.node().DeepCopy()
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{spec.Image}})
		_ = s.c.Update(node, "status") // If this fails, the image is only pulled again.
	}
	return true
}

func imageNameProblem(image string) string {
	if _, err := reference.ParseNormalizedNamed(image); err != nil {
		const format = "Failed to apply default image tag %[1]q: couldn't parse image name %[1]q: %[2]v"
		return fmt.Sprintf(format, image, err)
	}
	return ""
}

func pullError(image string) string {
	const format = "failed to pull and unpack image %[1]q: failed to resolve reference %[1]q: %[1]s: not found"
	return fmt.Sprintf(format, image)
}

// start begins a run. Init containers and the containers of Jobs exit after a short time. The others keep running.
func (s *podSync) start(i int) {
	container, spec, now := &s.containers[i], s.specs[i], s.c.Now()
	if problem := s.environmentProblem(spec); problem != "" {
		s.c.Warn(s.pod, "Failed", "Error: %s", problem)
		s.c.RecordProblem(s.pod, "config", "cannot start: "+problem)
		setPhase(container, loop.Misconfigured)
		return
	}
	s.c.Event(s.pod, "Created", "Created container: %s", spec.Name)
	s.c.Event(s.pod, "Started", "Started container %s", spec.Name)
	if !container.Current.Started.IsZero() {
		container.Restarts++
		container.Previous = container.Current
	}
	setPhase(container, loop.Running)
	container.Current = loop.Run{Started: now}
	container.Program = ""
	switch owner := metav1.GetControllerOf(s.pod); {
	case s.isSidecar(i):
	case s.isInit(i):
		container.Until = now.Add(initTime)
	case owner != nil && owner.Kind == "Job":
		container.Until = now.Add(jobTime)
	}

	if program := s.c.ProgramFor(spec); program != nil {
		if program.Prepare != nil {
			container.Until = time.Time{} // The program decides when it exits.
		}
		if err := s.c.Launch(program, spec, container); err != nil {
			container.Current.Failure = err.Error()
			container.Current.ExitCode = exitError
			container.Until = now.Add(crashTime)
		}
	}
}

// shouldRestart applies the restart policy to a container that has exited.
func (s *podSync) shouldRestart(i int) bool {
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

// readyAt returns when a container became or will become ready. It returns zero if the container is not running.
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
