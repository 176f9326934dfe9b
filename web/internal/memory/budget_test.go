package memory

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"oplab/web/internal/progress"
)

const mib = 1 << 20

func TestGuestsCannotTakeTheMemoryOfALearnerWhoReturns(t *testing.T) {
	shortages := 0
	b := NewBudget(100*mib, func() { shortages++ })
	var err error
	for i := 0; err == nil; i++ {
		err = b.ForGuest(fmt.Sprint("guest", i), fmt.Sprint("address", i)).GrowObjects(mib / 2)
	}
	if !errors.Is(err, errServerFull) || shortages != 1 || b.Used() > guestsPercent*mib {
		t.Errorf("guests took %d bytes, and then got %v, with %d shortages", b.Used(), err, shortages)
	}
	saved := map[string]progress.Place{"a": {Arrived: time.Now().Add(-time.Hour), Visited: time.Now()}}
	if err := b.ForLearner("ada", "address0", saved).GrowObjects(10 * mib); err != nil {
		t.Errorf("a learner who returns got %v", err)
	}
}

func TestAGuestsFilesHaveALimitOfTheirOwn(t *testing.T) {
	q := NewBudget(1<<30, func() {}).ForGuest("guest", "address")
	if err := q.GrowFiles(1, guestFileBytes); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := q.GrowFiles(1, guestFileBytes+1); !errors.Is(err, errGuestFiles) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestABodyCountsUntilItIsReleased(t *testing.T) {
	b := NewBudget(40*mib, func() {})
	q := b.ForLearner("ada", "address", nil)
	data, release, err := q.Read(strings.NewReader(strings.Repeat("x", mib)))
	if err != nil || len(data) != mib || b.Used() < mib {
		t.Errorf("read %d bytes and held %d: %v", len(data), b.Used(), err)
	}
	release()
	_, release, err = q.Read(strings.NewReader(strings.Repeat("x", 20*mib)))
	release()
	if !errors.As(err, new(FullError)) || b.Used() != 0 {
		t.Errorf("a body past the share gave %v, and left %d bytes held", err, b.Used())
	}
}
