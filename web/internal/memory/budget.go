// Package memory decides how a server's memory is shared between sessions. A [Budget] holds the limits, and gives
// each session a [Quota], which the session asks before it grows.
package memory

import (
	"errors"
	"fmt"
	"time"

	"oplab/internal/limits/budget"
	"oplab/internal/terminal/memfs"
	"oplab/web/internal/progress"
)

const (
	learnerBytes = 128 << 20
	guestBytes   = 32 << 20
	// guestFileBytes is the part of a guest's share that files may take.
	guestFileBytes = 4 << 20

	// Work up to these sizes is everyday work. It may use the part of the budget that is closed to larger work.
	learnerEveryday = 4 << 20
	guestEveryday   = 1 << 20

	// newcomerFor is how long after their first save a learner still counts against their address.
	newcomerFor = 10 * time.Minute
)

// The parts of the budget that may be used, in percent. What newcomers and guests cannot use is kept for learners
// who return.
const (
	largeWorkPercent = 60
	strangersPercent = 80
	addressPercent   = 50
	guestsPercent    = 40
)

// These errors complete a sentence such as "The file was not saved, because".
var (
	errServerFull  = errors.New("the server is short of memory; try again in a few minutes")
	errAddressFull = errors.New(
		"new visitors from your network have used their share of the server's memory; try again in a few minutes")
	errGuestFiles = fmt.Errorf("files are limited to %d MiB in a widget or on a kiosk", guestFileBytes>>20)
)

// Budget is the memory for all sessions, of learners and of guests. It is safe for concurrent use.
type Budget struct {
	ledger     budget.Ledger
	onShortage func()

	total *budget.Limit
	// strangers is for all newcomers and guests, address for those from one address, and guests for all guests.
	strangers, address, guests *budget.Limit
	// learner and guest are one visitor's share.
	learner, guest *budget.Limit
}

// NewBudget divides a number of bytes. It calls onShortage, which must not wait, whenever something is refused
// because of what other visitors use.
func NewBudget(size int64, onShortage func()) *Budget {
	part := func(percent int64, refusal error) *budget.Limit {
		limit := size / 100 * percent
		return &budget.Limit{Bytes: limit, Large: limit / 100 * largeWorkPercent, Refusal: refusal}
	}
	return &Budget{
		onShortage: onShortage,
		total:      part(100, errServerFull),
		strangers:  part(strangersPercent, errServerFull),
		address:    part(addressPercent, errAddressFull),
		guests:     part(guestsPercent, errServerFull),
		learner:    share(min(learnerBytes, size/4)),
		guest:      share(min(guestBytes, size/8)),
	}
}

// share returns one visitor's limit. Everyday work may pass it, so that someone who has used their share can still
// reset a cluster and go on.
func share(limit int64) *budget.Limit {
	refusal := fmt.Errorf("you have used your share of the server's memory, which is %d MiB; "+
		"delete files or objects, or close other labs", limit>>20)
	return &budget.Limit{Bytes: 2 * limit, Large: limit, Own: true, Refusal: refusal}
}

// ForGuest returns the quota for a session of a widget or a kiosk.
func (b *Budget) ForGuest(id, address string) *Quota {
	account := b.ledger.Open(guestEveryday,
		budget.Pool{Limit: b.guest, Key: id},
		budget.Pool{Limit: b.address, Key: "guests at " + address},
		budget.Pool{Limit: b.guests},
		budget.Pool{Limit: b.strangers},
		budget.Pool{Limit: b.total},
	)
	return &Quota{account: account, fileLimit: guestFileBytes, onShortage: b.onShortage}
}

// ForLearner returns the quota for a session of a learner who has saved some places.
// A newcomer also counts against their address, because a new cookie costs nothing.
func (b *Budget) ForLearner(id, address string, saved map[string]progress.Place) *Quota {
	pools := []budget.Pool{b.shareOf(id), {Limit: b.total}}
	if isNewcomer(saved) {
		pools = append(pools, budget.Pool{Limit: b.address, Key: address}, budget.Pool{Limit: b.strangers})
	}
	account := b.ledger.Open(learnerEveryday, pools...)
	return &Quota{account: account, fileLimit: memfs.MaxBytes, onShortage: b.onShortage}
}

func isNewcomer(saved map[string]progress.Place) bool {
	for _, place := range saved {
		if time.Since(place.Arrived) > newcomerFor || time.Since(place.Visited) > newcomerFor {
			return false
		}
	}
	return true
}

func (b *Budget) shareOf(learner string) budget.Pool {
	return budget.Pool{Limit: b.learner, Key: learner}
}

// FitsShare reports whether a learner may open a lesson whose saved state has some size, beside their other lessons.
// A lesson that is the only one open always fits.
func (b *Budget) FitsShare(learner string, stateBytes int) bool {
	size := int64(sessionBytes + stateBytes)
	used := b.ledger.Used(b.shareOf(learner))
	return size <= learnerEveryday || used <= learnerEveryday || used+size <= b.learner.Large
}

// Used returns the bytes that all sessions are estimated to take.
func (b *Budget) Used() int64 { return b.ledger.Used(budget.Pool{Limit: b.total}) }
