package builtin

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/loop"
	"oplab/sim/internal/sandbox"
)

// These are the times that a node takes. Real times depend on the image, and these are short and fixed.
const (
	pullTime = time.Second
	// The first container waits for the pod's sandbox as well.
	sandboxTime = 750 * time.Millisecond
	createTime  = 250 * time.Millisecond
	// crashTime passes before a program that failed to start has exited.
	crashTime = 500 * time.Millisecond
	// An init container and the container of a Job take this long, if the lab does not run their programs.
	initTime = 100 * time.Millisecond
	jobTime  = time.Second
	// noticeTime is how long the status shows a failure, before the status shows a back-off.
	noticeTime = time.Second
)

// The delay before another pull or restart doubles between these bounds, as in the real kubelet.
const (
	firstBackOff = 10 * time.Second
	lastBackOff  = 5 * time.Minute
	// After a run that has lasted this long, the delay starts again from nothing.
	backOffReset = 10 * time.Minute
)

// setPhase moves a container to a phase that has no fixed end.
func setPhase(container *loop.Container, phase loop.Phase) {
	container.Phase = phase
	container.Until = time.Time{}
}

// observe records the sandbox's Events, and notices if a container is stopping or has exited.
func (s *podSync) observe(i int) {
	container, inside, now := &s.Containers[i], s.Sandbox.Container(i), s.c.Now()
	if container.Alive() && inside.Alive() && !container.Until.IsZero() && !container.Until.After(now) {
		s.Sandbox.Exit(i, container.Current.ExitCode) // The container's program has exited.
	}
	for _, event := range s.Sandbox.TakeEvents() {
		if event.Warning {
			s.c.Warn(s.pod, event.Reason, "%s", event.Message)
		} else {
			s.c.Event(s.pod, event.Reason, "%s", event.Message)
		}
	}
	switch {
	case !container.Alive():
	case inside.Stopping():
		container.Phase = loop.Stopping
	case !inside.Alive():
		s.recordExit(i)
	}
}

func (s *podSync) recordExit(i int) {
	container, inside := &s.Containers[i], s.Sandbox.Container(i)
	run := &container.Current
	s.CollectLogs()
	run.Finished = inside.Ends
	run.ExitCode = inside.ExitCode
	run.Message = cmp.Or(inside.StartError, s.Sandbox.TerminationMessage(i), messageFromLog(&s.specs[i], run))
	switch {
	case inside.StartError != "":
		run.Reason = "StartError"
		s.c.RecordProblem(s.pod, "crash", "cannot start: its command was not found")
	case run.Failure != "":
		s.c.RecordProblem(s.pod, "crash", "crashed: "+run.Failure)
	case inside.Unhealthy:
		s.c.RecordProblem(s.pod, "unhealthy", "was stopped, because a probe or a hook failed")
	case run.ExitCode != 0 && container.Phase == loop.Running && s.pod.DeletionTimestamp == nil:
		s.c.RecordProblem(s.pod, "crash", fmt.Sprint("exited with status ", run.ExitCode))
	}
	if run.Finished.Sub(run.Started) > backOffReset {
		container.ForgivenRestarts = container.Restarts
	}
	setPhase(container, loop.Exited)
	if shouldRestart(s.pod, &s.specs[i], s.isInit(i), run.ExitCode, inside.Unhealthy) {
		container.Until = s.c.Now().Add(noticeTime)
	}
}

