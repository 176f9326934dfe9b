package loop

import (
	"cmp"
	"errors"
	"time"

	"k8s.io/utils/ptr"

	"oplab/internal/text/words"
)

// A real candidate that is refused tries again at the same rate for ever. After slowDownAfter, this one tries only once
// in slowRetryPeriod, or when a write wakes it.
const (
	slowDownAfter   = time.Minute
	slowRetryPeriod = 30 * time.Second
)

const electionLost = "leader election lost"

var errHeld = errors.New("another candidate holds the Lease")

// elector is one pass over a container's part in an election. It follows client-go's LeaderElector, without the jitter.
type elector struct {
	c        *Context
	election Election
	me       candidate
}

func runElector(c *Context, _ Key) (Result, error) {
	l := c.loop
	before := l.candidates.in(*c.container)
	e := &elector{c: c, me: before}
	e.me.Started = c.container.Current.Started

	var wait time.Duration
	switch election := c.program.Election(c); {
	case l.system.liveProgram(*c.container, c.Now()) == nil:
		e.election = ptr.Deref(election, Election{}).withDefaults(c.Pod())
		e.resign()
	case election == nil:
		e.me.Leading = e.me.Started
	default:
		e.election = election.withDefaults(c.Pod())
		wait = e.compete()
	}
	l.candidates = l.candidates.with(c.worker, e.me)
	if e.me.leads() != before.leads() || e.me.Lease != before.Lease {
		l.assignWorkers()
	}
	if !l.workers.has(c.worker) {
		return Result{}, nil
	}
	return Result{RequeueAfter: wait}, nil
}

// compete makes a try if one is due. It returns the time until the next try, or zero if none is needed.
func (e *elector) compete() time.Duration {
	now := e.c.Now()
	switch {
	case e.me.Identity == "":
		e.me.Lease = e.election.Lease
		e.stopRenewing() // An earlier run of the container may have been the leader.
		e.me.Identity = e.election.Identity
		if e.me.Identity == "" {
			e.me.Identity = e.c.Pod().Name + "_" + string(e.c.Chance().UID())
		}
		e.c.Log("info", "Attempting to acquire leader lease...", "lock", e.lock())
		e.me.NextTry = now
	case e.me.NextTry.IsZero() && e.isSettled():
		return 0
	case e.me.NextTry.IsZero() || e.me.NextTry.Sub(now) > e.election.RetryPeriod:
		// A write has woken the candidate. A real one would notice that write at its next regular try.
		e.stopRenewing()
		period := e.election.RetryPeriod
		e.me.NextTry = e.me.LastTry.Add(now.Sub(e.me.LastTry).Truncate(period) + period)
	}
	if now.Before(e.me.NextTry) {
		return e.me.NextTry.Sub(now)
	}
	if e.me.leads() && !e.me.Failing.IsZero() && now.Sub(e.me.Failing) >= e.election.RenewDeadline {
		e.lose()
		return 0
	}
	wait := e.try()
	e.me.NextTry = time.Time{}
	if wait > 0 {
		e.me.NextTry = now.Add(wait)
	}
	return wait
}

// isSettled reports whether a leader can go on renewing its Lease, or a standby can go on seeing that.
func (e *elector) isSettled() bool {
	r, renewed := e.c.loop.renewals[e.me.Lease]
	if e.me.leads() {
		return r.By == e.c.worker && e.authorize("update") == nil
	}
	return renewed && e.authorize("get") == nil
}

// try takes or renews the Lease if it can. It returns the time until the next try, or zero if none is needed.
func (e *elector) try() time.Duration {
	now := e.c.Now()
	e.me.LastTry = now
	err := e.acquireOrRenew()
	e.me.Failure = ""
	if err == nil {
		e.me.Failing = time.Time{}
		e.c.KeepRenewing(e.me.Lease, e.election.RetryPeriod)
		if !e.me.leads() {
			e.me.Leading = now
			e.recordEvent("became leader")
			e.c.Log("info", "Successfully acquired lease", "lock", e.lock())
		}
		return 0
	}
	if !errors.Is(err, errHeld) {
		e.me.Failure = words.Cut(err.Error(), maxMessage)
	}
	if !e.me.leads() && e.me.Failure == "" {
		e.me.Failing = time.Time{}
		if e.isSettled() {
			return 0
		}
		// Nobody renews the Lease, so the first try that can succeed is the one after it has expired.
		period := e.election.RetryPeriod
		return e.expiry().Sub(now).Truncate(period) + period
	}
	e.me.Failing = cmp.Or(e.me.Failing, now)
	switch failingFor := now.Sub(e.me.Failing); {
	case e.me.leads():
		return min(e.election.RetryPeriod, e.election.RenewDeadline-failingFor)
	case failingFor >= slowDownAfter:
		return max(e.election.RetryPeriod, slowRetryPeriod)
	}
	return e.election.RetryPeriod
}

// lose ends the container of a leader that could not renew its Lease in time.
func (e *elector) lose() {
	e.c.Log("info", "Failed to renew lease", "lock", e.lock(), "err", "context deadline exceeded")
	e.release()
	e.recordEvent("stopped leading")
	e.c.Log("error", e.election.LostMessage, e.election.ErrorKey, electionLost)
	e.me.Leading = time.Time{}
	e.c.Exit(1, electionLost)
}

// resign is the last act of a leader whose container is stopping. A program that has crashed leaves its Lease as it is.
func (e *elector) resign() {
	e.stopRenewing()
	if e.me.Identity != "" && e.c.container.Current.Failure == "" {
		e.release()
		e.recordEvent("stopped leading")
	}
	e.me.Leading = time.Time{}
}

func (e *elector) stopRenewing() {
	if e.c.loop.renewals[e.me.Lease].By == e.c.worker {
		e.c.StopRenewing(e.me.Lease)
	}
}
