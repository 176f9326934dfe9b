package loop

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/store"
)

// containerContext returns a context that acts as the ServiceAccount of a container's pod.
func containerContext(l *Loop, container *Container) *Context {
	c := &Context{
		loop:      l,
		user:      ServiceAccount(container.Pod.Namespace, container.ServiceAccount),
		container: container,
		program:   l.system.programIn(*container),
	}
	if c.program != nil {
		c.agent = cmp.Or(c.program.Agent, c.program.Name)
	}
	return c
}

// enterContainer returns a context that may change a running container. Call leave after the context's last use.
func enterContainer(l *Loop, pod Key, index int) (c *Context, leave func()) {
	containers := slices.Clone(l.containers[pod]) // Forks share the slice.
	l.containers[pod] = containers
	container := &containers[index]
	prepared, until := container.Current.Prepared, container.Until
	leave = func() {
		if container.Current.Prepared == prepared && container.Until.Equal(until) {
			return
		}
		// The program has finished preparing, or has exited. That changes the workers, and the kubelet must notice.
		l.assignWorkers()
		if stored := l.Get(object.ResourceOf[corev1.Pod](), pod.Namespace, pod.Name); stored != nil {
			l.handleChange(store.Change{New: stored})
		}
	}
	return containerContext(l, container), leave
}

// The following methods are for a program, which runs in a container.

// Pod names the pod that the program runs in.
func (c *Context) Pod() Key { return c.container.Pod }

// Scope returns the only namespace that the program works in, or "" if it works in all namespaces.
func (c *Context) Scope() string { return c.container.Scope }

// Uptime returns how long the container has been running.
func (c *Context) Uptime() time.Duration { return c.Now().Sub(c.container.Current.Started) }

// TimeInCharge returns how long the program has been the leader. Without an election, that is its uptime.
func (c *Context) TimeInCharge() time.Duration {
	if candidate := c.loop.candidates.in(*c.container); candidate.leads() {
		return c.Now().Sub(candidate.Leading)
	}
	return c.Uptime()
}

// Version returns the tag of the container's image.
func (c *Context) Version() string {
	return c.container.Image[strings.LastIndex(c.container.Image, ":")+1:]
}

// Flag returns the value of the container's argument --name=VALUE, or "".
func (c *Context) Flag(name string) string {
	for _, spec := range c.podSpec().Containers {
		for _, arg := range slices.Backward(spec.Args) {
			if value, found := strings.CutPrefix(arg, "--"+name+"="); found && spec.Name == c.container.Name {
				return strings.ReplaceAll(value, "$(POD_NAMESPACE)", c.Pod().Namespace)
			}
		}
	}
	return ""
}

// Mounted returns the files of a volume that holds a Secret, or nil. Reading them needs no permission.
func (c *Context) Mounted(volume string) map[string][]byte {
	for _, v := range c.podSpec().Volumes {
		if v.Name != volume || v.Secret == nil {
			continue
		}
		if secret := object.Get[corev1.Secret](c.loop.Tree, c.Pod().Namespace, v.Secret.SecretName); secret != nil {
			return secret.Data
		}
	}
	return nil
}

// ConfigMaps names the ConfigMaps that are mounted in the pod. Reading them needs no permission.
func (c *Context) ConfigMaps() (names []string) {
	for _, v := range c.podSpec().Volumes {
		if v.ConfigMap != nil {
			names = append(names, v.ConfigMap.Name)
		}
	}
	return names
}

func (c *Context) podSpec() *corev1.PodSpec {
	if pod := object.Get[corev1.Pod](c.loop.Tree, c.Pod().Namespace, c.Pod().Name); pod != nil {
		return &pod.Spec
	}
	return &corev1.PodSpec{}
}

// ServeTLS sets the certificate authority that signed the certificate of the program's webhooks.
// The API server calls the webhooks only if it trusts that authority.
func (c *Context) ServeTLS(authority []byte) { c.container.Current.Authority = authority }

// Log prints an entry in the program's format. Details are pairs of name and value.
// It does nothing for a built-in controller.
func (c *Context) Log(level, message string, details ...string) {
	if c.program != nil {
		format := cmp.Or(c.program.Logs, jsonLogs)
		c.Print(format.Line(c.Now(), level, message, details))
	}
}

// Print adds a line to the container's log.
func (c *Context) Print(line string) { c.container.Current.appendLog(c.Now(), line) }

// Exit ends the container after this pass. If the status is not zero, failure says why.
func (c *Context) Exit(status int32, failure string) {
	c.container.Current.ExitCode = status
	c.container.Current.Failure = failure
	c.container.Until = c.Now()
}

// The following methods are for the kubelet, which starts and stops containers.

// Containers returns a copy of the containers that a node is running for a pod.
func (c *Context) Containers(pod Key) []Container { return slices.Clone(c.loop.containers[pod]) }

// ResumePod works out what has happened inside a pod since its last checkpoint. It changes containers.
func (c *Context) ResumePod(pod *corev1.Pod, containers []Container) Pod {
	return resumePod(c.loop, pod, containers)
}

// SetContainers records the containers that a node is running for a pod, and starts or stops the controllers in them.
func (c *Context) SetContainers(pod Key, containers []Container) {
	l := c.loop
	hasProgram := func(container Container) bool { return container.Program != "" }
	affectsWorkers := slices.ContainsFunc(l.containers[pod], hasProgram) || slices.ContainsFunc(containers, hasProgram)
	if len(containers) == 0 {
		delete(l.containers, pod)
	} else {
		l.containers[pod] = containers
	}
	if affectsWorkers {
		l.assignWorkers()
	}
}

// ProgramFor returns the program that a container runs, or nil if its image has no program.
func (c *Context) ProgramFor(container corev1.Container) *Program {
	return c.loop.system.findProgram(container.Args, func(p *Program) bool { return p.Image.RunsIn(container) })
}

// Launch calls a program's Start function in a container, as the pod's ServiceAccount.
func (c *Context) Launch(program *Program, spec corev1.Container, container *Container) error {
	container.Program = program.Name
	if program.base != "" {
		container.Program = program.base
		container.Args = spec.Args
	}
	container.Scope = ""
	if program.Local != nil && program.Local(spec) {
		container.Scope = container.Pod.Namespace
	}
	container.Current.Prepared = program.Prepare == nil
	if program.Start == nil {
		return nil
	}
	inside := containerContext(c.loop, container)
	err := program.Start(inside)
	return cmp.Or(inside.denied, err)
}
