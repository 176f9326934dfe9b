package host

import (
	"context"
	"errors"
	"time"

	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/scripted"
	"oplab/sim/shell/internal/link"
)

// shakeTime is the longest that the shake command may take, including its wait for shakeSlot.
const shakeTime = time.Minute

// shakeSlot lets one shake command run at a time, so that the server has a free core even if a whole class runs it.
var shakeSlot = make(chan struct{}, 1)

var errSlowShake = errors.New("it did not finish within a minute; the lab is busy, or the script is slow")

// shake tests a scripted operator on a copy of the cluster, so the learner's own cluster keeps running.
// If the request names faults to replay, shake sets those up on the learner's own cluster instead.
func shake(ctx context.Context, l *Line, r link.Request) (reply link.Reply) {
	cluster := l.World.Cluster()
	defer l.World.Wrote()
	if r.To != "" {
		cluster.WithLoop(func(live *loop.Loop) { reply = withData(scripted.Replay(live, r.Name, r.To)) })
		return reply
	}
	ctx, cancel := context.WithTimeoutCause(ctx, shakeTime, errSlowShake)
	defer cancel()
	select {
	case shakeSlot <- struct{}{}:
		defer func() { <-shakeSlot }()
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
	reply.Data = []byte(verdict.Report)
	if !verdict.Passed {
		reply.Status = 1
	}
	return reply
}
