package loop

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
)

// workerID distinguishes the copies of a controller that run in different pods. A built-in controller has no pod.
type workerID struct {
	Controller string    `json:"Controller"`
	Pod        types.UID `json:"Pod,omitempty"`
}

// worker is a controller that is running.
type worker struct {
	*Controller
	id workerID
	// A program's controller runs in this pod, in the container with this index.
	pod       Key
	container int
	// scope is the only namespace that the worker reconciles, or empty for all namespaces.
	scope string
	// urgent marks an elector whose container has started or stopped since its last pass.
	urgent bool
}

// runs reports whether the worker runs a controller. It cannot compare pointers, because a configured program is built
// again each time that it is needed.
func (w worker) runs(controller *Controller) bool {
	return w.Name == controller.Name && w.For == controller.For
}

// refOf names the object of a key. It leaves out the kind, which a key does not have.
func (w worker) refOf(key Key) object.Ref {
	return object.Ref{Resource: cmp.Or(key.Resource, w.For), Namespace: key.Namespace, Name: key.Name}
}

// workers lists the running controllers, in the order in which one write queues their keys.
type workers []worker

func (all workers) index(id workerID) int {
	return slices.IndexFunc(all, func(w worker) bool { return w.id == id })
}

func (all workers) has(id workerID) bool { return all.index(id) >= 0 }

// get panics if there is no such worker. The queue holds no items for a worker that has stopped.
func (all workers) get(id workerID) worker { return all[all.index(id)] }

// rivals identifies the containers of a program that is [Program.Elected], of which only one works.
type rivals struct {
	// program is the name in the catalog, and configured is the name that the container's arguments give the program.
	program, configured string
	scope               string
}

// runningWorkers returns the built-in controllers that are not paused, and then the controllers in running containers.
func runningWorkers(l *Loop) workers {
	var running workers
	for _, controller := range l.system.Controllers {
		if !slices.Contains(l.paused, controller.Name) {
			running = append(running, worker{Controller: controller, id: workerID{Controller: controller.Name}})
		}
	}
	taken := map[rivals]bool{}
	// The containers are in the order in which they started, so the oldest comes before its rivals.
	for _, container := range l.containers.withPrograms() {
		hasSameName := func(c Container) bool { return c.Name == container.Name }
		inside := worker{pod: container.Pod, container: slices.IndexFunc(l.containers[container.Pod], hasSameName)}
		program := l.system.liveProgram(container, l.Now())

		// The elector of a leader outlives its program by one pass, in which it resigns.
		candidate := l.candidates.in(container)
		elects := program != nil && program.Election != nil
		if elects || candidate.leads() {
			elector := inside
			elector.Controller = electorController(container, candidate.Lease)
			elector.id = electorID(container)
			elector.urgent = program == nil || candidate.Started.IsZero()
			running = append(running, elector)
		}
		if program == nil || elects && !candidate.leads() && !hasBegun(container, program) {
			continue
		}
		group := rivals{program: container.Program, configured: program.Name, scope: container.Scope}
		if taken[group] {
			continue
		}
		taken[group] = program.Elected

		controllers := program.Controllers
		if !container.Current.Prepared {
			controllers = []*Controller{prepareController}
		}
		inside.scope = container.Scope
		for _, controller := range controllers {
			inside.Controller = controller
			inside.id = workerID{Controller: cmp.Or(controller.Name, container.Name+"/prepare"), Pod: container.PodUID}
			running = append(running, inside)
		}
	}
	return running
}

// hasBegun reports whether a container has got past Prepare. Its controllers then run until it exits.
func hasBegun(container Container, program *Program) bool {
	return program.Prepare != nil && container.Current.Prepared
}

// prepareController runs [Program.Prepare] as a controller with one key, so that it can use the queue's timers.
var prepareController = &Controller{Reconcile: func(c *Context, _ Key) (Result, error) {
	again, err := c.program.Prepare(c)
	switch {
	case c.denied != nil: // The pass fails with this error, and is tried again.
	case err != nil:
		c.Exit(1, err.Error())
	case again == 0:
		c.container.Current.Prepared = true
	}
	return Result{RequeueAfter: again}, nil
}}
