package memory

import (
	"bytes"
	"errors"
	"io"
	"math"
	"runtime/debug"
	"runtime/metrics"

	"oplab/internal/lesson/play"
	"oplab/internal/limits/budget"
	"oplab/internal/terminal/memfs"
)

const (
	// sessionBytes is what a session and its page take before anything is done in them.
	sessionBytes = 128 << 10
	// noticeableBytes is the least growth for which the heap is checked too.
	noticeableBytes = 16 << 10
	// freeReadBytes of a request are read without asking, so that someone who has used their share can still type.
	freeReadBytes = 64 << 10
	// readCopies is how many copies of a request's bytes are in memory while it is read and decoded.
	readCopies = 3
)

// FullError is a refusal for lack of memory. Its text completes a sentence that ends in "because".
type FullError struct{ error }

// Quota is one session's part of a [Budget]. It is safe for concurrent use.
type Quota struct {
	account    *budget.Account
	fileLimit  int64
	onShortage func()
}

// Unlimited returns a quota that belongs to no budget.
func Unlimited() *Quota { return &Quota{fileLimit: memfs.MaxBytes, onShortage: func() {}} }

// Account returns the account behind the quota, for the workers to charge.
func (q *Quota) Account() *budget.Account { return q.account }

// FileLimit returns how many bytes the session's files may take.
func (q *Quota) FileLimit() int64 { return q.fileLimit }

// Admit reserves memory for a new session whose saved state has some size, and reports whether there was room.
func (q *Quota) Admit(stateBytes int) bool {
	if heapIsFull() || q.account.Admit(int64(sessionBytes+stateBytes)) != nil {
		q.onShortage()
		return false
	}
	return true
}

// GrowObjects is the guard of the session's clusters.
func (q *Quota) GrowObjects(growth int) error { return q.ask(q.account.Grow, int64(growth)) }

// GrowFiles is the guard of the session's files.
func (q *Quota) GrowFiles(growth, total int) error {
	if int64(total) > q.fileLimit {
		return errGuestFiles
	}
	return q.ask(q.account.Grow, int64(growth))
}

// MayCopy reports whether the learner's share has room for a copy of some work.
func (q *Quota) MayCopy(size int) bool {
	return size <= learnerEveryday || q.account.FitsOwn(int64(size))
}

// Measure replaces the estimate of what the session holds.
func (q *Quota) Measure(size play.Size) {
	q.account.Measure(int64(size.Present), int64(sessionBytes+size.Kept))
}

// Read returns all of a request's body, which counts against the quota until release is called.
// If there is no room, the error is a [FullError], and the rest of the body has not been read.
func (q *Quota) Read(body io.Reader) (data []byte, release func(), err error) {
	var buffer bytes.Buffer
	var held int64
	release = func() { q.account.Release(held) }
	for {
		_, err := io.CopyN(&buffer, body, freeReadBytes)
		if errors.Is(err, io.EOF) {
			return buffer.Bytes(), release, nil
		}
		if err != nil {
			return nil, release, err
		}
		if err := q.ask(q.account.Hold, readCopies*freeReadBytes); err != nil {
			return nil, release, FullError{err}
		}
		held += readCopies * freeReadBytes
	}
}

// Close gives the session's memory back to the budget.
func (q *Quota) Close() { q.account.Close() }

// Reopen returns a new quota with the same limits, for a session that takes the place of a closed one.
func (q *Quota) Reopen() *Quota {
	next := *q
	next.account = q.account.Reopen()
	return &next
}

func (q *Quota) ask(request func(int64) error, size int64) error {
	err := errServerFull
	if size < noticeableBytes || !heapIsFull() {
		err = request(size)
	}
	if errors.Is(err, errServerFull) || errors.Is(err, errAddressFull) {
		q.onShortage()
	}
	return err
}

// heapIsFull reports whether the live heap is near the Go runtime's limit. It catches whatever the estimates miss.
func heapIsFull() bool {
	limit := debug.SetMemoryLimit(-1) // A negative value only reads the limit.
	if limit == math.MaxInt64 {
		return false
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return live[0].Value.Uint64() > uint64(limit/4*3)
}
