package shell

import (
	"context"
	"errors"
	"sync"
	"time"

	"oplab/internal/shellhook"
	"oplab/sim"
)

// forever stands for no timeout. It is the week that kubectl itself uses.
const forever = 168 * time.Hour

var errTimeout = errors.New("timed out waiting for the condition")

// clock is how commands wait: on the cluster's time, never the wall's.
type clock struct {
	cluster *sim.Cluster
	// turn lets one command of a pipeline wait at a time.
	turn sync.Mutex
	pass func(until time.Time) error
}

func newClock(cluster *sim.Cluster, hooks shellhook.Hooks) *clock {
	c := &clock{cluster: cluster, pass: hooks.Wait}
	if c.pass == nil {
		c.pass = func(until time.Time) error {
			cluster.Step(until)
			cluster.Advance(0)
			return nil
		}
	}
	return c
}

// wait returns after the next thing has happened in the cluster, or at until.
func (c *clock) wait(ctx context.Context, until time.Time) error {
	c.turn.Lock()
	defer c.turn.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.pass(until)
}

// deadline returns when a timeout ends. Zero or less means never.
func (c *clock) deadline(timeout time.Duration) time.Time {
	if timeout <= 0 {
		timeout = forever
	}
	return c.cluster.Now().Add(timeout)
}

// poll asks done after each thing that happens, and gives errTimeout at the deadline.
func (c *clock) poll(ctx context.Context, deadline time.Time, done func() (bool, error)) error {
	for {
		if finished, err := done(); finished || err != nil {
			return err
		}
		if !c.cluster.Now().Before(deadline) {
			return errTimeout
		}
		if err := c.wait(ctx, deadline); err != nil {
			return err
		}
	}
}

func (c *clock) sleep(ctx context.Context, d time.Duration) error {
	end := c.cluster.Now().Add(d)
	return c.poll(ctx, end, func() (bool, error) { return !c.cluster.Now().Before(end), nil })
}
