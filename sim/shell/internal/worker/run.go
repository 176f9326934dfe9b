package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"oplab/sim/shell/internal/link"
)

const (
	// moveAfter is how long a line waits for its worker's turn before it moves to another.
	moveAfter = 250 * time.Millisecond
	// cancelGrace is how long a cancelled line has to end, before its worker is ended instead.
	cancelGrace = time.Second
	// maxCalls is how many requests one line may have open.
	maxCalls = 64
	// maxSuspicion is how many workers may die around a line, for no known reason, before it is given up.
	maxSuspicion = 5
)

var errLost = errors.New("its worker was replaced, and it had run too long to be taken up again")

// Run runs a job in a worker. An error means that the job was stopped, and completes "Stopped: …".
func (p *Pool) Run(ctx context.Context, learner *Learner, job link.Job, host link.Host) (link.Result, error) {
	// Requests outlive an attempt, and printing outlives Ctrl-C.
	lasts, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	journal := newJournal(lasts, host, learner.Memory)
	defer journal.close()
	for suspicion := 0; ; {
		a := &attempt{pool: p, learner: learner, replay: journal.replay(), ended: make(chan outcome, 1)}
		learner.rest(ctx)
		if err := p.place(ctx, a); err != nil {
			return link.Result{}, err
		}
		a.process.send(message{Kind: start, Line: a.id, Job: &job})
		o := a.await(ctx)
		if o.suspect {
			suspicion++
		}
		switch {
		case !o.again:
			return o.result, o.err
		case ctx.Err() != nil:
			return link.Result{}, ctx.Err()
		case !journal.whole() || suspicion > maxSuspicion:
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

	// awake is true if it has run in its worker's current turn.
	awake bool
	calls int
	// printed counts the bytes of the current command.
	printed int
}

type outcome struct {
	result link.Result
	err    error
	// again asks for another attempt. suspect means that this one may have been why its worker died.
	again, suspect bool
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
	a.tell(drop)
}

// tell sends a message that needs no turn.
func (a *attempt) tell(what kind) {
	a.process.sent++
	go a.process.send(message{Kind: what, Line: a.id})
}

func (a *attempt) await(ctx context.Context) outcome {
	select {
	case o := <-a.ended:
		return o
	case <-ctx.Done():
	}
	a.pool.mu.Lock()
	a.tell(cancel)
	a.pool.mu.Unlock()
	select {
	case o := <-a.ended:
		return o
	case <-time.After(cancelGrace):
	}

	a.pool.mu.Lock()
	defer a.pool.mu.Unlock()
	if a.awake && !a.over() && !a.process.starting {
		a.process.verdict = &message{Limit: "it was cancelled"}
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
	if a.calls++; a.calls > maxCalls {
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
		if reply := get(); a.takeTurn() {
			a.process.send(message{Kind: answer, Line: a.id, Call: call, Reply: &reply})
		}
	}()
}

// takeTurn reports false if the attempt is over, which it brings about if another worker would be quicker.
func (a *attempt) takeTurn() bool {
	p, proc := a.pool, a.process
	p.mu.Lock()
	defer p.mu.Unlock()
	a.calls--
	for since := time.Now(); !a.over(); p.await(context.Background(), moveAfter) {
		if proc.holder == a.learner || proc.holder == nil && a.learner.holding == nil {
			proc.grant(a)
			return true
		}
		if time.Since(since) >= moveAfter && a.replay.whole() && (p.free(a.learner) != nil || p.canGrow()) {
			a.abandon(outcome{again: true})
			break
		}
	}
	return false
}
