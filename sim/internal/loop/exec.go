package loop

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/apiserver/registry"
)

// Exec implements [registry.Pods].
func (p podConnector) Exec(pod *corev1.Pod, name string, args []string) (registry.ExecResult, error) {
	l := p.loop
	key := Key{Namespace: pod.Namespace, Name: pod.Name}
	index := slices.IndexFunc(l.containers[key], func(c Container) bool { return c.Name == name && c.Phase == Running })
	if index < 0 {
		return registry.ExecResult{}, fmt.Errorf("unable to upgrade connection: container not found (%q)", name)
	}
	l.reconciles++ // A command can change the cluster without a write, so it counts as activity.
	c, leave := enterContainer(l, key, index)
	defer leave()

	output, err := runCommand(c, args)
	switch {
	case errors.Is(err, ErrNoCommand):
		return registry.ExecResult{}, fmt.Errorf("running %q is not simulated: no container really runs in the lab. "+
			"There is kill 1 in any pod, etcdctl in etcd's, and wget in Prometheus's", strings.Join(args, " "))
	case err != nil:
		return registry.ExecResult{Stdout: output, Stderr: err.Error() + "\n", Status: 1}, nil
	}
	return registry.ExecResult{Stdout: output}, nil
}

// runCommand runs `kill 1`, which every container has, or one of the program's own commands.
func runCommand(c *Context, args []string) (output string, err error) {
	if slices.Equal(args, []string{"kill", "1"}) {
		c.Exit(0, "")
		return "", nil
	}
	if c.program == nil || c.program.Exec == nil {
		return "", ErrNoCommand
	}
	return c.program.Exec(c, args)
}

// Log implements [registry.Pods].
func (p podConnector) Log(pod *corev1.Pod, name string, previous bool) registry.Log {
	for _, container := range p.loop.containers[Key{Namespace: pod.Namespace, Name: pod.Name}] {
		if container.PodUID != pod.UID || container.Name != name {
			continue
		}
		run := container.Current
		running := container.Phase == Running || container.Phase == Stopping
		// During a back-off the next run has not started, so the current run is also the previous run.
		if previous && container.Phase != BackOff {
			run = container.Previous
			running = false
		}
		return registry.Log{Started: run.Started, Running: running, Lines: run.Log, Dropped: run.DroppedLines}
	}
	return registry.Log{}
}
