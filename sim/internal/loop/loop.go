package loop

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/script"
	"oplab/sim/internal/store"
)

// System is the code that every cluster shares: its control plane, and what its images run.
type System struct {
	Controllers []*Controller
	Programs    []*Program
	// Catalog is handed on in each view.
	Catalog func() (*observe.Catalog, error)
}

// Loop is a cluster's state and the controllers that act on it. It is not safe for concurrent use.
type Loop struct {
	*registry.Backend
	// Scripts runs the operators that are Starlark scripts. If it is nil, their reconciles fail.
	Scripts script.Runner

	system  *System
	queue   queue
	journal journal
	// containers holds what each pod's node is running for it. The slices are never changed in place.
	containers map[Key][]Container
	// workers are the controllers that run now. The slice is never changed in place.
	workers []worker
	// paused names the built-in controllers that are switched off. It is never changed in place.
	paused []string
	// outside is never changed in place.
	outside observe.Outside
	// swept is when old Events were last removed.
	swept time.Time
	// reconciles counts the reconciles that have run.
	reconciles int64

	traces traces
	// deed led to the write or the reconcile that is under way, and lastDeed to the latest write from outside.
	deed, lastDeed *object.Command
	// trials is never changed in place.
	trials map[string]Trial
	// known caches the part of a view that only a write or a change of workers can alter. A fork does without.
	known *observe.View
}

// workerID tells two pods' copies of a controller apart. A built-in controller has no pod.
type workerID struct {
	Controller string    `json:"Controller"`
	Pod        types.UID `json:"Pod,omitempty"`
}

type worker struct {
	*Controller
	id workerID
	// home and container say where a program's controller runs.
	home      Key
	container int
	// scope is the one namespace that it works in, or empty.
	scope string
}

// New returns the loop of an empty cluster.
func New(system *System, backend *registry.Backend) *Loop {
	l := &Loop{Backend: backend, system: system, queue: newQueue(), journal: newJournal(backend.Now()), containers: map[Key][]Container{}}
	l.attach()
	l.assignWorkers()
	return l
}

// Fork returns an independent copy that shares all that is immutable. It only reads l.
func (l *Loop) Fork() *Loop {
	fork := *l
	fork.Backend, fork.queue, fork.journal = l.Backend.Fork(), l.queue.clone(), l.journal.clone()
	fork.containers, fork.known = maps.Clone(l.containers), nil
	fork.attach()
	return &fork
}

func (l *Loop) attach() { l.OnChange, l.Pods = l.wake, l }

// wake is the watch event: it queues a key for every controller that cares.
func (l *Loop) wake(change store.Change) {
	if change.New == nil {
		l.journal.forget(change.Old.UID)
	}
	for _, w := range l.workers {
		for _, changed := range []*object.Object{change.Old, change.New} {
			if changed == nil {
				continue
			}
			for _, key := range w.keysFor(l.Tree, changed) {
				if w.scope == "" || w.scope == key.Namespace {
					l.queue.add(item{w.id, key}, l.deed)
					l.noteWoken(w, key)
				}
			}
		}
	}
}

// Step runs one reconcile, and reports false when none is due.
func (l *Loop) Step() bool {
	if len(l.queue.due) == 0 {
		return false
	}
	l.run(l.queue.take(0))
	return true
}

// FinishRequest runs what is due for the controllers inside the API server.
func (l *Loop) FinishRequest() {
	for {
		i := slices.IndexFunc(l.queue.due, func(it item) bool { return l.worker(it.Worker).InAPIServer })
		if i < 0 {
			return
		}
		l.run(l.queue.take(i))
	}
}

// Next returns when there will next be something to do, and false when the cluster is at rest.
func (l *Loop) Next() (time.Time, bool) {
	if len(l.queue.due) > 0 {
		return l.Now(), true
	}
	return l.queue.nextTimer()
}

// Activity implements [observe.Cluster].
func (l *Loop) Activity() int64 { return l.Revision + l.reconciles }

// MoveClock sets the time, and queues what has come due. It never goes back.
func (l *Loop) MoveClock(to time.Time) {
	if to.After(l.Now()) {
		l.SetNow(to)
		l.queue.tick(to)
		l.sweepEvents()
		l.FeedStreams()
	}
}

func (l *Loop) worker(id workerID) worker {
	return l.workers[slices.IndexFunc(l.workers, func(w worker) bool { return w.id == id })]
}

func (l *Loop) run(it item) {
	if l.queue.runs[it] > maxRunsAtOnce {
		l.queue.timers[it] = l.Now().Add(hotDelay)
		return
	}
	l.reconciles++
	defer l.FeedStreams()
	defer func(outer *object.Command) { l.deed = outer }(l.deed)
	l.deed = l.queue.deeds[it]
	w := l.worker(it.Worker)
	c := &Context{loop: l, user: w.User, agent: w.Agent}
	if w.id.Pod != "" {
		var leave func()
		c, leave = l.enter(w.home, w.container)
		defer leave()
	}
	c.component, c.origin = w.Component, &object.Origin{Controller: cmp.Or(w.Name, c.agent), For: w.refOf(it.Key), Command: l.deed}
	if subject := c.origin.For.In(l.Tree); subject != nil {
		c.origin.For = subject.Ref()
	}
	outcome, before := observe.Enqueued{Controller: w.Name, Key: w.refOf(it.Key), Ran: true, First: l.traces.lastSeq + 1}, l.Revision
	result, err := w.reconcile(c, it.Key)
	if c.denied != nil {
		result, err = Result{Decision: observe.Decision{Want: "unknown", See: "forbidden", Do: "retry"}}, c.denied
	}
	l.journal.decide(l, w.Name, l.Get(w.For, it.Key.Namespace, it.Key.Name), result.Decision)
	if outcome.Decision, outcome.Last = result.Decision, l.traces.lastSeq; err != nil {
		outcome.Failure = words.Cut(err.Error(), maxMessage)
		c.logFailure(it.Key, err)
		l.queue.retry(it, l.Now(), w.Retry, outcome.Failure)
	} else {
		l.queue.succeed(it, l.Now(), result, l.deed)
	}
	l.noteOutcome(outcome)
	switch {
	case !w.Scripted:
	case l.Revision == before:
		delete(l.queue.runs, it) // It has settled, however often others have woken it.
	case l.queue.runs[it] >= maxScriptedRuns && l.queue.isDue[it]:
		l.restrain(it, c.origin.For)
	}
}

// Restless is the failure of a controller whose own writes keep waking it.
const Restless = "it never settles: each pass writes something new, and that write wakes it again"

// restrain makes such a controller wait, and says so.
func (l *Loop) restrain(it item, subject object.Ref) {
	l.queue.take(slices.Index(l.queue.due, it))
	l.queue.timers[it], l.queue.errors[it] = l.Now().Add(restlessDelay), Restless
	if o := subject.In(l.Tree); o != nil {
		l.RecordFault(it.Worker.Controller, o, "loop", "never settles: its own write wakes it again")
	}
}

// reconcile turns a panic into a failed pass, so that one odd object cannot end every cluster in the process.
func (w worker) reconcile(c *Context, key Key) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a controller failed", "controller", w.Name, "key", key, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("the simulator failed on this object: %v", cause)
		}
	}()
	return w.Reconcile(c, key)
}
