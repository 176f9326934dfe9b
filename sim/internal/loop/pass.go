package loop

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
)

const (
	// maxRunsAtOnce is how often one key may be reconciled while the clock stands still. After that the key waits for
	// throttleDelay, so a controller that never settles cannot block its cluster.
	maxRunsAtOnce = 50
	throttleDelay = time.Second
	// A script is slower, and is more likely to be wrong, so it gets fewer runs and a longer delay.
	maxScriptedRuns       = 20
	scriptedThrottleDelay = 10 * time.Second
)

// NeverSettles is the failure of a controller whose own writes keep triggering another reconcile.
const NeverSettles = "it never settles: each pass writes something new, and that write wakes it again"

// pass is one call of a reconciler, with the records that the loop keeps of it.
type pass struct {
	loop   *Loop
	item   item
	worker worker
}

// runPass reconciles an item that has been taken from the queue.
func runPass(l *Loop, it item) {
	if l.queue.runs[it] > maxRunsAtOnce {
		l.queue.timers[it] = l.Now().Add(throttleDelay)
		return
	}
	l.reconciles++
	defer l.FeedStreams()
	defer func(outer *object.Command) { l.command = outer }(l.command)
	l.command = l.queue.commands[it]

	p := pass{loop: l, item: it, worker: l.workers.get(it.Worker)}
	c := l.As(p.worker.User, p.worker.Agent)
	if p.worker.id.Pod != "" {
		var leave func()
		c, leave = enterContainer(l, p.worker.pod, p.worker.container)
		defer leave()
	}
	c.worker = p.worker.id
	c.component = p.worker.Component
	c.origin = &object.Origin{Controller: cmp.Or(p.worker.Name, c.agent), For: p.subject(), Command: l.command}

	revision := l.Revision
	firstRequest := l.traces.lastSeq + 1
	result, err := p.reconcile(c)
	if c.denied != nil {
		result = Result{Decision: observe.Decision{Want: "unknown", See: "forbidden", Do: "retry"}}
		err = c.denied
	}
	p.recordDecision(result.Decision)
	failure := p.requeue(c, result, err)
	l.traces.recordOutcome(observe.Enqueued{
		Controller: p.worker.Name,
		Key:        p.worker.refOf(it.Key),
		Ran:        true,
		Decision:   result.Decision,
		Failure:    failure,
		First:      firstRequest,
		Last:       l.traces.lastSeq,
	})
	if p.worker.Scripted {
		p.throttleScript(c.origin.For, l.Revision != revision)
	}
}

// subject names the object that is being reconciled. The result has a kind only if the object exists.
func (p *pass) subject() object.Ref {
	ref := p.worker.refOf(p.item.Key)
	if stored := ref.In(p.loop.Tree); stored != nil {
		return stored.Ref()
	}
	return ref
}

// reconcile turns a panic into an error, so that one unusual object cannot end every cluster in the process.
func (p *pass) reconcile(c *Context) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a controller failed",
				"controller", p.worker.Name, "key", p.item.Key, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("the simulator failed on this object: %v", cause)
		}
	}()
	return p.worker.Reconcile(c, p.item.Key)
}

// recordDecision shows a decision on the controller's dial, and adds it to the journal if the controller acted.
func (p *pass) recordDecision(decision observe.Decision) {
	l, key := p.loop, p.item.Key
	subject := l.Get(p.worker.For, key.Namespace, key.Name)
	if subject == nil || decision == (observe.Decision{}) {
		return
	}
	l.journal.setDial(observe.DialID{Controller: p.worker.Name, Object: subject.UID}, decision)
	if decision.Acted() {
		l.Record(observe.Entry{
			Kind:     observe.Acted,
			Actor:    p.worker.Name,
			Subject:  topOwner(l.Tree, subject),
			Decision: decision,
		})
	}
}

// requeue decides when the key is reconciled again. If the pass failed, it returns the error's text.
func (p *pass) requeue(c *Context, result Result, err error) (failure string) {
	l := p.loop
	if err == nil {
		l.queue.succeed(p.item, l.Now(), result, l.command)
		return ""
	}
	failure = words.Cut(err.Error(), maxMessage)
	logFailure(c, p.item.Key, err)
	l.queue.retry(p.item, l.Now(), p.worker.Retry, failure)
	return failure
}

// throttleScript delays a scripted controller whose own writes keep queuing the same key, and tells the learner.
func (p *pass) throttleScript(subject object.Ref, wrote bool) {
	l, it := p.loop, p.item
	if !wrote {
		// The controller has settled, no matter how often other writers have queued the key.
		delete(l.queue.runs, it)
		return
	}
	if l.queue.runs[it] < maxScriptedRuns || !l.queue.isDue[it] {
		return
	}
	l.queue.take(slices.Index(l.queue.due, it))
	l.queue.timers[it] = l.Now().Add(scriptedThrottleDelay)
	l.queue.errors[it] = NeverSettles
	if o := subject.In(l.Tree); o != nil {
		l.RecordProblem(it.Worker.Controller, o, "loop", "never settles: its own write wakes it again")
	}
}
