package loop

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/sandbox"
)

// followInterval is the least time between two updates of a log that is being followed.
const followInterval = 250 * time.Millisecond

// Exec implements [registry.Pods]. The container's program gets the command first, and then the sandbox does.
func (p podConnector) Exec(pod *corev1.Pod, name string, args []string) (registry.ExecResult, error) {
	l := p.loop
	key := Key{Namespace: pod.Namespace, Name: pod.Name}
	index := slices.IndexFunc(l.containers[key], func(c Container) bool {
		return c.PodUID == pod.UID && c.Name == name && c.Alive()
	})
	if index < 0 {
		return registry.ExecResult{}, fmt.Errorf("unable to upgrade connection: container not found (%q)", name)
	}
	if len(args) == 0 {
		return registry.ExecResult{}, errors.New("you must specify at least one command for the container")
	}
	l.reconciles++ // A command can change the cluster without a write, so it counts as activity.
	switch output, err := execInProgram(l, key, index, args); {
	case errors.Is(err, ErrNoCommand):
		return execInSandbox(l, pod, index, args)
	case err != nil:
		return registry.ExecResult{Stdout: output, Stderr: err.Error() + "\n", Status: 1}, nil
	default:
		return registry.ExecResult{Stdout: output}, nil
	}
}

func isKill(args []string) bool { return slices.Equal(args, []string{"kill", "1"}) }

func execInProgram(l *Loop, pod Key, index int, args []string) (output string, err error) {
	c, leave := enterContainer(l, pod, index)
	defer leave()
	switch {
	case c.program != nil && isKill(args):
		c.Exit(0, "")
		return "", nil
	case c.program != nil && c.program.Exec != nil:
		return c.program.Exec(c, args)
	}
	return "", ErrNoCommand
}

func execInSandbox(l *Loop, pod *corev1.Pod, index int, args []string) (_ registry.ExecResult, err error) {
	key := Key{Namespace: pod.Namespace, Name: pod.Name}
	resumed := resumePod(l, pod, slices.Clone(l.containers[key]))
	resumed.Sandbox.Refresh()
	var result sandbox.Result
	if isKill(args) {
		resumed.Sandbox.Terminate(index)
	} else if result, err = sandbox.Exec(resumed.Sandbox, index, args); err != nil {
		return registry.ExecResult{}, err
	}
	l.containers[key] = resumed.Checkpoint()
	wakeKubelet(l, key, l.Now())
	return registry.ExecResult{Stdout: result.Stdout, Stderr: result.Stderr, Status: result.Status}, nil
}

// Log implements [registry.Pods].
func (p podConnector) Log(pod *corev1.Pod, name string, previous bool) registry.Log {
	key := Key{Namespace: pod.Namespace, Name: pod.Name}
	index := slices.IndexFunc(p.loop.containers[key], func(c Container) bool {
		return c.PodUID == pod.UID && c.Name == name
	})
	if index < 0 {
		return registry.Log{}
	}
	updateLogs(p.loop, pod)
	container := p.loop.containers[key][index]
	run, running := container.Current, container.Alive()
	// During a back-off the next run has not started, so the current run is also the previous run.
	if previous && container.Phase != BackOff {
		run = container.Previous
		running = false
	}
	return registry.Log{Started: run.Started, Running: running, Lines: run.Log, Dropped: run.DroppedLines}
}

// updateLogs works out what a pod has printed since its checkpoint. It also sets one timer for the pod's next command.
// A reader who follows the log reads again then, so the clock keeps moving for as long as someone is reading.
func updateLogs(l *Loop, pod *corev1.Pod) {
	key := Key{Namespace: pod.Namespace, Name: pod.Name}
	state := l.containers[key][0].Sandbox
	if state == nil || state.Due().IsZero() {
		return
	}
	if !state.Due().After(l.Now()) {
		l.containers[key] = resumePod(l, pod, slices.Clone(l.containers[key])).Checkpoint()
		state = l.containers[key][0].Sandbox
	}
	if due := state.Due(); state.Changed {
		wakeKubelet(l, key, l.Now())
	} else if !due.IsZero() {
		wakeKubelet(l, key, l.Now().Add(max(followInterval, due.Sub(l.Now()))))
	}
}
