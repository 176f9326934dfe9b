package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"oplab/web/internal/progress"
)

const testBudget = 24 << 20

func isRefusal(err error) bool { return errors.As(err, new(progress.BudgetError)) }

// saveUntilRefused saves a state for one newcomer after another, and returns the error that stops them.
func saveUntilRefused(t *testing.T, s *Store, size int, addressOf func(i int) string) error {
	t.Helper()
	for i := 0; ; i++ {
		learner := fmt.Sprint("flood ", size, addressOf(i), i)
		s.NoteAddress(learner, addressOf(i))
		if err := s.Save(learner, "l", finishedAt("a", 1), randomBytes(size)); isRefusal(err) {
			return err
		} else if err != nil || i*size > testBudget {
			t.Fatalf("save %d of the flood gave %v", i, err)
		}
	}
}

func TestALearnerOverBudgetIsRefusedAndNobodyLosesWork(t *testing.T) {
	onBoth(t, testBudget, func(t *testing.T, s *Store) {
		theirs := string(randomBytes(100 << 10))
		must(t, s.Save("other", "l", finishedAt("a", 1), []byte(theirs)))
		must(t, s.Save("greedy", "l", finishedAt("a", 1), randomBytes(900<<10)))
		var codes []string
		var err error
		for err == nil && len(codes) < 15 {
			var code string
			code, err = s.Share("greedy", randomBytes(900<<10))
			if err == nil {
				codes = append(codes, code)
			}
		}
		if len(codes) != 2 || !strings.Contains(Cause(err), "your 3 MiB of storage") {
			t.Fatalf("after %d shares: %v", len(codes), err)
		}
		must(t, s.Maintain())
		checkState(t, s, "other", "l", theirs)
		if first, _ := s.Shared(codes[0]); first == nil {
			t.Error("the oldest share is gone")
		}

		kept := string(randomBytes(800 << 10))
		must(t, s.Save("greedy", "l", finishedAt("b", 2), []byte(kept)))
		for _, lesson := range []string{"l", "new"} {
			err := s.Save("greedy", lesson, finishedAt("c", 3), randomBytes(2<<20))
			places, _ := s.Places("greedy")
			if !isRefusal(err) || places[lesson].Step != "c" || !places[lesson].Finished["c"] {
				t.Errorf("a save past the share gave %v, and left the place %v", err, places[lesson])
			}
		}
		checkState(t, s, "greedy", "l", kept)
		if _, err := s.State("greedy", "new"); !errors.Is(err, ErrTrimmed) {
			t.Errorf("the lesson with no room gives %v", err)
		}

		shares, err := s.Shares("greedy")
		must(t, err)
		must(t, s.DeleteShare("other", shares[0].ID))
		must(t, s.DeleteShare("greedy", shares[1].ID))
		must(t, s.Save("greedy", "l", finishedAt("c", 3), randomBytes(2<<20)))
		if left, _ := s.Shares("greedy"); len(left) != 1 {
			t.Errorf("%d shares are left", len(left))
		}
	})
}

func TestAShareOverTheLimitIsRefusedAndDeletesNoOther(t *testing.T) {
	s := openStore(t, "")
	first, err := s.Share("ada", []byte("first"))
	must(t, err)
	for range maxShares {
		_, err = s.Share("ada", []byte("later"))
	}
	if state, _ := s.Shared(first); !isRefusal(err) || string(state) != "first" {
		t.Errorf("the last share gave %v, and the first one holds %q", err, state)
	}
}

