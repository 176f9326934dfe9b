package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/images"
	"oplab/sim/internal/sandbox/sh"
)

// These are exit codes.
const (
	ExitStartError = 128
	ExitKilled     = 137
	ExitTerminated = 143
)

// stopTime is how long a program that the lab does not run takes to exit after SIGTERM.
const stopTime = 1500 * time.Millisecond

// Launch says how to start a container.
type Launch struct {
	// Env holds the variables of the container's spec, as NAME=VALUE.
	Env []string
	// Program means that the caller runs the container's program.
	Program bool
	// WorkTime becomes [Container.WorkTime].
	WorkTime time.Duration
}

// Start begins a new run of a container, and runs its command until that first waits.
func (s *Sandbox) Start(i int, launch Launch) {
	spec := &s.specs[i]
	s.Adopt(i, launch.Env)
	c := &s.state.Containers[i]
	c.WorkTime = launch.WorkTime
	c.Started, c.Ready = false, false
	newView(s, i).copySubPaths()

	args, known := commandLine(spec, newView(s, i).expand)
	server := images.Inspect(spec.Image).Server
	if server != nil && (!known || len(spec.Command) == 0 && args[0] == server.Command) {
		args = failingStart(newView(s, i), server)
		known = args != nil
		c.Serves = !known && !hasOwnSettings(spec, server)
		c.WorkTime = 0
	}
	switch {
	case launch.Program:
		s.assumeSuccess(i)
	case !known:
		s.abandon(i, "the image "+spec.Image)
	case startError(spec.Image, args[0]) != "":
		c.StartError = "failed to create containerd task: failed to create shim task: OCI runtime create failed: " +
			"runc create failed: " + startError(spec.Image, args[0])
		s.Exit(i, ExitStartError)
		return
	default:
		c.Main = newView(s, i).start(args)
		s.runMain(i)
	}
	if c.Alive() {
		s.startHook(i, PostStart, cmp.Or(spec.Lifecycle, &corev1.Lifecycle{}).PostStart)
	}
	s.filesChanged()
}

// Adopt records that a container is running and ready, with a program that the lab does not run, and with no probes.
// It is for a container that was not started in a sandbox.
func (s *Sandbox) Adopt(i int, env []string) {
	s.state.Containers[i] = Container{
		Stage:   Running,
		Image:   s.specs[i].Image,
		Created: s.state.Now,
		Env:     env,
		Started: true,
		Ready:   true,
	}
	delete(s.environs, i)
	maps.DeleteFunc(s.state.Files, func(key string, _ storedFile) bool { return isWithin(key, layerOf(i)) })
}

func (s *Sandbox) runMain(i int) {
	c, v := &s.state.Containers[i], newView(s, i)
	v.print = func(text string, _ bool) { s.print(i, text) }
	v.note = func(text string) { s.note(i, "%s", text) }
	v.hasInput = s.specs[i].Stdin || s.specs[i].TTY
	s.steps += c.Main.Run(v)
	switch c.Main.State {
	case sh.Exited:
		s.Exit(i, int32(c.Main.Status))
	case sh.Abandoned:
		if endless, _ := c.Main.Endless(); endless {
			c.WorkTime = 0
		}
		s.abandon(i, c.Main.Unsupported)
	}
}

// abandon says in a container's log what the lab cannot run, and what it assumes instead.
func (s *Sandbox) abandon(i int, what string) {
	assumption := "keeps running, and prints nothing more"
	if s.state.Containers[i].WorkTime > 0 {
		assumption = "exits with status 0, whatever the real one would do"
	}
	s.note(i, "the lab does not run %s. This container %s.", what, assumption)
	s.assumeSuccess(i)
	s.wakeProbes()
}

func (s *Sandbox) assumeSuccess(i int) {
	if c := &s.state.Containers[i]; c.WorkTime > 0 {
		s.exitBy(i, s.state.Now.Add(c.WorkTime), 0)
	}
}

// exitBy makes a container exit at a time, unless it will exit before that.
func (s *Sandbox) exitBy(i int, at time.Time, code int32) {
	if c := &s.state.Containers[i]; c.Ends.IsZero() || at.Before(c.Ends) {
		c.Ends = at
		c.ExitCode = code
	}
}

// Exit ends a container's run at once.
func (s *Sandbox) Exit(i int, code int32) {
	c := &s.state.Containers[i]
	s.endLine(i)
	c.Stage = Exited
	c.Ends = s.state.Now
	c.ExitCode = code
	c.Started, c.Ready = false, false
	c.Hook = sh.Process{}
	c.Probes = nil
	s.state.Changed = true
	s.wakeProbes()
}

