package live

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/limits/budget"
	"oplab/internal/terminal/memfs"
	"oplab/web/internal/store"
)

const (
	// sessionBytes is what a session and its page take before anything is done in them.
	sessionBytes = 128 << 10
	// A learner may use learnerBytes, and a guest guestBytes. A guest's files may take guestFileBytes of that.
	learnerBytes, guestBytes, guestFileBytes = 128 << 20, 32 << 20, 4 << 20
	// Work up to these sizes is everyday work. It may use the part of the server's memory that is closed to larger work.
	learnerEveryday, guestEveryday = 4 << 20, 1 << 20
	// newcomerFor is how long after their first save a learner still counts against their address.
	newcomerFor = 10 * time.Minute
)

// The parts of the budget that may be used, in hundredths. What newcomers and guests cannot use is the reserve of returning learners.
const (
	largeWorkPart = 60
	strangersPart = 80
	addressPart   = 50
	guestsPart    = 40
)

// These complete a sentence such as "The file was not saved, because".
var (
	errServerMemory  = errors.New("the server is short of memory; try again in a few minutes")
	errAddressMemory = errors.New("new visitors from your network have used their share of the server's memory; try again in a few minutes")
	errGuestFiles    = fmt.Errorf("files are limited to %d MiB in a widget or on a kiosk", guestFileBytes>>20)
)

// ErrTooMuchOpen means that a learner's other open labs leave no room in their share for this one.
var ErrTooMuchOpen = errors.New("Your open labs use all of your share of the server's memory. Close one of them, and try again.")

// memory is the budget for all sessions, those of guests too.
type memory struct {
	ledger                                            budget.Ledger
	total, strangers, address, guests, learner, guest *budget.Limit
}

func newMemory(size int64) *memory {
	part := func(hundredths int64, refusal error) *budget.Limit {
		limit := size / 100 * hundredths
		return &budget.Limit{Bytes: limit, Large: limit / 100 * largeWorkPart, Refusal: refusal}
	}
	// Everyday work may pass a share, so that someone who has used theirs can still reset a cluster and go on.
	share := func(limit int64) *budget.Limit {
		const refusal = "you have used your share of the server's memory, which is %d MiB; delete files or objects, or close other labs"
		return &budget.Limit{Bytes: 2 * limit, Large: limit, Own: true, Refusal: fmt.Errorf(refusal, limit>>20)}
	}
	return &memory{
		total: part(100, errServerMemory), strangers: part(strangersPart, errServerMemory),
		address: part(addressPart, errAddressMemory), guests: part(guestsPart, errServerMemory),
		learner: share(min(learnerBytes, size/4)), guest: share(min(guestBytes, size/8)),
	}
}

// Visitor is whom a session is opened for. Address is where their request came from.
type Visitor struct{ ID, Address string }

func (m *memory) guestAccount(v Visitor) *budget.Account {
	return m.ledger.Open(guestEveryday, budget.Pool{Limit: m.guest, Key: v.ID}, budget.Pool{Limit: m.address, Key: "guests at " + v.Address},
		budget.Pool{Limit: m.guests}, budget.Pool{Limit: m.strangers}, budget.Pool{Limit: m.total})
}

// learnerAccount puts a newcomer in their address's pool, because a new cookie costs nothing.
func (m *memory) learnerAccount(v Visitor, saved map[string]store.Place) *budget.Account {
	pools := []budget.Pool{m.shareOf(v.ID), {Limit: m.total}}
	for _, place := range saved {
		if time.Since(place.Arrived) > newcomerFor || time.Since(place.Visited) > newcomerFor {
			return m.ledger.Open(learnerEveryday, pools...)
		}
	}
	pools = append(pools, budget.Pool{Limit: m.address, Key: v.Address}, budget.Pool{Limit: m.strangers})
	return m.ledger.Open(learnerEveryday, pools...)
}

func (m *memory) shareOf(learner string) budget.Pool {
	return budget.Pool{Limit: m.learner, Key: learner}
}