func TestNewcomersFromOneAddressShareABudget(t *testing.T) {
	onBoth(t, testBudget, func(t *testing.T, s *Store) {
		hall := func(int) string { return "192.0.2.1" }
		s.NoteAddress("early", hall(0))
		must(t, s.Save("early", "l", finishedAt("a", 1), randomBytes(10<<10)))
		if err := saveUntilRefused(t, s, 1<<20, hall); !errors.Is(err, errAddressFull) {
			t.Errorf("large saves were stopped by: %v", err)
		}
		s.NoteAddress("late", hall(0))
		must(t, s.Save("late", "l", finishedAt("a", 1), randomBytes(10<<10)))

		if err := saveUntilRefused(t, s, 100<<10, hall); !errors.Is(err, errAddressFull) {
			t.Errorf("small saves were stopped by: %v", err)
		}
		must(t, s.Save("early", "other", finishedAt("a", 1), randomBytes(150<<10)))
		s.NoteAddress("elsewhere", "192.0.2.2")
		must(t, s.Save("elsewhere", "l", finishedAt("a", 1), randomBytes(1<<20)))

		// A day later, they are not newcomers, and their address is forgotten.
		must(t, s.write(stmt(`UPDATE learners SET arrived = arrived - $1`, newcomerPeriod.Milliseconds())))
		_, err := s.Expire(time.UnixMilli(0))
		must(t, err)
		var addresses int
		must(t, s.read(stmt(`SELECT count(*) FROM learners WHERE address <> ''`), nil, &addresses))
		s.NoteAddress("tomorrow", hall(0))
		if err := s.Save("tomorrow", "l", finishedAt("a", 1), randomBytes(1<<20)); err != nil || addresses > 0 {
			t.Errorf("the next day, a save gives %v, and %d addresses are kept", err, addresses)
		}
	})
}

func TestAFullStoreKeepsAReserveAndTakesSmallWrites(t *testing.T) {
	onBoth(t, testBudget, func(t *testing.T, s *Store) {
		must(t, s.Save("resident", "l", finishedAt("a", 1), randomBytes(10<<10)))
		must(t, s.Save("heavy", "l", finishedAt("a", 1), randomBytes(2<<20)))
		everywhere := func(i int) string { return fmt.Sprint(i) }
		for _, size := range []int{1 << 20, 150 << 10} {
			if err := saveUntilRefused(t, s, size, everywhere); !errors.Is(err, errServerFull) {
				t.Errorf("saves of %d bytes were stopped by: %v", size, err)
			}
		}
		must(t, s.Maintain())
		if s.Size() > testBudget*85/100 {
			t.Errorf("newcomers have taken %d bytes", s.Size())
		}
		must(t, s.Save("resident", "l", finishedAt("b", 2), randomBytes(180<<10)))

		s.budget = 1 << 20 // The server is started again with less than it holds.
		must(t, s.Save("heavy", "l", finishedAt("b", 2), randomBytes(2<<20-1024)))
		must(t, s.SaveClass("c", SavedClass{"state", map[string]string{"resident": "score"}}))
		question := progress.QuestionID{Lesson: "l", Question: "q"}
		must(t, s.SaveAttempt("resident", question, progress.Attempt{Knew: true, At: time.Now()}))
		must(t, s.MakeLink("resident", "token", time.Time{}))
		_, err := s.Join("heavy", "")
		must(t, err)
		must(t, s.Erase("heavy"))
	})
}

func TestConcurrentSavesCannotExceedALearnersBudget(t *testing.T) {
	onBoth(t, testBudget, func(t *testing.T, s *Store) {
		must(t, s.Save("ada", "first", finishedAt("a", 1), nil))
		var saves sync.WaitGroup
		for lesson := range 8 {
			saves.Go(func() {
				err := s.Save("ada", fmt.Sprint(lesson), finishedAt("a", 1), randomBytes(1<<20))
				if err != nil && !isRefusal(err) {
					t.Error(err)
				}
			})
		}
		saves.Wait()
		if usage, err := s.Usage("ada"); err != nil || usage.Used > usage.Limit || usage.LargestSize < 1<<20 {
			t.Errorf("her usage is %+v: %v", usage, err)
		}
	})
}

func TestTheDefaultBudgetFitsTheDisk(t *testing.T) {
	dir := t.TempDir()
	free, capacity, err := diskSpace(dir)
	must(t, err)
	// Other programs use the disk too, so its free space may change meanwhile.
	if got := DefaultBudget(filepath.Join(dir, "not", "made")); got < free/4 || got > free*3/4 {
		t.Errorf("with %d bytes free, the budget is %d", free, got)
	}
	if f := (&folder{path: dir}); !f.hasRoomFor(1) || f.hasRoomFor(capacity/2) {
		t.Error("the disk's free space does not decide what is saved")
	}
}
