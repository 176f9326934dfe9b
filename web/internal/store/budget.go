package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// BudgetError means that a state was refused for its size. Its text completes a sentence that ends in "because".
type BudgetError string

func (e BudgetError) Error() string { return string(e) }

const (
	errServerFull  BudgetError = "the server's storage is full"
	errAddressFull BudgetError = "new visitors from your network have used their share of the server's storage for today"
)

const (
	// fallbackBudget is the default where the disk cannot be measured, as with PostgreSQL.
	fallbackBudget = 4 << 30
	maxLearnerSize = 128 << 20
	// newcomerFor is how long after their first save a learner counts against the address that they came from.
	newcomerFor = 24 * time.Hour
)

// DefaultBudget returns the total budget for a source, in bytes. For a folder, that is half of the room on its disk.
func DefaultBudget(source string) int64 {
	if source == "" || IsShared(source) {
		return fallbackBudget
	}
	path := source
	free, _, err := diskSpace(path)
	for errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path) { // The folder may not have been made yet.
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

// budget is the total, in bytes. The other limits are parts of it.
type budget int64

// forLearner covers one learner's lessons, copies and shares together.
func (b budget) forLearner() int64 { return min(int64(b)/8, maxLearnerSize) }

// forAddress covers all the newcomers from one address.
func (b budget) forAddress() int64 { return int64(b) / 3 }

// account is what one learner has stored.
type account struct {
	size int64
	// address is empty unless the learner is a newcomer.
	address string
}

// percentFor says how full the total, and a newcomer's address, may become through one learner. Heavy users are
// stopped first, and then first saves, so that learners who are already here keep a reserve. The last few percent
// are for small writes, which are never refused.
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

// check returns a [BudgetError] unless an account may grow.
func (b budget) check(a account, growth int64, used sums) error {
	percent := b.percentFor(a, growth)
	switch {
	case a.size+used.learner+growth > b.forLearner():
		return b.learnerFull()
	case used.total+growth > int64(b)*percent/100:
		return errServerFull
	case a.address != "" && used.address+growth > b.forAddress()*percent/100:
		return errAddressFull
	}
	return nil
}

func (b budget) learnerFull() BudgetError {
	return BudgetError(fmt.Sprintf("it does not fit in your %s of storage. "+
		"Delete large files or objects, or free some storage on the page \"Your progress\"", FormatSize(b.forLearner())))
}

// FormatSize writes a number of bytes for a learner, in KiB or MiB.
func FormatSize(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KiB", (bytes+1023)/1024)
	}
	return fmt.Sprintf("%.4g MiB", float64(bytes*10>>20)/10)
}
