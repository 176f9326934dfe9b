package allowance

import (
	"testing"
	"testing/synctest"
	"time"
)

// work works in pieces for a total time, waits when the allowance says so, and returns how long it worked.
func work(a *Allowance, piece, total time.Duration) (worked time.Duration) {
	for start := time.Now(); time.Since(start) < total; worked += piece {
		time.Sleep(a.Delay())
		began := time.Now()
		time.Sleep(piece)
		a.Spend(began)
	}
	return worked
}

func TestALearnerIsSlowedOnlyWhileTheServerIsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crowded := false
		a := New(func() bool { return crowded })
		if worked := work(a, 100*time.Millisecond, time.Minute); worked != time.Minute {
			t.Errorf("alone, they got %v of a minute", worked)
		}
		crowded = true
		if worked := work(a, 100*time.Millisecond, burst); worked != burst {
			t.Errorf("they got %v of their first %v", worked, burst)
		}
		work(a, 100*time.Millisecond, time.Minute)
		if worked := work(a, 100*time.Millisecond, 100*time.Second); worked.Round(time.Second) != 10*time.Second {
			t.Errorf("after that they got %v of 100 s", worked)
		}
	})
}

func TestOneLongCommandCausesOnlyAShortWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := New(func() bool { return true })
		work(a, time.Hour, time.Hour)
		if rest := a.Delay(); rest != maxWait {
			t.Errorf("they must rest for %v", rest)
		}
		time.Sleep(2 * time.Minute)
		if worked := work(a, time.Second, burst); worked != burst {
			t.Errorf("two minutes later they got %v", worked)
		}
	})
}
