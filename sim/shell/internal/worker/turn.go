package worker

import (
	"context"
	"time"

	"oplab/internal/limits/allowance"
	"oplab/internal/limits/budget"
	"oplab/sim/shell/internal/platform"
)

// longTurn is how often a turn that goes on is charged to its learner.
const longTurn = 50 * time.Millisecond

// Learner is whose lines they are. A learner has one worker's turn at a time, so cannot fill the pool.
type Learner struct {
	// Allowance, which may be nil, is charged for their turns.
	Allowance *allowance.Allowance
	// Memory, which may be nil, is charged for the answers that are kept for their lines.
	Memory *budget.Account

	holding *process
}

// rest holds a line back while the learner's allowance has run out.
func (l *Learner) rest(ctx context.Context) {
	if rest := l.Allowance.Rest(); rest > 0 {
		select {
		case <-time.After(rest):
		case <-ctx.Done():
		}
	}
}

// turn is a stretch of time in which a worker runs one learner's lines. The pool's lock guards it.
type turn struct {
	// charged is how far its learner has paid for it.
	charged   time.Time
	review    *time.Timer
	suspended bool
}

// grant gives an attempt's learner the turn, for a message that is about to be sent.
func (proc *process) grant(a *attempt) {
	if proc.holder == nil && a.learner.Allowance != nil {
		t := &turn{charged: time.Now()}
		proc.turn, t.review = t, time.AfterFunc(longTurn, func() { proc.review(t) })
	}
	proc.holder, a.learner.holding, a.awake = a.learner, proc, true
	proc.sent++
}

// review suspends the worker while its learner has to rest, since nothing less holds back a line that only computes.
func (proc *process) review(t *turn) {
	proc.pool.mu.Lock()
	defer proc.pool.mu.Unlock()
	if proc.turn != t {
		return
	}
	rested, next := t.suspended, longTurn
	proc.settle()
	if rest := proc.holder.Allowance.Rest(); rest > 0 && !rested && platform.Suspend(proc.cmd.Process, true) {
		t.suspended, next = true, rest
	}
	t.review.Reset(next)
}

// settle charges for the turn so far, or else ends its suspension.
func (proc *process) settle() {
	t := proc.turn
	if t.suspended {
		platform.Suspend(proc.cmd.Process, false)
	} else {
		proc.holder.Allowance.Spend(t.charged)
	}
	t.charged, t.suspended = time.Now(), false
}

func (proc *process) endTurn() {
	if proc.turn != nil {
		proc.settle()
		proc.turn.review.Stop()
	}
	if proc.holder != nil {
		proc.holder.holding, proc.holder, proc.turn = nil, nil, nil
	}
	proc.pool.announce()
}
