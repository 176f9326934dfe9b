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
	// maxJournal bounds the answers that are kept for one line, in bytes. Past it, the line cannot be taken up again.
	maxJournal = 8 << 20
	entrySize  = 400
)

// question is what makes two requests the same. Bodies are left out, since they may hold something random.
type question struct {
	op               link.Op
	method, name, to string
	stream           int
}

// journal keeps the answers that a line has had, so that another attempt can hear them again and repeat nothing.
// It keeps them by question, since the commands of a pipeline may ask in another order.
type journal struct {
	ctx    context.Context
	host   link.Host
	memory *budget.Account

	mu      sync.Mutex
	answers map[question][]func() link.Reply
	// bodies holds one copy of each, since a loop gets the same ones again and again.
	bodies  map[[sha256.Size]byte][]byte
	size    int
	changes int
	printed int
}

func newJournal(ctx context.Context, host link.Host, memory *budget.Account) *journal {
	return &journal{
		ctx: ctx, host: host, memory: memory,
		answers: map[question][]func() link.Reply{}, bodies: map[[sha256.Size]byte][]byte{},
	}
}

// whole reports whether it still has every answer.
func (j *journal) whole() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.answers != nil
}

// grow gives up the answers once they pass their limit, or the learner's share of memory.
func (j *journal) grow(size int) {
	if j.size+size > maxJournal || j.memory.Hold(int64(size)) != nil {
		j.forget()
		return
	}
	j.size += size
}

func (j *journal) forget() {
	j.memory.Release(int64(j.size))
	j.answers, j.bodies, j.size = nil, nil, 0
}

// close is called when the line has ended.
func (j *journal) close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.forget()
}

// ask puts a request to the host. A bug that it meets there fails that request alone.
func (j *journal) ask(r link.Request) (reply link.Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a command's request failed", "cause", cause, "stack", string(debug.Stack()))
			reply = link.Failed(fmt.Errorf("something broke in the lab itself: %v", cause))
		}
	}()
	reply = j.host(j.ctx, r)
	sum := sha256.Sum256(reply.Data)
	j.mu.Lock()
	defer j.mu.Unlock()
	if known, found := j.bodies[sum]; found {
		reply.Data = known
	} else if j.bodies != nil {
		j.bodies[sum] = reply.Data
		j.grow(cap(reply.Data))
	}
	return reply
}

// replay is how far one attempt has come in the journal.
type replay struct {
	*journal
	heard map[question]int
	// changesHeard and printedHeard count what this attempt has done of the journal's changes and printed.
	changesHeard, printedHeard int
}

func (j *journal) replay() *replay { return &replay{journal: j, heard: map[question]int{}} }

var errDiverged = errors.New("its worker was replaced, and it went another way when it was taken up again")

// answer returns a function that gives the reply to a request, and waits for it if need be.
func (p *replay) answer(r link.Request) (func() link.Reply, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.Op == link.Print {
		shown := min(len(r.Data), max(0, p.printed-p.printedHeard))
		p.printedHeard += len(r.Data)
		p.printed, r.Data = max(p.printed, p.printedHeard), r.Data[shown:]
		if len(r.Data) == 0 {
			return func() link.Reply { return link.Reply{} }, nil
		}
		return func() link.Reply { return p.host(p.ctx, r) }, nil
	}

	q := question{r.Op, r.Method, r.Name, r.To, r.Stream}
	known, n := p.answers[q], p.heard[q]
	if r.Changes() {
		if p.changesHeard++; n >= len(known) && p.changesHeard <= p.changes {
			return nil, errDiverged
		}
		p.changes = max(p.changes, p.changesHeard)
	}
	if p.answers == nil {
		return func() link.Reply { return p.ask(r) }, nil
	}
	if p.heard[q]++; n < len(known) {
		return known[n], nil
	}
	get := sync.OnceValue(func() link.Reply { return p.ask(r) })
	p.answers[q] = append(known, get)
	p.grow(entrySize + len(r.Name))
	return get, nil
}
