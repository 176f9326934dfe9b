package loop

import (
	"cmp"
	"errors"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/observe"
	"oplab/sim/internal/apiserver/registry"
)

// Program is what an image does when a kubelet starts it. Any other image just runs.
type Program struct {
	// Name is unique in the catalog.
	Name  string
	Image observe.Image
	// Unpullable makes the image one that no registry has.
	Unpullable bool
	// Start runs first. An error ends the container, as a failed main function would.
	Start func(c *Context) error

	// Controllers run for as long as the container does.
	Controllers []*Controller
	// Operates is the kind that the first controller is the operator of.
	// Of an operator's pods, only the one that has run longest reconciles: the leader.
	Operates schema.GroupVersionKind
	// Webhooks are served by path.
	Webhooks map[string]Webhook
}

// Webhook answers an admission request.
type Webhook func(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse

// Phase is where a container is in its life.
type Phase string

// The phases of a container. It starts out Waiting.
const (
	Waiting       Phase = ""
	Creating      Phase = "creating"
	PullFailed    Phase = "pull failed"
	PullBackOff   Phase = "pull back-off"
	Misconfigured Phase = "misconfigured"
	BadImageName  Phase = "bad image name"
	Running       Phase = "running"
	Stopping      Phase = "stopping"
	Exited        Phase = "exited"
	BackOff       Phase = "back-off"
)

// Container is a node's record of one container. The kubelet moves it through its phases.
type Container struct {
	Pod            Key
	PodUID         types.UID
	ServiceAccount string
	Name           string
	Image          string
	Program        string

	Phase Phase
	// Until is when the phase ends by itself, or zero.
	Until time.Time
	// Current is the run in progress or just ended, and Previous the one before.
	Current, Previous Run
	Restarts          int32
	PullFailures      int
}

// Run is one life of a container.
type Run struct {
	Started, Finished time.Time
	ExitCode          int32
	// Failure is why the program gave up while starting.
	Failure string
	// Log is only ever replaced, so forks can share it.
	Log []registry.LogLine
	// DroppedLines came before Log, and are no longer kept.
	DroppedLines int
}

// ProgramFor returns what a container runs, or nil for an ordinary image.
func (c *Context) ProgramFor(container corev1.Container) *Program {
	return c.loop.program(func(p *Program) bool { return p.Image.RunsIn(container) })
}

func (l *Loop) program(is func(*Program) bool) *Program {
	if i := slices.IndexFunc(l.system.Programs, is); i >= 0 {
		return l.system.Programs[i]
	}
	return nil
}

// serving returns the program that is alive in a container, or nil.
func (l *Loop) serving(container Container) *Program {
	if container.Phase != Running || container.Current.Failure != "" {
		return nil
	}
	return l.program(func(p *Program) bool { return p.Name == container.Program })
}

// Launch runs a program's Start in a container, as the pod's ServiceAccount.
func (c *Context) Launch(program *Program, container *Container) error {
	if program.Start == nil {
		return nil
	}
	inside := &Context{loop: c.loop, agent: program.Name}
	if len(program.Controllers) > 0 {
		inside.agent = program.Controllers[0].Agent
	}
	inside.enter(container)
	err := program.Start(inside)
	return cmp.Or(inside.denied, err)
}

// Containers returns a copy of what a node is running for a pod.
func (c *Context) Containers(pod Key) []Container { return slices.Clone(c.loop.containers[pod]) }

// SetContainers records what a node is running for a pod, and starts or stops the controllers in it.
func (c *Context) SetContainers(pod Key, containers []Container) {
	l := c.loop
	hadProgram := slices.ContainsFunc(slices.Concat(l.containers[pod], containers), func(c Container) bool { return c.Program != "" })
	if l.containers[pod] = containers; len(containers) == 0 {
		delete(l.containers, pod)
	}
	if hadProgram {
		l.assignWorkers()
	}
}

// assignWorkers works out which controllers run now. One that has just started has missed
// every event, so it looks at each of its objects.
func (l *Loop) assignWorkers() {
	var workers []worker
	for _, controller := range l.system.Controllers {
		workers = append(workers, worker{Controller: controller, id: workerID{controller: controller.Name}})
	}
	led := map[*Program]bool{}
	for _, container := range l.servingContainers() {
		program := l.serving(container)
		if led[program] {
			continue
		}
		led[program] = !program.Operates.Empty()
		index := slices.IndexFunc(l.containers[container.Pod], func(c Container) bool { return c.Name == container.Name })
		for _, controller := range program.Controllers {
			workers = append(workers, worker{controller, workerID{controller.Name, container.PodUID}, container.Pod, index})
		}
	}

	for _, w := range l.workers {
		if !slices.Contains(workers, w) {
			l.queue.forget(w.id)
		}
	}
	for _, w := range workers {
		if !slices.Contains(l.workers, w) {
			for _, o := range l.List(w.For, "") {
				l.queue.add(item{w.id, KeyOf(o)})
			}
		}
	}
	l.workers = workers
}

// servingContainers returns the containers with a live program, longest-running first.
func (l *Loop) servingContainers() []Container {
	var found []Container
	for _, containers := range l.containers {
		for _, container := range containers {
			if l.serving(container) != nil {
				found = append(found, container)
			}
		}
	}
	slices.SortFunc(found, func(a, b Container) int {
		return cmp.Or(a.Current.Started.Compare(b.Current.Started), cmp.Compare(a.PodUID, b.PodUID), cmp.Compare(a.Name, b.Name))
	})
	return found
}

// CallWebhook implements [registry.Pods].
func (l *Loop) CallWebhook(pod types.UID, path string, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	err := errors.New("connect: connection refused")
	for _, container := range l.containersOf(pod) {
		if program := l.serving(container); program != nil && len(program.Webhooks) > 0 {
			if webhook := program.Webhooks[path]; webhook != nil {
				return webhook(request), nil
			}
			err = errors.New("the server could not find the requested resource")
		}
	}
	return nil, err
}

// Log implements [registry.Pods].
func (l *Loop) Log(pod *corev1.Pod, name string, previous bool) registry.Log {
	for _, container := range l.containers[Key{Namespace: pod.Namespace, Name: pod.Name}] {
		if container.PodUID != pod.UID || container.Name != name {
			continue
		}
		run, running := container.Current, container.Phase == Running || container.Phase == Stopping
		if previous && container.Phase != BackOff {
			run, running = container.Previous, false
		}
		return registry.Log{Started: run.Started, Running: running, Lines: run.Log, Dropped: run.DroppedLines}
	}
	return registry.Log{}
}

func (l *Loop) containersOf(pod types.UID) []Container {
	for _, containers := range l.containers {
		if containers[0].PodUID == pod {
			return containers
		}
	}
	return nil
}