// Stop runs a container's preStop hook, sends SIGTERM, and kills the container at the deadline. It follows
// killContainer. A later call can only bring the deadline forward.
func (s *Sandbox) Stop(i int, deadline time.Time, message string) {
	c := &s.state.Containers[i]
	if !c.Alive() {
		return
	}
	s.exitBy(i, deadline, ExitKilled)
	if !c.Stopping() {
		s.event(false, "Killing", "%s", cmp.Or(message, "Stopping container "+s.specs[i].Name))
		s.stopProbes(i)
		s.startHook(i, PreStop, cmp.Or(s.specs[i].Lifecycle, &corev1.Lifecycle{}).PreStop)
	}
	if c.Alive() && !c.Ends.After(s.state.Now) {
		s.Exit(i, c.ExitCode)
	}
}

// Terminate sends SIGTERM to a container's first process.
func (s *Sandbox) Terminate(i int) {
	c, now := &s.state.Containers[i], s.state.Now
	switch {
	case c.opaque() && c.WorkTime > 0: // The container has not finished its work.
		c.ExitCode = ExitTerminated
		s.exitBy(i, now.Add(stopTime), ExitTerminated)
	case c.opaque():
		s.exitBy(i, now.Add(stopTime), 0)
	default:
		c.Main.Terminate(now)
		if wakeOf(&c.Main).Equal(now) {
			s.runMain(i)
		}
	}
}

// stopUnhealthy stops a container because a probe or a hook has failed. The probe's grace period may be nil.
func (s *Sandbox) stopUnhealthy(i int, grace *int64, message string) {
	const longest = 365 * 24 * 60 * 60
	seconds := *cmp.Or(grace, s.pod.Spec.TerminationGracePeriodSeconds, new(int64(0)))
	s.state.Containers[i].Unhealthy = true
	s.Stop(i, s.state.Now.Add(time.Duration(min(seconds, longest))*time.Second), message)
}

// startHook enters the stage of a hook, which may be nil.
func (s *Sandbox) startHook(i int, stage Stage, hook *corev1.LifecycleHandler) {
	c := &s.state.Containers[i]
	c.Stage = stage
	args := []string{"true"}
	switch {
	case hook == nil:
	case hook.Exec != nil && len(hook.Exec.Command) > 0:
		args = hook.Exec.Command
	case hook.Sleep != nil:
		args = []string{"sleep", fmt.Sprint(hook.Sleep.Seconds)}
	case hook.HTTPGet != nil && hook.HTTPGet.Host == "": // Any answer will do, even an error's status.
		port, err := portOf(&s.specs[i], hook.HTTPGet.Port)
		if err != nil || Serve(s, port, "/").Outcome == sh.Refused {
			args = []string{"false"}
		}
	}
	c.Hook = newView(s, i).start(args)
	s.runHook(i)
}

// runHook continues a hook, and leaves its stage if it has ended. A hook that the lab cannot run succeeds.
func (s *Sandbox) runHook(i int) {
	c := &s.state.Containers[i]
	s.steps += c.Hook.Run(newView(s, i))
	if c.Hook.State == sh.Sleeping || c.Hook.State == sh.Blocked {
		return
	}
	failed := c.Hook.State == sh.Exited && c.Hook.Status != 0 || startError(c.Image, c.Hook.Args[0]) != ""
	if c.Hook.State == sh.Abandoned && !failed {
		s.note(i, "the lab does not run %s. This container's hook counts as successful.", c.Hook.Unsupported)
		c.Serves = false // The hook may have changed the server's files.
	}
	c.Hook = sh.Process{}
	s.state.Changed = true
	switch {
	case c.Stage == PostStart && failed:
		s.event(true, "FailedPostStartHook", "PostStartHook failed")
		s.stopUnhealthy(i, nil, "FailedPostStartHook")
	case c.Stage == PostStart:
		c.Stage = Running
		s.startProbes(i)
	default:
		if failed {
			s.event(true, "FailedPreStopHook", "PreStopHook failed")
		}
		c.Stage = Terminating
		s.Terminate(i)
	}
}

// TerminationMessage returns what a container has written to its terminationMessagePath.
func (s *Sandbox) TerminationMessage(i int) string {
	const maxBytes = 4 << 10
	file, _ := newView(s, i).Read(s.specs[i].TerminationMessagePath) // A file that is missing counts as empty.
	return strings.ToValidUTF8(file.Data[max(0, len(file.Data)-maxBytes):], "")
}
