package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"oplab/sim/shell/internal/link"
)

const (
	// moveAfter is how long a line waits for a time slice in its worker before it moves to another worker.
	moveAfter = 250 * time.Millisecond
	// cancelGrace is how long a cancelled line may take to end. After that, its worker is killed.
	cancelGrace = time.Second
	// maxCalls is how many requests one line may have open.
	maxCalls = 64
	// maxUnexplainedExits is how many times a line is retried after its worker exits for no known reason.
	maxUnexplainedExits = 5
)

var errLost = errors.New("its worker was replaced, and it had run too long to be taken up again")

// Run runs a job in a worker. An error means that the job was stopped.
// The text of the error is written to follow "stopped: " in a message to the learner.
func (p *Pool) Run(ctx context.Context, learner *Learner, job link.Job, host link.Host) (link.Result, error) {
	// The host's context ignores ctx, because requests outlive an attempt, and a line may still print after Ctrl-C.
	hostCtx, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	replies := newReplyLog(hostCtx, host, learner.Memory)
	defer replies.close()
	unexplainedExits := 0
	for {
		a := &attempt{pool: p, learner: learner, replay: replies.replay(), ended: make(chan outcome, 1)}
		learner.throttle(ctx)
		if err := p.assign(ctx, a); err != nil {
			return link.Result{}, err
		}
		a.process.send(message{Kind: start, Line: a.id, Job: &job})
		o := a.await(ctx)
		if o.unexplained {
			unexplainedExits++
		}
		switch {
		case !o.retry:
			return o.result, o.err
		case ctx.Err() != nil:
			return link.Result{}, ctx.Err()
		case !replies.complete() || unexplainedExits > maxUnexplainedExits:
			return link.Result{}, errLost
		}
	}
}

// attempt is one run of a line in one worker. The pool's lock guards it.
type attempt struct {
	id      int64
	pool    *Pool
	process *process
	learner *Learner
	replay  *replay
	ended   chan outcome

	// active is true if the attempt has run in its worker's current time slice.
	active bool
	// calls counts the requests that have not been answered yet.
	calls int
	// printed counts the bytes of the current command.
	printed int
}

type outcome struct {
	result link.Result
	err    error
	// retry asks for another attempt. unexplained means that the worker exited for no known reason,
	// so this attempt may have been the cause.
	retry, unexplained bool
}

func (a *attempt) over() bool { return a.process.attempts[a.id] == nil }

func (a *attempt) end(o outcome) {
	if !a.over() {
		delete(a.process.attempts, a.id)
		a.ended <- o
	}
}

// abandon ends an attempt whose line is still running in the worker.
func (a *attempt) abandon(o outcome) {
	a.end(o)
	a.notify(drop)
}

// notify sends a message that needs no time slice.
func (a *attempt) notify(what kind) {
	a.process.sent++
	go a.process.send(message{Kind: what, Line: a.id})
}

// await returns the outcome of the attempt. If ctx ends first, it cancels the line.
func (a *attempt) await(ctx context.Context) outcome {
	select {
	case o := <-a.ended:
		return o
	case <-ctx.Done():
	}
	a.pool.mu.Lock()
	a.notify(cancel)
	a.pool.mu.Unlock()
	select {
	case o := <-a.ended:
		return o
	case <-time.After(cancelGrace):
	}

	a.pool.mu.Lock()
	defer a.pool.mu.Unlock()
	if a.active && !a.over() && !a.process.starting {
		a.process.stopMessage = &message{Limit: "it was cancelled"}
		a.process.kill()
	}
	a.abandon(outcome{err: ctx.Err()})
	return <-a.ended
}

// serve answers a request. It is called with the lock held, in the order in which the line asked.
func (a *attempt) serve(call int64, r link.Request) {
	switch r.Op {
	case link.Typed:
		a.printed = 0
	case link.Print:
		a.printed += len(r.Data)
	}
	a.calls++
	if a.calls > maxCalls {
		a.abandon(outcome{err: fmt.Errorf("it had more than %d jobs running at once", maxCalls)})
		return
	}
	if limit := a.pool.limits.Output; a.printed > limit {
		a.abandon(outcome{err: fmt.Errorf("it printed more than %d MiB", limit>>20)})
		return
	}
	get, err := a.replay.answer(r)
	if err != nil {
		a.abandon(outcome{err: err})
		return
	}
	go func() {
		reply := get()
		if a.acquireSlice() {
			a.process.send(message{Kind: answer, Line: a.id, Call: call, Reply: &reply})
		}
	}()
}

// acquireSlice waits until the attempt's learner has the worker's time slice. It returns false if the attempt is over.
// If the wait is long and another worker is available, it ends the attempt so that the line is retried there.
func (a *attempt) acquireSlice() bool {
	p := a.pool
	proc := a.process
	p.mu.Lock()
	defer p.mu.Unlock()
	a.calls--
	since := time.Now()
	for !a.over() {
		if proc.holder == a.learner || proc.holder == nil && a.learner.holding == nil {
			proc.grant(a)
			return true
		}
		if time.Since(since) >= moveAfter && a.replay.complete() && (p.free(a.learner) != nil || p.canGrow()) {
			a.abandon(outcome{retry: true})
			break
		}
		p.await(context.Background(), moveAfter)
	}
	return false
}