// advance moves a container on from each phase that has ended, until the container is in a phase that has not.
func (s *podSync) advance(i int) {
	container, spec, now := &s.Containers[i], &s.specs[i], s.c.Now()
	puller := imagePuller{s.c, s.pod, spec}
	if container.Image != spec.Image && !s.ended(i) {
		s.recreate(i, "definition changed, will be restarted")
	} else if container.Phase == loop.Running && s.deferral == "" && resizeNeedsRestart(s.pod, spec) {
		s.recreate(i, "resize requires restart")
	}
	enter := func(phase loop.Phase, lasts time.Duration) {
		container.Phase = phase
		container.Until = now.Add(lasts)
	}

	if container.Phase == loop.NeverPulled && puller.isOnNode() {
		container.Phase = loop.Waiting
	}
	if container.Phase == loop.Misconfigured {
		if _, problem := s.configure(i); problem == "" {
			s.start(i)
		}
	}
	for container.Phase == loop.Waiting || !container.Until.IsZero() && !container.Until.After(now) {
		switch container.Phase {
		case loop.Waiting, loop.PullBackOff:
			if refusal := puller.refusal(); refusal != loop.Waiting {
				puller.reportRefusal(refusal)
				setPhase(container, refusal)
				return
			}
			takes := createTime
			if i == 0 {
				takes += sandboxTime
			}
			if puller.mustPull() {
				s.c.Event(s.pod, "Pulling", "Pulling image %q", spec.Image)
				takes += pullTime
			}
			enter(loop.Creating, takes)
		case loop.Creating:
			if puller.pull() {
				s.start(i)
			} else {
				enter(loop.PullFailed, noticeTime)
			}
		case loop.PullFailed:
			s.c.Event(s.pod, "BackOff", "Back-off pulling image %q", spec.Image)
			s.c.Warn(s.pod, "Failed", "Error: ImagePullBackOff")
			enter(loop.PullBackOff, loop.Backoff(firstBackOff, lastBackOff, container.PullFailures))
			container.PullFailures++
		case loop.Running, loop.Stopping:
			s.observe(i)
		case loop.Exited:
			if container.Restarts == container.ForgivenRestarts {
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

// recreate makes a container start again, because its spec has changed. A running container is stopped at once.
func (s *podSync) recreate(i int, why string) {
	container := &s.Containers[i]
	if container.Alive() {
		s.c.Event(s.pod, "Killing", "Container %s %s", container.Name, why)
		s.Sandbox.Exit(i, 0)
		s.observe(i)
	}
	container.Image = s.specs[i].Image
	container.PullFailures = 0
	setPhase(container, loop.Waiting)
}

func restartDelay(container loop.Container) time.Duration {
	return loop.Backoff(firstBackOff, lastBackOff, int(container.Restarts-container.ForgivenRestarts)-1)
}

// start begins a run.
func (s *podSync) start(i int) {
	container, spec, now := &s.Containers[i], s.specs[i], s.c.Now()
	env, problem := s.configure(i)
	if problem != "" {
		s.c.Warn(s.pod, "Failed", "Error: %s", problem)
		s.c.RecordProblem(s.pod, "config", "cannot start: "+problem)
		setPhase(container, loop.Misconfigured)
		return
	}
	if !container.Current.Started.IsZero() {
		container.Restarts++
		container.Previous = container.Current
	}
	setPhase(container, loop.Running)
	container.Current = loop.Run{Started: now}
	container.Program = ""

	program := s.c.ProgramFor(spec)
	launch := sandbox.Launch{Env: env, Program: program != nil}
	switch owner := metav1.GetControllerOf(s.pod); {
	case s.isSidecar(i):
	case program != nil && program.Prepare != nil: // The program decides when it exits.
	case s.isInit(i):
		launch.WorkTime = initTime
	case owner != nil && owner.Kind == "Job":
		launch.WorkTime = jobTime
	}
	if program != nil {
		if err := s.c.Launch(program, spec, container); err != nil {
			container.Current.Failure = err.Error()
			container.Current.ExitCode = 1
			container.Until = now.Add(crashTime)
			launch.WorkTime = 0
		}
	}
	s.Sandbox.Start(i, launch)
	s.c.Event(s.pod, "Created", "Container created")
	if failure := s.Sandbox.Container(i).StartError; failure != "" {
		s.c.Warn(s.pod, "Failed", "Error: %s", failure)
	} else {
		s.c.Event(s.pod, "Started", "Container started")
	}
	s.observe(i)
}
