package loop

import (
	"maps"
	"slices"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/faults"
	"oplab/sim/internal/script"
	"oplab/sim/internal/store"
)

// Loop is a cluster's state and the controllers that act on it. It is not safe for concurrent use.
type Loop struct {
	*registry.Backend
	// Scripts runs the operators that are Starlark scripts. If it is nil, their reconciles fail.
	Scripts script.Runner

	system     *System
	queue      queue
	journal    journal
	traces     traces
	containers podContainers

	// The next six fields are replaced, and never changed in place, so forks share them.
	workers workers
	// paused names the built-in controllers that are switched off.
	paused     []string
	outside    observe.Outside
	injectors  faults.Injectors
	renewals   renewals
	candidates candidates

	// eventsSwept is when expired Events were last removed.
	eventsSwept time.Time
	// reconciles counts the reconciles that have run, and the other changes that are not writes to the store.
	reconciles int64
	// command is the command from outside that led to the write or the reconcile that is in progress.
	command *object.Command
	// cachedView is the part of a view that changes only with a write or a change of workers. A fork starts without it.
	cachedView *observe.View
}

// New returns the loop of an empty cluster.
func New(system *System, backend *registry.Backend) *Loop {
	l := &Loop{
		Backend:    backend,
		system:     system,
		queue:      newQueue(),
		journal:    newJournal(backend.Now()),
		containers: podContainers{},
	}
	l.attach()
	l.assignWorkers()
	return l
}

// Fork returns an independent copy that shares everything that is immutable. It only reads l.
func (l *Loop) Fork() *Loop {
	fork := *l
	fork.Backend = l.Backend.Fork()
	fork.queue = l.queue.clone()
	fork.journal = l.journal.clone()
	fork.containers = maps.Clone(l.containers)
	fork.cachedView = nil
	fork.attach()
	return &fork
}

// attach makes the backend report its writes to this loop, and call this loop's containers.
func (l *Loop) attach() {
	l.OnChange = l.handleChange
	l.Pods = podConnector{l}
	l.Simulated = l.system.Simulated
}

// Step runs one reconcile. It reports false if none is due.
func (l *Loop) Step() bool {
	if len(l.queue.due) == 0 {
		return false
	}
	runPass(l, l.queue.take(0))
	return true
}

// Next returns when there will next be something to do. It reports false if no work is queued and no timer is set.
func (l *Loop) Next() (time.Time, bool) {
	if len(l.queue.due) > 0 {
		return l.Now(), true
	}
	return l.queue.nextTimer()
}

// Resync queues every object for its controllers again, as an informer does from time to time.
func (l *Loop) Resync() {
	for _, w := range l.workers {
		l.enqueueAll(w)
	}
}

// handleChange takes the place of a watch event. It queues keys for every worker that watches the changed object.
func (l *Loop) handleChange(change store.Change) {
	if change.New == nil {
		l.journal.removeDials(change.Old.UID)
	}
	if changed := change.Object(); changed.Resource == leaseResource() {
		l.renewals = l.renewals.without(KeyOf(changed))
	}
	for _, w := range l.workers {
		for _, changed := range []*object.Object{change.Old, change.New} {
			if changed == nil {
				continue
			}
			for _, key := range w.keysFor(l.Tree, changed) {
				if w.scope == "" || w.scope == key.Namespace {
					l.queue.add(item{w.id, key}, l.command)
					traceEnqueued(l.Trace, w, key)
				}
			}
		}
	}
}

// assignWorkers starts and stops workers, to match the containers that are running and the controllers that are paused.
// A new worker has missed every earlier event, so all of its objects are queued.
func (l *Loop) assignWorkers() {
	previous := l.workers
	l.workers = runningWorkers(l)
	for _, w := range previous {
		if !l.workers.has(w.id) {
			forgetWorker(l, w)
		}
	}
	for _, w := range l.workers {
		if !previous.has(w.id) || w.urgent {
			l.enqueueAll(w)
		}
	}
	if !slices.EqualFunc(previous, l.workers, func(a, b worker) bool { return a.id == b.id }) {
		l.cachedView = nil
	}
}

// forgetWorker drops what the loop holds for a worker that has stopped.
func forgetWorker(l *Loop, w worker) {
	l.queue.forget(w.id)
	if w.elects {
		l.candidates = l.candidates.without(w.id)
	}
	for _, lease := range l.renewals.leases() {
		if w.id.Pod != "" && l.renewals[lease].By == w.id {
			stopRenewing(l, lease)
		}
	}
}

// enqueueAll queues every object that a worker reconciles.
func (l *Loop) enqueueAll(w worker) {
	if w.Controller == prepareController || w.elects {
		l.queue.add(item{Worker: w.id}, l.command)
		return
	}
	for _, o := range l.List(w.For, w.scope) {
		l.queue.add(item{w.id, KeyOf(o)}, l.command)
	}
}
