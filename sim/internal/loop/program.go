package loop

import (
	"cmp"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/store"
)

// Program is what an image does when a kubelet starts it. Any other image just runs.
type Program struct {
	// Name is unique in the catalog, and Agent is the program's name in managedFields.
	Name, Agent string
	Image       observe.Image
	// Configure, if set, makes the program that runs from its container's arguments.
	Configure func(args []string) *Program
	// Unpullable makes the image one that no registry has.
	Unpullable bool
	// Logs is how it prints. Nil means JSON.
	Logs *LogFormat

	// Start runs first. An error ends the container, as a failed main function would.
	Start func(c *Context) error
	// Elected lets only the pod that has run longest go on from there: the leader.
	Elected bool
	// Local, if it is true of a container, keeps it to its pod's namespace, which has a leader of its own.
	Local func(corev1.Container) bool
	// Prepare is tried again after each delay that it returns. An error ends the container.
	Prepare func(c *Context) (again time.Duration, err error)
	// Controllers run once Prepare has finished, for as long as the container does.
	Controllers []*Controller

	// Webhooks are served by path.
	Webhooks map[string]Webhook
	// API is served through an APIService, from the objects that List makes up for a namespace.
	API  *registry.Extension
	List func(c *Context, namespace string) []unstructured.Unstructured
	// Exec runs a command in the container. It returns [ErrNoCommand] for one that it lacks.
	Exec func(c *Context, args []string) (output string, err error)

	// base names the catalog's program that this one was configured from.
	base string
}

// Webhook answers an admission request.
type Webhook func(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse

// ProgramFor returns what a container runs, or nil for an ordinary image.
func (c *Context) ProgramFor(container corev1.Container) *Program {
	return c.loop.program(container.Args, func(p *Program) bool { return p.Image.RunsIn(container) })
}

func (l *Loop) program(args []string, is func(*Program) bool) *Program {
	i := slices.IndexFunc(l.system.Programs, is)
	if i < 0 {
		return nil
	}
	base := l.system.Programs[i]
	if base.Configure == nil {
		return base
	}
	configured := base.Configure(args)
	configured.base = base.Name
	return configured
}

func (l *Loop) programIn(container Container) *Program {
	return l.program(container.Args, func(p *Program) bool { return p.Name == container.Program })
}

// serving returns the program that is alive in a container, or nil.
func (l *Loop) serving(container Container) *Program {
	ended := !container.Until.IsZero() && !container.Until.After(l.Now())
	if container.Phase != Running || container.Current.Failure != "" || ended {
		return nil
	}
	return l.programIn(container)
}

// Launch runs a program's Start in a container, as the pod's ServiceAccount.
func (c *Context) Launch(program *Program, spec corev1.Container, container *Container) error {
	container.Program, container.Scope, container.Current.Prepared = program.Name, "", program.Prepare == nil
	if program.base != "" {
		container.Program, container.Args = program.base, spec.Args
	}
	if program.Local != nil && program.Local(spec) {
		container.Scope = container.Pod.Namespace
	}
	if program.Start == nil {
		return nil
	}
	inside := c.loop.contextIn(container)
	err := program.Start(inside)
	return cmp.Or(inside.denied, err)
}

func (l *Loop) contextIn(container *Container) *Context {
	c := &Context{loop: l, container: container, program: l.programIn(*container), user: ServiceAccount(container.Pod.Namespace, container.ServiceAccount)}
	if c.program != nil {
		c.agent = cmp.Or(c.program.Agent, c.program.Name)
	}
	return c
}

// enter returns a context in a running container. Call leave when it is done with.
func (l *Loop) enter(pod Key, index int) (c *Context, leave func()) {
	containers := slices.Clone(l.containers[pod])
	l.containers[pod] = containers
	container := &containers[index]
	before := *container
	return l.contextIn(container), func() {
		if container.Current.Prepared == before.Current.Prepared && container.Until.Equal(before.Until) {
			return
		}
		l.assignWorkers()
		if stored := l.Get(object.ResourceOf[corev1.Pod](), pod.Namespace, pod.Name); stored != nil {
			l.wake(store.Change{New: stored}) // So that its kubelet notices.
		}
	}
}

// preparing runs a program's Prepare as a controller with one key.
var preparing = &Controller{Reconcile: func(c *Context, _ Key) (Result, error) {
	again, err := c.program.Prepare(c)
	switch {
	case c.denied != nil:
	case err != nil:
		c.Exit(1, err.Error())
	case again == 0:
		c.container.Current.Prepared = true
	}
	return Result{RequeueAfter: again}, nil
}}

// assignWorkers starts and stops controllers. One that has just started has missed every event, so it looks at each of its objects.
func (l *Loop) assignWorkers() {
	workers := l.runningWorkers()
	for _, w := range l.workers {
		if !slices.ContainsFunc(workers, w.is) {
			l.queue.forget(w.id)
		}
	}
	for _, w := range workers {
		if !slices.ContainsFunc(l.workers, w.is) {
			l.queueAll(w)
		}
	}
	if !slices.EqualFunc(l.workers, workers, worker.is) {
		l.known = nil
	}
	l.workers = workers
}

func (w worker) is(other worker) bool { return w.id == other.id }

func (l *Loop) queueAll(w worker) {
	if w.Controller == preparing {
		l.queue.add(item{Worker: w.id}, l.deed)
		return
	}
	for _, o := range l.List(w.For, w.scope) {
		l.queue.add(item{w.id, KeyOf(o)}, l.deed)
	}
}

// Pause implements [observe.Control].
func (l *Loop) Pause(controllers []string) {
	if !slices.Equal(l.paused, controllers) {
		l.paused = slices.Clone(controllers)
		l.assignWorkers()
	}
}

// Resync has every controller look at each of its objects again, as an informer does from time to time.
func (l *Loop) Resync() {
	for _, w := range l.workers {
		l.queueAll(w)
	}
}

func (l *Loop) runningWorkers() (workers []worker) {
	for _, controller := range l.system.Controllers {
		if !slices.Contains(l.paused, controller.Name) {
			workers = append(workers, worker{Controller: controller, id: workerID{Controller: controller.Name}})
		}
	}
	led := map[[3]string]bool{}
	for _, container := range l.servingContainers() {
		program := l.serving(container)
		election := [3]string{container.Program, program.Name, container.Scope}
		if led[election] {
			continue
		}
		led[election] = program.Elected
		controllers := program.Controllers
		if !container.Current.Prepared {
			controllers = []*Controller{preparing}
		}
		index := slices.IndexFunc(l.containers[container.Pod], func(c Container) bool { return c.Name == container.Name })
		for _, controller := range controllers {
			id := workerID{cmp.Or(controller.Name, container.Name+"/prepare"), container.PodUID}
			workers = append(workers, worker{controller, id, container.Pod, index, container.Scope})
		}
	}
	return workers
}

// servingContainers returns the containers with a live program, longest-running first.
func (l *Loop) servingContainers() []Container {
	return slices.DeleteFunc(l.allContainers(), func(c Container) bool { return l.serving(c) == nil })
}

// allContainers returns those that run a program, or last did, in the order in which they started.
func (l *Loop) allContainers() []Container {
	var found []Container
	for _, containers := range l.containers {
		for _, container := range containers {
			if container.Program != "" {
				found = append(found, container)
			}
		}
	}
	slices.SortFunc(found, func(a, b Container) int {
		return cmp.Or(a.Current.Started.Compare(b.Current.Started), cmp.Compare(a.PodUID, b.PodUID), cmp.Compare(a.Name, b.Name))
	})
	return found
}
