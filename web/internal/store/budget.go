package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"oplab/web/internal/progress"
)

const (
	errServerFull  progress.BudgetError = "the server's storage is full"
	errAddressFull progress.BudgetError = "new visitors from your network have used their share " +
		"of the server's storage for today"
)

const (
	// fallbackBudget is the default where the disk cannot be measured, as with PostgreSQL.
	fallbackBudget = 4 << 30
	maxLearnerSize = 128 << 20
	// newcomerPeriod is how long a learner is a newcomer after their first save. A newcomer's data also counts against
	// the budget of the network address that they came from.
	newcomerPeriod = 24 * time.Hour
)

// DefaultBudget returns the total budget for a source, in bytes. For a folder, it is half of the disk space that the
// database could use.
func DefaultBudget(source string) int64 {
	if source == "" || IsShared(source) {
		return fallbackBudget
	}
	path := source
	free, _, err := diskSpace(path)
	for errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path) { // The folder may not exist yet.
		path = filepath.Dir(path)
		free, _, err = diskSpace(path)
	}
	if err != nil {
		return fallbackBudget
	}
	if file, err := os.Stat(filepath.Join(source, FileName)); err == nil {
		free += file.Size()
	}
	return max(free/2, 1)
}

// budget is the total number of bytes that may be stored. The other limits are fractions of it.
type budget int64

// forLearner returns the limit for one learner's lessons, copies and shares together.
func (b budget) forLearner() int64 { return min(int64(b)/8, maxLearnerSize) }

// forAddress returns the limit for all the newcomers from one network address.
func (b budget) forAddress() int64 { return int64(b) / 3 }

// account is what one learner has stored.
type account struct {
	size int64
	// address is empty unless the learner is a newcomer.
	address string
}

// percentFor returns how full the total budget, and the budget of a newcomer's address, may become through a save by
// one learner. Learners who store a lot are refused first, and first saves are refused next, so that space remains for
// existing learners. The last few percent are for small writes, which are never refused.
func (b budget) percentFor(a account, growth int64) int64 {
	switch {
	case a.size+growth > b.forLearner()/16:
		return 60
	case a.size == 0:
		return 80
	case a.address != "":
		return 90
	}
	return 95
}

// check returns a [progress.BudgetError] unless an account may grow.
func (b budget) check(a account, growth int64, used sums) error {
	percent := b.percentFor(a, growth)
	switch {
	case a.size+growth > b.forLearner():
		return b.learnerFull()
	case used.total+growth > int64(b)*percent/100:
		return errServerFull
	case a.address != "" && used.address+growth > b.forAddress()*percent/100:
		return errAddressFull
	}
	return nil
}

func (b budget) learnerFull() progress.BudgetError {
	return progress.BudgetError(fmt.Sprintf("it does not fit in your %s of storage. "+
		"Delete large files or objects, or free some storage on the page \"Your progress\"",
		progress.FormatSize(b.forLearner())))
}
