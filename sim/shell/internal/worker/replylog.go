package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"

	"oplab/internal/limits/budget"
	"oplab/sim/shell/internal/link"
)

const (
	// maxReplyLog bounds the replies that are kept for one line, in bytes. A line that exceeds it cannot be retried.
	maxReplyLog = 8 << 20
	// entrySize is the estimated size of one entry, without its name and body.
	entrySize = 400
)

// requestKey identifies requests that count as the same. It leaves out the body, which may contain something random.
type requestKey struct {
	op               link.Op
	method, name, to string
	stream           int
}

// replyLog keeps the replies that a line has received. If the line is retried in another worker, it gets the same
// replies, and no write is repeated. Replies are looked up by request, because the commands of a pipeline may send
// their requests in a different order.
type replyLog struct {
	ctx    context.Context
	host   link.Host
	memory *budget.Account

	mu sync.Mutex
	// replies is nil once the log has been discarded.
	replies map[requestKey][]func() link.Reply
	// bodies holds one copy of each distinct body, because a loop gets the same bodies many times.
	bodies map[[sha256.Size]byte][]byte
	size   int
	// changes counts the requests that may have changed something, and printed counts the bytes of output.
	// Each is the highest count that any attempt has reached.
	changes int
	printed int
}

func newReplyLog(ctx context.Context, host link.Host, memory *budget.Account) *replyLog {
	return &replyLog{
		ctx: ctx, host: host, memory: memory,
		replies: map[requestKey][]func() link.Reply{}, bodies: map[[sha256.Size]byte][]byte{},
	}
}

// complete reports whether the log still has every reply.
func (l *replyLog) complete() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.replies != nil
}

// grow accounts for size more bytes. It discards the log if that exceeds maxReplyLog or the learner's share of memory.
func (l *replyLog) grow(size int) {
	if l.size+size > maxReplyLog || l.memory.Hold(int64(size)) != nil {
		l.discard()
		return
	}
	l.size += size
}

func (l *replyLog) discard() {
	l.memory.Release(int64(l.size))
	l.replies = nil
	l.bodies = nil
	l.size = 0
}

// close is called when the line has ended.
func (l *replyLog) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.discard()
}

// ask sends a request to the host. A panic in the host fails only that request.
func (l *replyLog) ask(r link.Request) (reply link.Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a command's request failed", "cause", cause, "stack", string(debug.Stack()))
			reply = link.Failed(fmt.Errorf("something broke in the lab itself: %v", cause))
		}
	}()
	reply = l.host(l.ctx, r)
	sum := sha256.Sum256(reply.Data)
	l.mu.Lock()
	defer l.mu.Unlock()
	if known, found := l.bodies[sum]; found {
		reply.Data = known
	} else if l.bodies != nil {
		l.bodies[sum] = reply.Data
		l.grow(cap(reply.Data))
	}
	return reply
}

// replay is the position of one attempt in the reply log.
type replay struct {
	*replyLog
	// asked counts how many times this attempt has sent each request.
	asked map[requestKey]int
	// attemptChanges and attemptPrinted are this attempt's part of the log's changes and printed.
	attemptChanges, attemptPrinted int
}

func (l *replyLog) replay() *replay { return &replay{replyLog: l, asked: map[requestKey]int{}} }

var errDiverged = errors.New("its worker was replaced, and it went another way when it was taken up again")

// answer returns a function that gives the reply to a request. That function blocks until the reply is ready.
// The error is errDiverged if a retried line asks for a different change than an earlier attempt did.
func (rp *replay) answer(r link.Request) (func() link.Reply, error) {
	rp.mu.Lock()
	defer rp.mu.Unlock()
	if r.Op == link.Print {
		shown := min(len(r.Data), max(0, rp.printed-rp.attemptPrinted))
		rp.attemptPrinted += len(r.Data)
		rp.printed = max(rp.printed, rp.attemptPrinted)
		r.Data = r.Data[shown:] // An earlier attempt has printed the start.
		if len(r.Data) == 0 {
			return func() link.Reply { return link.Reply{} }, nil
		}
		return func() link.Reply { return rp.host(rp.ctx, r) }, nil
	}

	key := requestKey{r.Op, r.Method, r.Name, r.To, r.Stream}
	known := rp.replies[key]
	n := rp.asked[key]
	if r.Changes() {
		rp.attemptChanges++
		if n >= len(known) && rp.attemptChanges <= rp.changes {
			return nil, errDiverged
		}
		rp.changes = max(rp.changes, rp.attemptChanges)
	}
	if rp.replies == nil {
		return func() link.Reply { return rp.ask(r) }, nil
	}
	rp.asked[key]++
	if n < len(known) {
		return known[n], nil
	}
	get := sync.OnceValue(func() link.Reply { return rp.ask(r) })
	rp.replies[key] = append(known, get)
	rp.grow(entrySize + len(r.Name))
	return get, nil
}
