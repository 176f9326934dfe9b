package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Limits bound each command.
type Limits struct {
	CPU time.Duration
	// Memory and Output are in bytes.
	Memory int64
	Output int
	// Unconfined leaves out the kernel's confinement, so that tests can show that the guards in Go suffice.
	Unconfined bool
}

func (l Limits) tooMuchMemory() string {
	return fmt.Sprintf("it used more than %d MiB of memory", l.Memory>>20)
}

const (
	// startAfter is how long a line waits for a free worker before the pool starts another.
	startAfter = 25 * time.Millisecond
	// giveUpAfter is how long a line waits for a free worker when the pool cannot grow.
	giveUpAfter = 30 * time.Second
)

var (
	// ErrBusy means that no worker became free in time. The job itself is not at fault.
	ErrBusy   = errors.New("the lab is too busy to run it; try again in a moment")
	errClosed = errors.New("the lab is shutting down")
)

// Pool starts workers as they are needed.
type Pool struct {
	limits Limits
	size   int

	// mu guards the pool, and the time slices of its processes and learners.
	mu        sync.Mutex
	processes []*process
	// changed is closed and replaced when a time slice ends or a process exits.
	changed chan struct{}
	closed  bool
	lines   int64
}

// NewPool returns a pool of at most size workers.
func NewPool(size int, limits Limits) *Pool {
	return &Pool{limits: limits, size: size, changed: make(chan struct{})}
}

// Close ends the workers, and with them their lines.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	processes := slices.Clone(p.processes)
	p.mu.Unlock()
	for _, proc := range processes {
		proc.kill()
		<-proc.exited
	}
}

// PIDs returns the workers' process IDs.
func (p *Pool) PIDs() (ids []int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, proc := range p.processes {
		ids = append(ids, proc.cmd.Process.Pid)
	}
	return ids
}

func (p *Pool) broadcast() {
	close(p.changed)
	p.changed = make(chan struct{})
}

// await releases the lock until something changes, or until limit has passed.
func (p *Pool) await(ctx context.Context, limit time.Duration) {
	changed, timer := p.changed, time.NewTimer(limit)
	defer timer.Stop()
	p.mu.Unlock()
	defer p.mu.Lock()
	select {
	case <-changed:
	case <-timer.C:
	case <-ctx.Done():
	}
}

// assign gives an attempt a process, and gives the attempt's learner a time slice in that process.
func (p *Pool) assign(ctx context.Context, a *attempt) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for since := time.Now(); a.process == nil; {
		waited := time.Since(since)
		a.process = p.free(a.learner)
		switch {
		case p.closed:
			return errClosed
		case ctx.Err() != nil:
			return ctx.Err()
		case a.process != nil:
		case p.canGrow() && (len(p.processes) == 0 || waited >= startAfter):
			if err := p.startProcess(); err != nil {
				return fmt.Errorf("no worker could be started: %w", err)
			}
		case waited > giveUpAfter:
			return ErrBusy
		default:
			p.retireFull()
			p.await(ctx, startAfter)
		}
	}
	p.lines++
	a.id = p.lines
	a.process.attempts[a.id] = a
	a.process.grant(a)
	return nil
}

// retireFull ends the oldest worker if the pool cannot grow and every worker is full.
// The lines that were waiting in that worker are retried in its replacement.
func (p *Pool) retireFull() {
	if len(p.processes) != p.size {
		return
	}
	for _, proc := range p.processes {
		if !proc.full || proc.stopMessage != nil {
			return
		}
	}
	oldest := p.processes[0]
	oldest.stopMessage = &message{Limit: "it was retired"}
	oldest.kill()
}

// canGrow reports whether the pool may start a worker.
// It may not while a worker is still starting, because that worker will soon take lines.
func (p *Pool) canGrow() bool {
	isStarting := func(proc *process) bool { return proc.starting }
	return len(p.processes) < p.size && !slices.ContainsFunc(p.processes, isStarting)
}

// free returns the best process for a learner's new line, or nil if all are taken.
// It prefers a process that has another line of the same learner, and then the process with the fewest lines.
func (p *Pool) free(learner *Learner) (best *process) {
	if learner.holding != nil {
		return learner.holding
	}
	for _, proc := range p.processes {
		switch {
		case proc.holder != nil || proc.full:
		case proc.hasLineOf(learner):
			return proc
		case best == nil || len(proc.attempts) < len(best.attempts):
			best = proc
		}
	}
	return best
}
