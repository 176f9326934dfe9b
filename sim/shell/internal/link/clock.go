package link

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"oplab/sim/shell/internal/command"
)

// Clock returns the cluster's clock as one command sees it.
func (h Host) Clock() command.Clock { return &clock{host: h} }

type clock struct {
	host Host
	// seen is the cluster's activity counter when the last wait ended. It starts at zero, so the first wait ends at
	// once. The command therefore misses nothing that happened after it last read the cluster.
	seen atomic.Int64
}

func (c *clock) Now() time.Time { return c.host(context.Background(), Request{Op: Look}).Now }

func (c *clock) Wait(ctx context.Context, until time.Time) error {
	reply, err := c.host.await(ctx, Request{Op: Wait, Seen: c.seen.Load(), Until: until})
	c.seen.Store(reply.Activity)
	return err
}

// deadline cancels a context at a time on the cluster's clock. The deadline of an outer context may be earlier.
type deadline struct {
	at     time.Time
	cancel context.CancelCauseFunc
	outer  *deadline
}

type deadlineKey struct{}

func (c *clock) WithDeadline(ctx context.Context, at time.Time) (context.Context, context.CancelFunc) {
	outer, _ := ctx.Value(deadlineKey{}).(*deadline)
	ctx, cancel := context.WithCancelCause(ctx)
	return context.WithValue(ctx, deadlineKey{}, &deadline{at, cancel, outer}), func() { cancel(nil) }
}

// await sends a request that waits, for no longer than the deadlines of ctx allow.
func (h Host) await(ctx context.Context, r Request) (Reply, error) {
	first, _ := ctx.Value(deadlineKey{}).(*deadline)
	for d := first; d != nil; d = d.outer {
		if r.Until.IsZero() || d.at.Before(r.Until) {
			r.Until = d.at
		}
	}
	reply := h(ctx, r)
	for d := first; d != nil && len(reply.Data) == 0; d = d.outer {
		if !reply.Now.Before(d.at) {
			d.cancel(command.ErrTimeout)
		}
	}
	return reply, cmp.Or(context.Cause(ctx), reply.Err())
}