// fitsShare reports whether a learner may open a lesson of some size beside their others. One alone always opens.
func (m *memory) fitsShare(learner string, size int64) bool {
	used := m.ledger.Used(m.shareOf(learner))
	return size <= learnerEveryday || used <= learnerEveryday || used+size <= m.learner.Large
}

// MemoryUsed returns the bytes that the sessions of learners and guests are estimated to take.
func (l *Learners) MemoryUsed() int64 {
	return l.memory.ledger.Used(budget.Pool{Limit: l.memory.total})
}

// heapIsFull reports whether what is live comes near the Go runtime's limit. It catches whatever the estimates miss.
func heapIsFull() bool {
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		return false
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return live[0].Value.Uint64() > uint64(limit/4*3)
}

// noticeableBytes is the least growth for which the heap is looked at.
const noticeableBytes = 16 << 10

// ask puts a request for bytes to the session's account. If the server is short, those who have left are saved and dropped.
func (s *Session) ask(request func(int64) error, size int64) (err error) {
	if size >= noticeableBytes && heapIsFull() {
		err = errServerMemory
	} else {
		err = request(size)
	}
	if s.shortage != nil && (errors.Is(err, errServerMemory) || errors.Is(err, errAddressMemory)) {
		s.shortage()
	}
	return err
}

func (s *Session) guardObjects(growth int) error { return s.ask(s.account.Grow, int64(growth)) }

func (s *Session) guardFiles(growth, total int) error {
	if int64(total) > s.FileLimit() {
		return errGuestFiles
	}
	return s.ask(s.account.Grow, int64(growth))
}

// ErrTooLargeToKeep means that a step cannot be left, because keeping it would pass the learner's share of memory.
var ErrTooLargeToKeep = errors.New("This step is too large to keep while you are on another step. Delete large files or objects, or press Reset.")

// copying lists the actions that may keep a copy of the present step while the learner goes on with the same work.
var copying = []string{play.Open, play.Continue, play.Replay}

// checkRoomFor bounds a save, which writes out each copy in full, though they share memory. It is called with the lock.
func (s *Session) checkRoomFor(intent play.Intent) error {
	large := s.presentSize > learnerEveryday && !s.InExam()
	if large && slices.Contains(copying, intent.Do) && !s.account.FitsOwn(int64(s.presentSize)) {
		return ErrTooLargeToKeep
	}
	return nil
}

// FileLimit returns how many bytes the session's files may take.
func (s *Session) FileLimit() int64 {
	if s.guest {
		return guestFileBytes
	}
	return memfs.MaxBytes
}

// RoomError is a refusal for lack of memory. Its text completes a sentence that ends in "because".
type RoomError struct{ error }

const (
	// freeReadBytes of a request are read without asking, so that someone who has used their share can still type a command.
	freeReadBytes = 64 << 10
	// readCopies is how many times over a request's bytes are in memory while it is read and decoded.
	readCopies = 3
)

// Read returns all of a request's body, which counts against the session's memory until release is called.
// If there is no room, the error is a [RoomError], and the rest of the body is unread.
func (s *Session) Read(body io.Reader) (data []byte, release func(), err error) {
	var buffer bytes.Buffer
	var held int64
	release = func() { s.account.Release(held) }
	for {
		if _, err := io.CopyN(&buffer, body, freeReadBytes); errors.Is(err, io.EOF) {
			return buffer.Bytes(), release, nil
		} else if err != nil {
			return nil, release, err
		}
		if err := s.ask(s.account.Hold, readCopies*freeReadBytes); err != nil {
			return nil, release, RoomError{err}
		}
		held += readCopies * freeReadBytes
	}
}

// Measure brings the session's account up to date after its terminals have been given a long text.
func (s *Session) Measure() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.measure()
}

// measure brings the account up to date. It is called with the lock.
func (s *Session) measure() {
	if s.account == nil {
		return
	}
	size := s.run.Size()
	for _, l := range s.labs {
		size.Present += l.desk.Bytes()
	}
	s.size, s.presentSize = size.Present+size.Kept, size.Present
	s.account.Measure(int64(size.Present), int64(sessionBytes+size.Kept))
}
