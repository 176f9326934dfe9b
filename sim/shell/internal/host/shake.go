package host

import (
	"context"
	"errors"
	"time"

	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/scripted"
	"oplab/sim/shell/internal/link"
)

// shakeTime is the most that a shake may take, with its wait for a turn.
const shakeTime = time.Minute

// shaking lets one shake run at a time, so that a room full of them leaves the server a core.
var shaking = make(chan struct{}, 1)

var errSlowShake = errors.New("it did not finish within a minute; the lab is busy, or the script is slow")

// shake works on a copy, so the learner's own cluster goes on meanwhile.
func (l *Line) shake(ctx context.Context, r link.Request) (reply link.Reply) {
	cluster := l.World.Cluster()
	defer l.World.Wrote()
	if r.To != "" {
		cluster.WithLoop(func(live *loop.Loop) { reply = withData(scripted.Replay(live, r.Name, r.To)) })
		return reply
	}
	ctx, cancel := context.WithTimeoutCause(ctx, shakeTime, errSlowShake)
	defer cancel()
	select {
	case shaking <- struct{}{}:
		defer func() { <-shaking }()
	case <-ctx.Done():
		return link.Failed(context.Cause(ctx))
	}
	var copied *loop.Loop
	cluster.WithLoop(func(live *loop.Loop) { copied = live.Fork() })
	verdict, err := scripted.Shake(ctx, copied, r.Name, uint64(r.Seen))
	if err != nil {
		return link.Failed(err)
	}
	cluster.WithLoop(verdict.Record)
	if reply.Data = []byte(verdict.Report); !verdict.Passed {
		reply.Status = 1
	}
	return reply
}
