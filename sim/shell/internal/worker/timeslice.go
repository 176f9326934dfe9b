package worker

import (
	"context"
	"time"

	"oplab/internal/limits/allowance"
	"oplab/internal/limits/budget"
	"oplab/sim/shell/internal/platform"
)

// chargeInterval is how often a long time slice is charged to its learner's allowance.
const chargeInterval = 50 * time.Millisecond

// Learner is the owner of some lines. A learner has a time slice in only one worker at a time,
// so one learner cannot occupy the whole pool.
type Learner struct {
	// Allowance, which may be nil, is charged for the learner's time slices.
	Allowance *allowance.Allowance
	// Memory, which may be nil, is charged for the reply logs of the learner's lines.
	Memory *budget.Account

	// holding is the process in which the learner has the time slice, or nil.
	holding *process
}

// throttle delays a new line while the learner's allowance is used up.
func (l *Learner) throttle(ctx context.Context) {
	if delay := l.Allowance.Delay(); delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}

// timeSlice is a period in which a worker runs only one learner's lines. The pool's lock guards it.
type timeSlice struct {
	// charged is the time up to which the slice has been charged to the learner.
	charged time.Time
	// timer calls checkAllowance.
	timer     *time.Timer
	suspended bool
}

// grant gives the time slice to an attempt's learner, and counts a message that is about to be sent.
func (proc *process) grant(a *attempt) {
	if proc.holder == nil && a.learner.Allowance != nil {
		t := &timeSlice{charged: time.Now()}
		t.timer = time.AfterFunc(chargeInterval, func() { proc.checkAllowance(t) })
		proc.slice = t
	}
	proc.holder = a.learner
	a.learner.holding = proc
	a.active = true
	proc.sent++
}

// checkAllowance suspends the worker while its learner's allowance is used up.
// Nothing else can slow down a line that only computes and sends no requests.
func (proc *process) checkAllowance(t *timeSlice) {
	proc.pool.mu.Lock()
	defer proc.pool.mu.Unlock()
	if proc.slice != t {
		return
	}
	wasSuspended := t.suspended
	proc.chargeOrResume()
	next := chargeInterval
	delay := proc.holder.Allowance.Delay()
	if delay > 0 && !wasSuspended && platform.Suspend(proc.cmd.Process, true) {
		t.suspended = true
		next = delay
	}
	t.timer.Reset(next)
}

// chargeOrResume resumes the worker if it is suspended. Otherwise it charges the learner for the time slice so far.
func (proc *process) chargeOrResume() {
	t := proc.slice
	if t.suspended {
		platform.Suspend(proc.cmd.Process, false)
	} else {
		proc.holder.Allowance.Spend(t.charged)
	}
	t.charged = time.Now()
	t.suspended = false
}

// endSlice frees the worker for another learner.
func (proc *process) endSlice() {
	if proc.slice != nil {
		proc.chargeOrResume()
		proc.slice.timer.Stop()
	}
	if proc.holder != nil {
		proc.holder.holding = nil
		proc.holder = nil
		proc.slice = nil
	}
	proc.pool.broadcast()
}
