package allowance

import (
	"testing"
	"testing/synctest"
	"time"
)

// toil works in pieces for a time, rests when told to, and returns how long it has worked.
func toil(a *Allowance, piece, total time.Duration) (worked time.Duration) {
	for start := time.Now(); time.Since(start) < total; worked += piece {
		time.Sleep(a.Rest())
		began := time.Now()
		time.Sleep(piece)
		a.Spend(began)
	}
	return worked
}

func TestOnlyACrowdSlowsALearnerWhoNeverStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crowded := false
		a := New(func() bool { return crowded })
		if worked := toil(a, 100*time.Millisecond, time.Minute); worked != time.Minute {
			t.Errorf("alone, they got %v of a minute", worked)
		}
		crowded = true
		if worked := toil(a, 100*time.Millisecond, burst); worked != burst {
			t.Errorf("they got %v of their first %v", worked, burst)
		}
		toil(a, 100*time.Millisecond, time.Minute)
		if worked := toil(a, 100*time.Millisecond, 100*time.Second); worked.Round(time.Second) != 10*time.Second {
			t.Errorf("after that they got %v of 100 s", worked)
		}
	})
}

func TestOneMistakeIsSoonForgiven(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := New(func() bool { return true })
		toil(a, time.Hour, time.Hour)
		if rest := a.Rest(); rest != longestRest {
			t.Errorf("they must rest for %v", rest)
		}
		time.Sleep(2 * time.Minute)
		if worked := toil(a, time.Second, burst); worked != burst {
			t.Errorf("two minutes later they got %v", worked)
		}
	})
}
